"""Work through the samples in blocks that fit in cache, on several cores.

Z and dw each need all of X. Taken a block at a time, the second use finds the block still in
cache, so X is read from memory once, and an X that is not float64 is never converted whole.

The blocks and the order of summation depend only on how X is stored, so results repeat exactly.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._validation import Array
from .threads import blas_is_held, in_parallel

T = TypeVar("T")
Terms = tuple[Any, ...]

MAX_ENTRIES = 1_000_000  # 8 MB.
MAX_WHOLE = 4_000_000  # Entries that a shared cache of 32 MB holds.
MAX_ROWS = 400  # With more features, blocks are few, or in C order have rows too short to be fast.
MAX_SAMPLES = 65_536  # The per-sample arrays must stay in cache too.
MIN_SAMPLES = 512  # Shorter rows would be slow to read, however many features there are.
LANES = 32  # Runs of blocks that one thread sums, so at most this many results are held at once.
MAX_SQUARE = 512  # With more features, that many n × n results would take too much memory.


def _block_size(n: int) -> int:
    return min(max(MAX_ENTRIES // (n + 1), MIN_SAMPLES), MAX_SAMPLES)


def suits_blas(X: NDArray[Any]) -> bool:
    """Whether BLAS's threads, given all of X, would beat ours, given blocks."""
    if X.dtype != np.float64 or X.itemsize not in X.strides or blas_is_held():
        return False
    (n, m), in_c_order = X.shape, X.strides[1] == X.itemsize
    stays_in_cache = n * m <= MAX_WHOLE and m <= MAX_SAMPLES // 2
    return stays_in_cache or (n > MAX_ROWS and (in_c_order or m <= 8 * MIN_SAMPLES))


def _columns(m: int, most: int) -> list[slice]:
    """One block, or an even number of equal ones, so that two threads finish together."""
    count = -(-m // most)
    count += count % 2 if count > 1 else 0
    return [slice(m * k // count, m * (k + 1) // count) for k in range(count)]


@np.errstate(all="ignore")  # A NaN or inf is reported by validation, which names its cause.
def _on_block(work: Callable[[Array, slice], T], X: NDArray[Any], columns: slice) -> T:
    return work(X[:, columns].astype(np.float64, copy=False), columns)


def map_blocks(work: Callable[[Array, slice], T], X: NDArray[Any]) -> list[T]:
    """`work(block, columns)` for each block `X[:, columns]`, as float64, in order."""
    blocks = _columns(X.shape[1], _block_size(len(X)))
    return in_parallel(functools.partial(_on_block, work, X), blocks)


def sum_blocks(
    work: Callable[[Array, slice], Terms],
    X: NDArray[Any],
    *,
    square: bool = False,
    whole: bool | None = None,
) -> Terms:
    """Add up the tuples that `work` returns for each block.

    `square` says that they hold an n × n matrix. A large one is left to BLAS's own threads.
    `whole` overrules the choice between one block and several.
    """
    n, m = X.shape
    if whole is None:
        whole = m <= MIN_SAMPLES or m <= _block_size(n) or (not square and suits_blas(X))
    if whole:
        return _on_block(work, X, slice(None))

    def total(lane: Sequence[slice]) -> Terms:
        return functools.reduce(_add, (_on_block(work, X, columns) for columns in lane))

    blocks = _columns(m, min(_block_size(n), m - 1))
    if square and n > MAX_SQUARE:
        return total(blocks)
    lanes = [blocks[k::LANES] for k in range(min(len(blocks), LANES))]
    return functools.reduce(_add, in_parallel(total, lanes))


def _add(a: Terms, b: Terms) -> Terms:
    return tuple(map(operator.add, a, b))
