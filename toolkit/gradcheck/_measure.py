"""Hold the claimed slope along a line against the measured one."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ._layout import EPS, TINY
from ._line import MODEST, RATIO, Line, Rung, climb
from ._noise import scatter

RELATIVE = 1e-8  # A slope that is right to half of float64's digits is right.


@dataclass(frozen=True)
class Measurement:
    """The slope along a line. The claim holds there if it is within `tolerance` of `slope`."""

    line: Line
    noise: float  # The standard deviation assumed for values of f.
    slope: float = math.nan  # NaN if f is undefined right beside x0.
    tolerance: float = math.inf
    step: float = 0.0  # The step that gave the slope.
    reach: float = 0.0  # The longest step that had a say in choosing it.
    kink: float = 0.0  # The slope on the right of x0 less that on the left, if they differ.

    @property
    def miss(self) -> float:
        """How far the claim is from the measured slope."""
        return abs(self.line.claimed - self.slope)

    @property
    def excess(self) -> float:
        """The same, in tolerances."""
        return self.miss / self.tolerance

    @property
    def is_wrong(self) -> bool:
        return not math.isfinite(self.line.claimed) or (self.excess > 1 and not self.kink)

    @property
    def is_flat(self) -> bool:
        return self.line(self.step) == self.line(-self.step) == 0

    @property
    def is_all_noise(self) -> bool:
        """Whether f may vary faster than floating point can follow, as sin(1e15·x) does."""
        heights = np.array(list(self.line.values.values())) + self.line.problem.f0
        return not self.is_flat and self.noise > 1e-2 * float(np.nanmax(np.abs(heights)))

    def clarity(self) -> float:
        """The slope in tolerances or, near a minimum, the slope a little way off."""
        if not self.step:
            return 0.0
        steps = RATIO * self.step, MODEST * self.line.unit
        nearby = (abs(self.line(t) / t) for h in steps for t in (h, -h))
        return max(abs(self.slope), *nearby) / self.tolerance


def measure(line: Line, noise: float) -> Measurement:
    """Measure the slope, trusting that values of f are good to `noise`."""
    best, rungs = climb(line, noise, enough=RELATIVE * line.steepness)
    if not best:
        return Measurement(line, noise)
    tolerance = best.error + _rounding_of_claim(line, best)
    reach = RATIO**2 * rungs[-1].step
    kink = _kink(line, best, rungs)
    return Measurement(line, noise, best.slope, tolerance, best.step, reach, kink)


def _kink(line: Line, best: Rung, rungs: list[Rung]) -> float:
    """The gap between the one-sided slopes, if it stays open as the step shrinks into the noise."""
    for rung, above in pairwise(rungs):
        if rung.step <= best.step and abs(rung.gap) > 100 * rung.blur:
            if not 0.2 < above.gap / rung.gap < 1.25:  # 1 at a kink, 1/4 at a jump, 64 if smooth.
                break
            if 50 * scatter(line, rung.step) > abs(rung.gap) * rung.step:
                break  # Where f is 0, its noise can grow in proportion to the step.
            # In float32, a large ReLU network always has some small kink too near x0 to tell
            # from one at x0. The gradient is then the slope on one side, and the tolerance,
            # which includes the gap, allows for it.
            is_large = abs(rung.gap) * line.unit > 2e5 * rung.blur * rung.step
            is_between = abs(line.claimed - rung.slope) < abs(rung.gap) / 4
            return rung.gap if is_large or (is_between and line.indices.size == 1) else 0.0
    return 0.0


def _rounding_of_claim(line: Line, rung: Rung) -> float:
    """How far rounding can move a right gradient.

    A small gradient may be a sum of large terms. In a loss those are of the order of
    √(f · curvature), and rounding x moves the gradient by the curvature times that rounding.
    """
    problem, h = line.problem, rung.step
    bend = max(abs(line.bend(h)) - rung.blur * h, 0.0)
    position = float(np.abs(line.origin / line.direction).min())
    eps = float(problem.claimed_precision[line.indices].max())
    terms = eps * line.steepness + eps * math.sqrt(abs(problem.f0)) * math.sqrt(bend) / h
    shift = eps * (position / h) * bend / h
    length = float(np.abs(line.direction).sum())
    if shift > problem.largest_shift * length:
        shift *= EPS / eps
    underflow = (TINY if eps == EPS else 2.0**-126) * length
    return RELATIVE * line.steepness + 8 * (terms + shift) + underflow
