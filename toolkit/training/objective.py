"""The cost J on fixed data, as a function of one vector: θ = (w, b), bias last."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

import numpy as np

from logitproof._types import Array
from logitproof.manual import cross_entropy, linear, mse

from ._likelihood import total_and_slope
from ._samples import Samples

PerSample = Callable[[Array, Array], Array]  # From the logits Z and the labels Y.


class Loss(NamedTuple):
    """One sample's loss and its derivatives by z."""

    loss: PerSample
    slope: PerSample
    curvature: PerSample
    total_and_slope: Callable[[Array, Array], tuple[float, Array]]  # The total is of the losses.
    max_curvature: float


def _loss_in(module: ModuleType) -> Loss:
    def both(Z: Array, Y: Array) -> tuple[float, Array]:
        return module.loss(Z, Y).sum(), module.slope(Z, Y)

    return Loss(module.loss, module.slope, module.curvature, both, module.MAX_CURVATURE)


CROSS_ENTROPY = _loss_in(cross_entropy)._replace(total_and_slope=total_and_slope)
LOSSES = {"cross-entropy": CROSS_ENTROPY, "mse": _loss_in(mse), "linear": _loss_in(linear)}
COST_AT_ZERO = math.log(2)  # The cross-entropy at θ = 0, whatever the data.


def logits(theta: Array, X: Array) -> Array:
    """Z = wᵀX + b."""
    Z: Array = theta[:-1] @ X + theta[-1]
    return Z


@dataclass(frozen=True)
class Objective:
    """J(θ) = mean loss + ½ Σ l2·w².

    l2 may differ from weight to weight, as it does once the features are in other units.
    """

    loss: Loss
    samples: Samples
    l2: Array | float = 0.0

    def cost(self, theta: Array) -> float:
        """J."""
        if self.loss is CROSS_ENTROPY and not theta.any():
            return COST_AT_ZERO
        w, m, both = theta[:-1], self.samples.m, self.loss.total_and_slope
        (J,) = self.samples.sum(lambda X, Y: (both(logits(theta, X), Y)[0] / m,))
        return float(J + (self.l2 * w) @ w / 2)

    def cost_and_gradient(self, theta: Array) -> tuple[float, Array]:
        """J and ∂J/∂θ, from one pass over the samples."""
        w, m = theta[:-1], self.samples.m

        def share(X: Array, Y: Array) -> tuple[float, Array, float]:
            total, dZ = self.loss.total_and_slope(logits(theta, X), Y)
            return total / m, X @ dZ / m, dZ.sum() / m

        J, dw, db = self.samples.sum(share)
        pull = self.l2 * w
        return float(J + pull @ w / 2), np.concatenate((dw + pull, (db,)))

    def gradient(self, theta: Array) -> Array:
        """∂J/∂θ: the mean of its estimates from each block of samples."""
        parts = self.samples.map(lambda X, Y, _: len(Y) * self.batch_gradient(theta, X, Y))
        return np.asarray(sum(parts) / self.samples.m)

    def batch_gradient(self, theta: Array, X: Array, Y: Array) -> Array:
        """∂J/∂θ as the few samples X and Y estimate it."""
        dZ, k = self.loss.slope(logits(theta, X), Y), len(Y)
        return np.concatenate((X @ dZ / k + self.l2 * theta[:-1], (dZ.sum() / k,)))

    def hessian(self, theta: Array, dtype: type = np.float64) -> Array:
        """∂²J/∂θ² = AAᵀ + l2, for a convex loss. In this form BLAS needs half the arithmetic."""
        (G,) = self.samples.sum(lambda X, Y: ((A := self.weighted(theta, X, Y, dtype)) @ A.T,))
        H: Array = G.astype(np.float64, copy=False)
        H.flat[: -1 : len(H) + 1] += self.l2  # The diagonal, but for the bias.
        return H

    def weighted(self, theta: Array, X: Array, Y: Array, dtype: type = np.float64) -> Array:
        """A, which has the column √(h/m)·[x, 1] for each sample, where h is its curvature."""
        h = self.loss.curvature(logits(theta, X), Y)
        return scaled_samples(X, np.sqrt(h / self.samples.m), dtype)


def scaled_samples(X: Array, factors: Array | float, dtype: type = np.float64) -> Array:
    """[X; 1], with each sample multiplied by its factor."""
    A: Array = np.empty_like(X, dtype, shape=(len(X) + 1, X.shape[1]))
    A[-1] = factors
    np.multiply(X, factors, out=A[:-1])
    return A
