"""The slope of f along one line through x0, with an error bar and no step size to choose.

Steps climb a ladder from tiny to large. Noise in f spoils the low rungs and curvature the high
ones. Each rung's error is estimated from the rungs above it, and the best rung is kept. Starting
low is what keeps a kink or the edge of the domain, however near, out of the answer.
"""

import math
from dataclasses import dataclass

import numpy as np

from ._layout import EPS, TINY, Array, Indices, Mask
from ._problem import Problem

RATIO = 4  # Of one rung's step to the step below.
STRIDE = RATIO**3  # The same, while there is nothing but noise to see.
SIGMAS = 6  # Half the width of an error bar, in standard deviations of the noise.
MODEST = 1 / 16  # The longest step taken on trust, as a share of max(|x|, 1).
FARTHEST = 1024  # The longest step tried, likewise.


@dataclass(frozen=True)
class Rung:
    """What the values of f at ±h, ±4h and ±16h say about the slope at 0."""

    step: float  # h
    slope: float
    blur: float  # The error that noise can cause.
    drift: float  # The error that curvature can cause: how far the slope moves on the next rung.
    gap: float  # The slope on the right less the slope on the left: 0 unless there is a kink.

    @property
    def error(self) -> float:
        return self.blur + 2 * self.drift + abs(self.gap)


class Line:
    """t ↦ f(x0 + t·direction) − f(x0), where only the entries at `indices` move."""

    def __init__(self, problem: Problem, indices: Indices, direction: Array) -> None:
        self.problem, self.indices, self.direction = problem, indices, direction
        self.origin = problem.x[indices]
        self.values = {0.0: 0.0}
        gradient = problem.claimed[indices]
        self.claimed = float(gradient @ direction)
        gradient = np.where(np.isfinite(gradient), gradient, 0.0)
        self.steepness = norm(gradient * direction)  # The slope, were there no cancellation.

        spacing = problem.x_precision[indices] * np.abs(self.origin)
        self.jitter = norm(gradient * spacing) / 2  # What rounding the point alone does to f.
        # A useful step moves x, and by the claim also f, by several units in the last place.
        felt = EPS * np.fmin(np.abs(problem.f0 / gradient), 1) if problem.f0 else EPS
        self.first_step = 16 * self._step_to(np.maximum(spacing, felt))
        self.least_step = 16 * self._step_to(np.where(spacing > 0, spacing, felt))
        self.unit = self._step_to(np.maximum(np.abs(self.origin), 1))

    def __call__(self, t: float) -> float:
        if t not in self.values:
            x = moved = t * self.direction
            moved += self.origin
            if moved.size < self.problem.x.size:
                x = self.problem.x.copy()
                x[self.indices] = moved
            self.values[t] = self.problem(x) - self.problem.f0
        return self.values[t]

    @property
    def name(self) -> str:
        is_axis = self.indices.size == 1
        return self.problem.layout.name(int(self.indices[0])) if is_axis else "a random direction"

    def part(self, kept: Mask | slice) -> "Line":
        """The line on which only some of these entries move."""
        return Line(self.problem, self.indices[kept], self.direction[kept])

    def misplacement(self, t: float) -> float:
        """How far, by the claim, f moves because x0 + t·direction is rounded to float64."""
        move = t * self.direction
        return float(self.problem.claimed[self.indices] @ (self.origin + move - self.origin - move))

    def central(self, h: float) -> float:
        return (self(h) - self(-h)) / (2 * h)

    def slope(self, h: float) -> float:
        """The central difference, less its h² term (Richardson's extrapolation)."""
        return self.central(h) + (self.central(h) - self.central(RATIO * h)) / (RATIO**2 - 1)

    def bend(self, h: float) -> float:
        """f(h) − 2f(0) + f(−h): the curvature times h², plus any kink's gap times h."""
        return self(h) + self(-h)

    def gap(self, h: float) -> float:
        return (RATIO**2 * self.bend(h) - self.bend(RATIO * h)) / (RATIO * (RATIO - 1) * h)

    def noise_at(self, h: float, noise: float) -> float:
        """The noise at ±h, given that at x0: larger values are rounded more coarsely."""
        growth = abs(self(h)) + abs(self(-h))
        return max(noise, self.jitter) + self.problem.f_precision * growth

    def blur(self, h: float, noise: float) -> float:
        return SIGMAS * self.noise_at(h, noise) / h

    def rung(self, h: float, noise: float) -> Rung:
        blur = self.blur(h, noise)
        drift = abs(self.central(RATIO * h) - self.central(h))
        if drift > blur / 2:  # Worth two more calls. A NaN from them is ignored.
            drift = min(drift, abs(self.slope(RATIO * h) - self.slope(h)))
        return Rung(h, self.slope(h), blur, drift, self.gap(h))

    def _step_to(self, distance: Array) -> float:
        """The step at which the first entry has moved by its `distance`."""
        return max(float(np.min(distance / np.abs(self.direction))), TINY)


def climb(line: Line, noise: float, enough: float) -> tuple[Rung | None, list[Rung]]:
    """The best rung and all that were tried. The climb ends early at an error of `enough`."""
    best = None
    rungs: list[Rung] = []
    h = _quiet_step(line, noise, enough)
    is_rounding = noise <= 1e-5 * abs(line.problem.f0) + line.jitter + TINY
    while h <= (FARTHEST if is_rounding else MODEST) * line.unit or not rungs:
        rungs.append(rung := line.rung(h, noise))
        if not math.isfinite(rung.error):
            break
        if best and max(rung.error / 2, abs(rung.slope - best.slope)) > best.error:
            break
        # A long step can pass over a ripple in f, so it counts only if it finds a clear slope.
        is_credible = h <= MODEST * line.unit or 30 * rung.error < abs(rung.slope)
        if not best or (rung.error < best.error and is_credible):
            best = rung
        if best.error <= enough:
            break
        h *= RATIO
    return best, rungs


def hurry(line: Line, noise: float, limit: float) -> float:
    """Stride up to `limit`, for as long as the central differences agree to within the noise."""
    h = line.first_step
    while h * STRIDE <= limit:
        if not abs(line.central(h * STRIDE) - line.central(h)) <= line.blur(h, noise):
            break
        h *= STRIDE
    return h


def _quiet_step(line: Line, noise: float, enough: float) -> float:
    """A high rung that shows nothing but noise, or else the lowest rung."""
    needed = SIGMAS * max(noise, line.jitter) / enough if enough else math.inf
    h = hurry(line, noise, min(MODEST * line.unit, 16 * needed))
    while h > line.least_step and not line.rung(h, noise).error <= 2 * line.blur(h, noise):
        h = max(h / RATIO, line.least_step)
    return h


def norm(vector: Array) -> float:
    """The Euclidean norm, safe from overflow and underflow."""
    largest = float(np.abs(vector).max())
    return largest * math.sqrt(np.square(vector / largest).sum()) if largest else 0.0
