"""The logits, the loss and the gradient, compiled into one pass over X.

The samples are taken a tile at a time, few enough to stay in cache from Z to dw. The
loops are made by running `chain_rule` and the loss on stand-ins for the arrays.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import chain_rule
from .._validation import Array
from . import compiled
from .blocks import MAX_WHOLE, suits_blas, sum_blocks
from .fused import MIN_SAMPLES, LossAndSlope

NARROW = 20  # Features. A sample of no more is too short to be worked on alone.
MAX_FEATURES = 2048  # A tile of more would not stay in cache.
ONE_CORE = 400_000  # Fewer entries of X do not repay waking a thread. A loss counts as 16.
GROUP = 7  # Features read side by side. More rows than this can collide in the cache.
LOSS, DB, AMISS, DW = range(4)  # Where each sum is kept.


def means(
    loss_and_slope: LossAndSlope, w: Array, b: float, X: NDArray[Any], Y: NDArray[Any]
) -> tuple[float, Array, float] | None:
    """J, dw and db. None if X does not suit, or a z is not finite, or a y is not 0 or 1."""
    (n, m), order = X.shape, "F" if abs(X.strides[0]) < abs(X.strides[1]) else "C"
    if m < MIN_SAMPLES or not 0 < n <= MAX_FEATURES:
        return None
    alone = (n + 16) * m <= ONE_CORE
    if not alone and n > (128 if n * m <= MAX_WHOLE else 1000) and suits_blas(X):
        return None  # The products are nearly all the work, and BLAS's threads wake sooner.
    theta = np.concatenate(((b,), w))

    def share(block: Array, columns: slice) -> tuple[Array]:
        sums, y = np.zeros(DW + n), Y[columns].astype(np.float64, copy=False)
        if order == "F" and n > NARROW:
            compiled(_by_sample, (loss_and_slope,), theta, block, y, sums)()
        else:
            compiled(_by_feature, (loss_and_slope, n % GROUP, order), theta, block, y, sums)()
        return (sums,)

    (sums,) = sum_blocks(share, X, whole=alone)
    return None if sums[AMISS] else (sums[LOSS] / m, sums[DW:] / m, sums[DB] / m)


def _by_feature(loss_and_slope: Any, rest: int, order: str, *arrays: Any) -> None:
    """Work along the rows of X. In F order, they are gathered first."""
    theta, X, Y, sums = arrays
    b, w = theta[0], theta[1:]
    tile = 512 if order == "C" else 64
    Z, dZ, gathered = Y.empty(tile), Y.empty(tile), Y.empty(NARROW, tile)
    for x, y in X.tiles(tile, Y):
        for i in y.indices():
            Z[i] = b
        for first, size in _groups(w, rest):
            weights = np.array([w[first:][j] for j in range(size)])
            for i in y.indices():
                sample = np.array([x[first:][j][i] for j in range(size)])
                Z[i] = chain_rule.logits(weights, Z[i], sample)
                for j in range(size if order == "F" else 0):
                    gathered[first:][j][i] = sample[j]
        _losses(loss_and_slope, Z, y, dZ, sums)
        for first, size in _groups(w, rest):
            rows = (gathered if order == "F" else x)[first:]
            for i, add in y.indices().summing_into(sums[DW:][first:]):
                sample = np.array([[rows[j][i]] for j in range(size)])
                for j, term in enumerate(chain_rule.gradient(np.array([dZ[i]]), sample, 1)[0]):
                    add(j, term)


def _by_sample(loss_and_slope: Any, theta: Any, X: Any, Y: Any, sums: Any) -> None:
    """Work down the columns of X."""
    b, w, dw, tile = theta[0], theta[1:], sums[DW:], 32
    Z, dZ = Y.empty(tile), Y.empty(tile)
    for x, y in X.tiles(tile, Y):
        for i in y.indices():
            Z[i] = chain_rule.logits(w, b, x.T[i])
        _losses(loss_and_slope, Z, y, dZ, sums)
        for i in y.indices():
            slope = dZ[i]
            for j in w.indices(vectors=2):
                dw[j] += x[j][i] * slope


def _losses(loss_and_slope: Any, Z: Any, Y: Any, dZ: Any, sums: Any) -> None:
    for i, add in Y.indices(vectors=4).summing_into(sums):
        loss, dZ[i] = loss_and_slope(Z[i], Y[i])
        add(LOSS, loss)
        add(DB, dZ[i])
        add(AMISS, abs(Y[i] * (1 - Y[i])) + 0 * Z[i])  # 0·inf is NaN.


def _groups(w: Any, rest: int) -> Iterator[tuple[Any, int]]:
    """The first feature and the size of each group. The odd one comes first."""
    if rest:
        yield 0, rest
    for first in w.indices(start=rest, step=GROUP):
        yield first, GROUP
