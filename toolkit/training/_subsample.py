"""A weighted subsample whose cost stands in for that of all the data.

A uniform one would miss the samples that matter most: those with a rare value, of a rare class, or
far from the rest. So each sample is kept with a chance that grows with how unusual it is, up to
certainty, and is weighted by the inverse of that chance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitproof._types import Array
from logitproof.manual.cross_entropy import curvature, loss, loss_and_slope, slope

from ._hessian import exceeds
from ._problem import Problem
from ._samples import MAX_BLOCK, Samples, joined, picked
from .objective import CROSS_ENTROPY, Loss, Objective, logits

ABOVE_ROUNDING = 1e-3  # An eigenvalue, at unit diagonal, that float32 gets right to a few percent.
UNDERFLOW = 1e-30  # Sums below this may have lost terms in float32.
PERIOD = 65_521  # The random draws repeat after this many samples. It is a prime.


def _weighted(function: Callable[[Array, Array], Any]) -> Callable[[Array, Array], Any]:
    """Here the sign of Y is the class, and its size is the sample's weight."""
    return lambda Z, Y: np.abs(Y) * function(Z, (Y > 0).astype(float))


def _total_and_slope(Z: Array, Y: Array) -> tuple[float, Array]:
    losses, dZ = _weighted(loss_and_slope)(Z, Y)
    return losses.sum(), dZ


WEIGHTED = Loss(_weighted(loss), _weighted(slope), _weighted(curvature), _total_and_slope, np.inf)


@dataclass(frozen=True)
class Subsample(Objective):
    """The weighted cost, plus tilt·θ."""

    tilt: Array | float = 0.0

    def cost_and_gradient(self, theta: Array) -> tuple[float, Array]:
        cost, gradient = super().cost_and_gradient(theta)
        return cost + float(np.sum(self.tilt * theta)), gradient + self.tilt

    def hessian(self, theta: Array, dtype: type = np.float32) -> Array:
        """In float32, which takes half as long, unless its rounding could change a step much."""
        H = super().hessian(theta, dtype)
        if np.isfinite(H).all() and exceeds(H, ABOVE_ROUNDING * H.diagonal() + UNDERFLOW):
            return H
        return super().hessian(theta)


def subsample(problem: Problem, size: int) -> Subsample:
    """The cost of about `size` samples, in the units of `problem.scaling`. It may be them all."""
    samples, profile, scaling = problem.samples, problem.profile, problem.scaling
    n, m, l2 = samples.n, samples.m, problem.objective.l2
    if size >= m:
        return Subsample(CROSS_ENTROPY, problem.objective.samples.cached(), l2)
    rng = np.random.default_rng(0)

    # One random projection tells how unusual a sample is, for the price of reading it.
    direction = rng.choice([-1, 1], n) * rng.uniform(0.7, 1.3, n)
    direction /= np.sqrt(n * np.maximum(profile.share, 1 / m))
    probe = scaling.original(np.append(direction, 0.0))
    negative, positive = 0.5 / (1 - profile.positives), 0.5 / profile.positives

    def importance(X: Array, Y: Array) -> Array:
        return logits(probe, X) ** 2 / 4 + (negative + (positive - negative) * Y)

    base = size / m / np.minimum(importance(*problem.pilot), m / size).mean()
    draws = np.resize(rng.random(min(m, PERIOD)) / base, PERIOD + MAX_BLOCK)

    def choose(X: Array, Y: Array, start: int) -> tuple[Array, Array]:
        score = importance(X, Y)
        keep = np.flatnonzero(~(score <= draws[start % PERIOD :][: len(Y)]))  # NaN is kept too.
        weight = 1 / np.minimum(base * score[keep], 1)
        return scaling.features(picked(X, keep)), (2 * Y[keep] - 1) * weight

    X, Y = joined(list(samples.map(choose)))
    if not np.isfinite(X).all():
        samples.check_finite()
    X = np.ascontiguousarray(X) if n < 50 else X  # NumPy is slow along a short axis.
    return Subsample(WEIGHTED, Samples.holding(X, Y * (len(Y) / m)), l2)
