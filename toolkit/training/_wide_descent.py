"""Batch descent on the Gram matrix: the iterates of `descent.py`, at m² a step instead of nm.

A step now takes a few microseconds, most of them spent in calling NumPy. So the loop makes as few
calls as it can, and leaves the costs to be worked out a stretch of steps at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from logitproof.manual import cross_entropy
from logitproof.manual._validation import Array

from ._gram import combination, gram
from .objective import Objective, logits

MAX_SAMPLES = 4096  # K then takes 134 MB.
STRETCH = 64


def suits(objective: Objective, iterations: int) -> bool:
    """Whether this run repays the making of K, which costs about as much as m/8 plain steps."""
    n, m = objective.samples.n, objective.samples.m
    return objective.loss.binary and m <= min(n, MAX_SAMPLES, 8 * iterations)


def _padded(A: Array) -> Array:
    """A with columns of zeros, so that each row starts on 32 bytes, where BLAS reads it fastest."""
    rows, width = len(A), -(-A.shape[1] // 4) * 4
    memory = np.zeros(rows * width + 3)
    padded = memory[-memory.ctypes.data % 32 // 8 :][: rows * width].reshape(rows, width)
    padded[:, : A.shape[1]] = A
    return padded


@dataclass(frozen=True)
class WideDescent:
    """A descent from `start`, whose state is u = (β, c, e).

    Flipping a sample's label and the sign of its logit changes nothing, so with s = 1 − 2Y every
    sample is one of class 0 with the logit t = s·z. β sums the slopes at t over the steps so far:

        α = −rate/m · s·β        w = Xα + c·w₀        b = Σα + e

    Only the penalty moves c and e. It shrinks w, and e makes up for what that would do to b.
    """

    objective: Objective
    start: Array
    rate: float

    def steps(self) -> Iterator[tuple[Array, float]]:
        """u and its cost, at the start and after each step."""
        loss, l2, m = self.objective.loss, self.objective.l2, self.objective.samples.m
        slope = cross_entropy.sigmoid if loss is cross_entropy.LOSS else self._slope
        to_logits, to_alpha, shrink = _padded(self._matrix()).dot, self._to_alpha, self.rate * l2
        start = np.append(np.zeros(m), [1.0, self.start[-1]])
        U, T = _padded(np.tile(start, (STRETCH + 1, 1))), np.empty((STRETCH, m))
        rows = list(zip(U, U[1:], U[:, :m], U[1:, :m], T, strict=False))
        for _ in count():
            for u, next_u, beta, next_beta, t in rows:
                to_logits(u, t)
                if shrink:
                    np.multiply(u, 1 - shrink, next_u)
                    next_u[m + 1] = u[m + 1] + shrink * (to_alpha @ beta)
                np.add(next_beta if shrink else beta, slope(t), next_beta)
            states, U[0] = U[:-1, : m + 2].copy(), U[-1]
            costs = loss.total_and_slope(T.T.copy(), np.zeros(()))[0] / m
            if l2:
                costs += l2 / 2 * self._squared_norms(states, T)
            yield from zip(states, costs.tolist(), strict=True)

    def parameters(self, U: Array) -> Array:
        """θ for each row u."""
        alpha = U[:, :-2] * self._to_alpha
        w = combination(self.objective.samples, alpha) + U[:, -2:-1] * self.start[:-1]
        return np.column_stack([w, alpha.sum(axis=1) + U[:, -1]])

    def _slope(self, t: Array) -> Array:
        return self.objective.loss.loss_and_slope(t, np.zeros(()))[1]

    def _matrix(self) -> Array:
        """The matrix that takes u to the logits t."""
        K = gram(self.objective.samples)
        K += 1
        K *= self._to_alpha
        G = np.column_stack([K, self._start_logits, np.ones(len(K))])
        G *= self._sign[:, np.newaxis]
        return G

    def _squared_norms(self, U: Array, T: Array) -> Array:
        """‖w‖² = α·Xᵀw + c·w₀·w, where Xᵀw is Z − b."""
        alpha, c, w0 = U[:, :-2] * self._to_alpha, U[:, -2], self.start[:-1]
        b = alpha.sum(axis=1) + U[:, -1]
        norms: Array = (alpha * (T * self._sign - b[:, np.newaxis])).sum(axis=1)
        return norms + c * (alpha @ self._start_logits + c * (w0 @ w0))

    @cached_property
    def _sign(self) -> Array:
        return 1 - 2 * self.objective.samples.labels()

    @cached_property
    def _to_alpha(self) -> Array:
        return -self.rate / self.objective.samples.m * self._sign

    @cached_property
    def _start_logits(self) -> Array:
        """Xᵀw₀."""
        samples, theta = self.objective.samples, np.append(self.start[:-1], 0.0)
        if not theta.any():
            return np.zeros(samples.m)
        return np.concatenate([logits(theta, X) for X, _ in samples.chunks()])
