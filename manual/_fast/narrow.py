"""Many samples of few features: the loss and the chain rule, compiled into one pass over X.

There the time goes on each sample's arithmetic and on threads waiting for the interpreter's lock.
The loop is made by running `chain_rule` and the loss on stand-ins, so it restates neither.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import chain_rule
from .._validation import Array
from . import compiled
from .blocks import sum_blocks
from .fused import MIN_SAMPLES, LossAndSlope

MAX_FEATURES = 32  # The loop is written out feature by feature, so more take longer to compile.
ONE_CORE = 400_000  # Less work than this does not repay waking a thread. A loss counts as 16.
TILE = 128  # Samples that stay in the fastest cache from Z to dw.
GROUP = 10  # Entries of dw that stay in registers.


def suits(n: int, m: int) -> bool:
    """Whether an X of this shape is tall and narrow."""
    return 0 < n <= MAX_FEATURES and m >= MIN_SAMPLES


def means(
    loss_and_slope: LossAndSlope, w: Array, b: float, X: NDArray[Any], Y: NDArray[Any]
) -> tuple[float, Array, float] | None:
    """J, dw and db, or None unless every z is finite and every y is 0 or 1."""
    (n, m), theta = X.shape, np.concatenate((w, (b,)))

    def share(block: Array, columns: slice) -> tuple[Array]:
        sums, y = np.zeros(n + 3), Y[columns].astype(np.float64, copy=False)
        # Rows with gaps are slow to read twice, and rows whole pages apart collide in the cache.
        gather = block.strides[1] != block.itemsize or block.strides[0] % 4096 == 0
        compiled(_loop, (loss_and_slope, n, gather), theta, block, y, sums)()
        return (sums,)

    (sums,) = sum_blocks(share, X, whole=(n + 16) * m <= ONE_CORE)
    return None if sums[-1] else (sums[0] / m, sums[1:-2] / m, sums[-2] / m)


def _loop(loss_and_slope: Any, n: int, gather: bool, theta: Any, X: Any, Y: Any, sums: Any) -> None:
    """Add up the loss, dw, db and what is amiss."""
    w, b = np.array([theta[j] for j in range(n)]), theta[n]
    Z, dZ, gathered = Y.empty(TILE), Y.empty(TILE), Y.empty(n, TILE)
    groups = [range(n)[first : first + GROUP] for first in range(0, n, GROUP)]
    for x, y in X.tiles(TILE, Y):
        for group in groups:
            for i in y.indices():
                sample = np.array([x[j][i] for j in group])
                Z[i] = chain_rule.logits(w[group], b if group is groups[0] else Z[i], sample)
                for j in group if gather else ():
                    gathered[j][i] = sample[j - group.start]

        for i, add in y.indices(vectors=4).summing_into(sums):
            loss, dZ[i] = loss_and_slope(Z[i], y[i])
            add(0, loss)
            add(n + 2, abs(y[i] * (1 - y[i])) + 0 * Z[i])  # 0·inf is NaN.

        for group in groups:
            for i, add in y.indices().summing_into(sums):
                sample = np.array([[(gathered if gather else x)[j][i]] for j in group])
                dw, db = chain_rule.gradient(np.array([dZ[i]]), sample, 1)
                for j, term in enumerate([*dw, db] if group is groups[-1] else dw):
                    add(1 + group.start + j, term)
