"""The slope of f along one line through x0, with an error bar and no step size to choose.

Steps climb a ladder from tiny to large. Noise in f spoils the low rungs and curvature the high
ones. Each rung's error is estimated from the rungs above it, and the best rung is kept.
"""

import math
from dataclasses import dataclass

import numpy as np

from ._layout import Array
from ._problem import Problem

RATIO = 4  # Of one rung's step to the step below.
STRIDE = 3  # Rungs taken at once while only noise is in sight.
SIGMAS = 6  # Half the width of an error bar, in standard deviations of the noise.
MODEST = 1 / 16  # The longest step taken on trust, as a share of max(|x|, 1).
FARTHEST = 4096  # The longest step tried, likewise.


@dataclass(frozen=True)
class Rung:
    """What the values of f at ±h, ±4h and ±16h say about the slope at 0."""

    step: float  # h
    slope: float
    blur: float  # The error that noise can cause.
    drift: float  # How far the slope moves on the next rung: the error that curvature can cause.
    gap: float  # The slope on the right less the slope on the left: 0 unless there is a kink.
    bend: float  # f(h) − 2f(0) + f(−h)

    @property
    def error(self) -> float:
        return self.blur + self.drift + abs(self.gap) / 2


class Line:
    """t ↦ f(x0 + t·direction) − f(x0), where only the entries at `indices` move."""

    def __init__(self, problem: Problem, indices: Array, direction: Array) -> None:
        self.problem, self.indices, self.direction = problem, indices, direction
        self._origin = x = problem.x[indices]
        self._values = {0.0: 0.0}
        gradient, eps = problem.claimed[indices], problem.x_precision[indices]
        gradient = np.where(np.isfinite(gradient), gradient, 0.0)
        self.claimed = float(gradient @ direction)
        # Rounding x0 + t·direction moves f by this much, however exactly f is computed.
        self.jitter = norm(gradient * x * eps) / 2
        # Where x is 0 it gives no scale; the distance over which f would double stands in.
        doubling = np.abs(problem.f0 / gradient)
        length = np.where(x != 0, np.abs(x), np.where(doubling > 0, np.minimum(doubling, 1), 1))
        self.lowest = max(16 * float(np.min(eps * length / np.abs(direction))), 1e-300)
        self.unit = float(np.min(np.maximum(np.abs(x), 1) / np.abs(direction)))

    def __call__(self, t: float) -> float:
        if t not in self._values:
            x = self.problem.x.copy()
            x[self.indices] = self._origin + t * self.direction
            self._values[t] = self.problem(x) - self.problem.f0
        return self._values[t]

    def central(self, h: float) -> float:
        return (self(h) - self(-h)) / (2 * h)

    def slope(self, h: float) -> float:
        """The central difference, less its h² term (Richardson's extrapolation)."""
        return self.central(h) + (self.central(h) - self.central(RATIO * h)) / (RATIO**2 - 1)

    def bend(self, h: float) -> float:
        return self(h) + self(-h)

    def blur(self, h: float, noise: float) -> float:
        """The most that noise adds to a central difference."""
        rounding = self.problem.f_precision * (abs(self(h)) + abs(self(-h)))
        return SIGMAS * (max(noise, self.jitter) + rounding) / h

    def rung(self, h: float, noise: float) -> Rung:
        H = RATIO * h
        drift = abs(self.central(H) - self.central(h))
        if drift > self.blur(h, noise):
            drift = min(drift, abs(self.slope(H) - self.slope(h)))  # A NaN second is ignored.
        # bend/h is gap + curvature·h, so two steps tell the two apart.
        gap = (RATIO * self.bend(h) / h - self.bend(H) / H) / (RATIO - 1)
        return Rung(h, self.slope(h), self.blur(h, noise), drift, gap, self.bend(h))


def climb(line: Line, noise: float) -> tuple[Rung | None, float]:
    """The best rung, or None if f is defined on none, and the step at which the climb ended."""
    h = _last_quiet_step(line, noise)
    best = None
    while h <= FARTHEST * line.unit:
        rung = line.rung(h, noise)
        if not math.isfinite(rung.error):
            break
        if best and (rung.error > 2 * best.error or abs(rung.slope - best.slope) > 2 * best.error):
            break
        # A long step can jump over a ripple in f, so it counts only if it finds a clear slope.
        is_credible = h <= MODEST * line.unit or 30 * rung.error < abs(rung.slope)
        if not best or (rung.error < best.error and is_credible):
            best = rung
        h *= RATIO
    return best, h


def _last_quiet_step(line: Line, noise: float) -> float:
    """Hurry up the ladder for as long as the central differences agree to within the noise."""
    h, stride = line.lowest, RATIO**STRIDE
    while h * stride <= MODEST * line.unit:
        if not abs(line.central(h * stride) - line.central(h)) <= line.blur(h, noise):
            return (
                h
                if line.rung(h, noise).error < 2 * line.blur(h, noise)
                else max(h / stride, line.lowest)
            )
        h *= stride
    return h


def norm(vector: Array) -> float:
    """The Euclidean norm, safe from overflow and underflow."""
    largest = float(np.max(np.abs(vector)))
    return largest * float(np.linalg.norm(vector / largest)) if largest else 0.0
