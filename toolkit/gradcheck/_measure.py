"""Hold the claimed slope along a line against the measured one."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ._layout import EPS, TINY
from ._line import MODEST, RATIO, STRIDE, Line, Rung, climb, hurry
from ._noise import jumps, scatter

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
    return Measurement(
        line, noise, best.slope, tolerance, best.step, reach, _kink(line, best, rungs)
    )


def calibrate(line: Line, least: float) -> Measurement:
    """Measure the noise, which is at least `least`, and with it the slope."""
    found = measure(line, max(least, scatter(line, RATIO * line.first_step)))
    while _may_be_on_a_tread(found) and (noise := _new_jumps(found)):
        coarse = measure(line, noise)
        has_moved = abs(coarse.slope - found.slope) > coarse.tolerance + found.tolerance
        if not (found.is_flat or found.kink or has_moved or coarse.tolerance < found.tolerance):
            break  # The jumps did no harm.
        found = _with_scatter(coarse)
        if 1000 * found.tolerance < line.steepness:
            break
    found = _with_scatter(found)
    if found.step and found.is_flat:
        # Nothing shows how f is rounded. It may be log(1 + t), with t lost beside the 1.
        absorbed = min(line.problem.f_precision, abs(line.problem.f0) or 1)
        found = measure(line, max(found.noise, absorbed))
    return found


def scrutinise(found: Measurement) -> Measurement:
    """Before a claim is condemned, look for every kind of noise that might excuse it."""
    while found.excess > 1:
        if noise := _new_scatter(found, found.step):
            found = measure(found.line, noise)
        elif noise := _new_jumps(found):
            coarse = measure(found.line, noise)
            if not found.is_flat and 10 * abs(coarse.slope - found.slope) < found.miss:
                break  # Steps that span the jumps tell the same story.
            found = coarse
        else:
            break
    return calibrate(found.line, found.noise) if found.kink else found


def cross_check(found: Measurement) -> Measurement:
    """Widen a tolerance that is only just exceeded, if steps between the rungs call for it.

    A direction can cross thousands of kinks, whose effects on one rung may cancel by chance.
    """
    if not 1 < found.excess < 10:
        return found
    below, above = (found.line.slope(found.step * factor) - found.slope for factor in (0.5, 2))
    return replace(found, tolerance=max(found.tolerance, 3 * abs(below), 2 * abs(above)))


def allow_for_solver(found: Measurement, residue: float) -> Measurement:
    """Excuse an error if the residue of an iterative solver inside f accounts for it."""
    again = measure(found.line, max(residue, found.noise))
    # At a minimum, a solver's error enters the value squared and the gradient as it is.
    share = min(30 * np.sqrt(residue / np.abs(found.line.problem.f0)), 1e-4)
    again = replace(again, tolerance=again.tolerance + share * again.line.steepness)
    return found if again.is_wrong else again


def _with_scatter(found: Measurement) -> Measurement:
    """Allow for the scatter at the longest step that noise limits. Past it, kinks interfere."""
    line = found.line
    if not found.step:
        return found
    share = min(line.blur(found.step, found.noise) / found.tolerance, 1)
    noise = _new_scatter(found, max(share * found.step, line.first_step))
    return measure(line, noise) if noise else found


def _may_be_on_a_tread(found: Measurement) -> bool:
    """Whether f might be a staircase so coarse that the steps have not yet seen its noise."""
    is_quiet = found.noise <= 1e-9 * abs(found.line.problem.f0) + TINY  # Far below float32's.
    return found.step > 0 and (is_quiet or found.is_flat or found.excess > 1)


def _new_scatter(found: Measurement, step: float) -> float:
    noise = scatter(found.line, step)
    return noise if noise > 1.2 * found.line.noise_at(2 * step, found.noise) else 0.0


def _new_jumps(found: Measurement) -> float:
    """Look as far as the point where f stops being straight, which may be its first jump."""
    line = found.line
    straight = STRIDE * hurry(line, found.noise, line.unit)
    farthest = line.unit * (4 if found.is_flat else 0.5)
    return jumps(
        line, min(max(found.reach, straight), farthest), found.noise, is_flat=found.is_flat
    )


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
    underflow = (TINY if eps == EPS else 2.0**-126) * float(np.abs(line.direction).sum())
    return RELATIVE * line.steepness + 8 * (terms + shift) + underflow
