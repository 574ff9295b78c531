"""The logits, the loss and the gradient, compiled into one pass over X.

The samples are taken a tile at a time, few enough to stay in cache from Z to dw.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import chain_rule
from .._validation import Array
from . import can_compile, compiled
from .blocks import MAX_WHOLE, suits_blas, sum_blocks
from .fused import LONG_ROW, Elementwise

if TYPE_CHECKING:
    from .jit.memory import Memory

NARROW = 20  # Features. A column of no more is too short to fill the processor's vectors well.
MAX_FEATURES = 2048  # A tile of more would not stay in cache.
ONE_CORE = 400_000  # Work that is too little to repay waking a thread. See `_work`.
GROUP = 7  # Features read side by side. More rows than this can collide in the cache.
ROW_TILE, GATHERED_TILE, COLUMN_TILE = 512, 64, 32  # Samples. Only rows in memory need be long.
LOSS, DB, AMISS, DW = range(4)  # Where each sum is kept.


def means(
    loss_and_slope: Elementwise, w: Array, b: float, X: NDArray[Any], Y: NDArray[Any]
) -> tuple[float, Array, float] | None:
    """J, dw and db. None if X does not suit, or a z is not finite, or a y is not 0 or 1."""
    n, m = X.shape
    if m < LONG_ROW or not 0 < n <= MAX_FEATURES or _blas_is_faster(X) or not can_compile():
        return None
    theta, in_f_order = np.concatenate(((b,), w)), abs(X.strides[0]) < abs(X.strides[1])

    def share(block: Array, columns: slice) -> tuple[Array]:
        sums, y = np.zeros(DW + n), Y[columns].astype(np.float64, copy=False)
        if in_f_order and n > NARROW:
            compiled(_by_column, (loss_and_slope,), theta, block, y, sums)()
        else:
            compiled(_by_row, (loss_and_slope, n % GROUP, in_f_order), theta, block, y, sums)()
        return (sums,)

    (sums,) = sum_blocks(share, X, whole=_work(n, m) <= ONE_CORE)
    return None if sums[AMISS] else (sums[LOSS] / m, sums[DW:] / m, sums[DB] / m)


def _work(n: int, m: int) -> int:
    """In entries of X. One sample's loss takes as long as 16 of them."""
    return (n + 16) * m


def _blas_is_faster(X: NDArray[Any]) -> bool:
    """With many features the products are most of the work, and BLAS's threads wake sooner.

    Reading X only once makes up for that longer if X does not fit in cache.
    """
    many = 128 if X.size <= MAX_WHOLE else 1000
    return len(X) > many and _work(*X.shape) > ONE_CORE and suits_blas(X)


def _by_row(
    loss_and_slope: Any,
    remainder: int,
    gather: bool,
    theta: "Memory",
    X: "Memory",
    Y: "Memory",
    sums: "Memory",
) -> None:
    """Work along the features. If they have gaps, there must be at most `NARROW`, to `gather`."""
    b, w, tile = theta[0], theta[1:], GATHERED_TILE if gather else ROW_TILE
    Z, dZ, gathered = Y.empty(tile), Y.empty(tile), Y.empty(NARROW, tile)
    for x, y in X.tiles(tile, Y):
        for i in y.indices():
            Z[i] = b
        for first, size in _groups(w, remainder):
            weights = np.array([w[first:][j] for j in range(size)])
            for i in y.indices():
                sample = np.array([x[first:][j][i] for j in range(size)])
                Z[i] = chain_rule.logits(weights, Z[i], sample)
                if gather:
                    for j in range(size):
                        gathered[first:][j][i] = sample[j]
        _losses(loss_and_slope, Z, y, dZ, sums)
        for first, size in _groups(w, remainder):
            rows = (gathered if gather else x)[first:]
            for i, add in y.indices().summing_into(sums[DW:][first:]):
                sample = np.array([[rows[j][i]] for j in range(size)])
                dw, _ = chain_rule.gradient(np.array([dZ[i]]), sample, 1)
                for j in range(size):
                    add(j, dw[j])


def _by_column(
    loss_and_slope: Any, theta: "Memory", X: "Memory", Y: "Memory", sums: "Memory"
) -> None:
    """Work down each sample."""
    b, w, dw = theta[0], theta[1:], sums[DW:]
    Z, dZ = Y.empty(COLUMN_TILE), Y.empty(COLUMN_TILE)
    for x, y in X.tiles(COLUMN_TILE, Y):
        for i in y.indices():
            Z[i] = chain_rule.logits(w, b, x.T[i])
        _losses(loss_and_slope, Z, y, dZ, sums)
        for i in y.indices():
            slope = dZ[i]
            for j in w.indices(vectors=2):
                dw[j] += x[j][i] * slope


def _losses(loss_and_slope: Any, Z: "Memory", Y: "Memory", dZ: "Memory", sums: "Memory") -> None:
    for i, add in Y.indices(vectors=4).summing_into(sums):
        loss, dZ[i] = loss_and_slope(Z[i], Y[i])
        add(LOSS, loss)
        add(DB, dZ[i])
        add(AMISS, abs(Y[i] * (1 - Y[i])) + 0 * Z[i])  # 0·inf is NaN.


def _groups(w: "Memory", remainder: int) -> Iterator[tuple[Any, int]]:
    """The first feature and the size of each group: the remainder, and then the full ones."""
    if remainder:
        yield 0, remainder
    for first in w.indices(start=remainder, step=GROUP):
        yield first, GROUP
