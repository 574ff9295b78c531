"""Stochastic descent a window of samples at a time: the steps of `descent.py`, with fewer calls.

Sample i's logit, when its turn comes, is the one it had at the start of the window less what the
steps before it did:

    zᵢ = z⁰ᵢ − Σ_{j<i} rateⱼ · (xᵢ·xⱼ + 1) · dZⱼ

Guess all the dZ, and apply that to the whole window at once. Each sweep makes at least one more
logit exact, and in practice a dozen sweeps settle them all to rounding.
"""

from functools import lru_cache

import numpy as np

from logitproof.manual._validation import Array

from .descent import Epoch, Rate
from .objective import Objective

WINDOW = 128
MAX_FEATURES = 2000  # Past this the products xᵢ·xⱼ cost more than the calls that they save.
SETTLED = 1e-28  # The squared change in dZ, relative to dZ, that counts as rounding.


def suits(objective: Objective, rate: Rate) -> bool:
    """Whether windows are faster, and the penalty is mild enough to divide by its shrinkage."""
    return objective.samples.n <= MAX_FEATURES and rate(0, 0) * objective.l2 <= 0.5


def windowed_epoch(objective: Objective, rate: Rate, rng: "np.random.Generator") -> Epoch:
    """`shuffled_epoch` for batches of one sample."""

    def run(theta: Array, epoch: int) -> Array:
        done = 0
        for X, Y in objective.samples.shuffled(rng, 1):
            rates = np.broadcast_to(rate(epoch, done + np.arange(len(Y))), Y.shape)
            for i in range(0, len(Y), WINDOW):
                window = slice(i, i + WINDOW)
                theta = _steps(objective, theta, X[:, window], Y[window], rates[window])
            done += len(Y)
        return theta

    return run


def _steps(objective: Objective, theta: Array, X: Array, Y: Array, rates: Array) -> Array:
    """θ after one step on each of these samples in turn."""
    seen = np.ones((len(Y), len(theta)))  # How each logit depends on θ at the start,
    seen[:, :-1] = X.T
    pushes = seen * rates[:, np.newaxis]  # and how each dZ changes that θ.
    left = np.ones(len(Y) + 1)  # The share of w that the penalty has left before each step.
    if objective.l2:
        np.cumprod(1 - rates * objective.l2, out=left[1:])
        seen[:, :-1] *= left[:-1, np.newaxis]
        pushes[:, :-1] /= left[1:, np.newaxis]
    influence = seen @ pushes.T
    influence *= _earlier(len(Y))

    Z = seen @ theta
    _, dZ = objective.loss.loss_and_slope(Z, Y)
    for _ in range(len(Y) - 1):
        guess, dZ = dZ, objective.loss.loss_and_slope(Z - influence.dot(dZ), Y)[1]
        guess -= dZ
        if guess.dot(guess) <= SETTLED * dZ.dot(dZ):
            break
    theta = theta - dZ @ pushes
    theta[:-1] *= left[-1]
    return theta


@lru_cache(maxsize=4)
def _earlier(count: int) -> Array:
    """1 where j < i."""
    return np.tri(count, k=-1)
