"""Work through the samples in blocks that fit in cache, on several cores.

Z and dw each need all of X. Taken a block at a time, the second use finds the block still in
cache, so X is read from memory once, and an X that is not float64 is never converted whole.

The blocks and the order of summation depend on the shape of X alone, so results repeat exactly.
"""

import functools
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._validation import Array

T = TypeVar("T")
Terms = tuple[Any, ...]

# OpenBLAS starts threads of its own from 460,800 entries, and they would compete with ours.
MAX_ENTRIES = 450_000
MAX_SAMPLES = 32_768  # The per-sample arrays must stay in cache too.
MIN_SAMPLES = 1_024  # With many features, blocks are at least this long and BLAS does the threading.
LANES = 32  # Runs of blocks that one thread sums, so at most this many results are held at once.
THREADS = min(os.cpu_count() or 1, 4)  # More would mostly wait for the interpreter's lock.


def _block_size(n: int, m: int) -> int:
    return min(max(MAX_ENTRIES // (n + 1), MIN_SAMPLES), MAX_SAMPLES)


def _columns(n: int, m: int) -> list[slice]:
    """An even number of equal blocks, so that two threads finish together."""
    count = -(-m // _block_size(n, m))
    count += count % 2 if count > 1 else 0
    return [slice(m * k // count, m * (k + 1) // count) for k in range(count)]


@np.errstate(all="ignore")  # A NaN or inf is reported by validation, which names its cause.
def _on_block(work: Callable[[Array, slice], T], X: NDArray[Any], columns: slice) -> T:
    return work(X[:, columns].astype(np.float64, copy=False), columns)


def map_blocks(work: Callable[[Array, slice], T], X: NDArray[Any]) -> list[T]:
    """`work(block, columns)` for each block `X[:, columns]`, as float64, in order."""
    return _in_parallel(functools.partial(_on_block, work, X), _columns(*X.shape), len(X))


def sum_blocks(
    work: Callable[[Array, slice], Terms], X: NDArray[Any], *, threads: bool = True
) -> Terms:
    """Add up the tuples that `work` returns for each block.

    `threads=False` is for work that is mostly matrix products, which BLAS threads by itself.
    """
    n, m = X.shape
    if m <= MIN_SAMPLES or m <= _block_size(n, m):
        return _on_block(work, X, slice(None))

    def total(lane: Sequence[slice]) -> Terms:
        return functools.reduce(_add, (_on_block(work, X, columns) for columns in lane))

    blocks = _columns(n, m)
    if not threads:
        return total(blocks)
    lanes = [blocks[k::LANES] for k in range(min(len(blocks), LANES))]
    return functools.reduce(_add, _in_parallel(total, lanes, n))


def _add(a: Terms, b: Terms) -> Terms:
    return tuple(map(operator.add, a, b))


def _in_parallel(work: Callable[[Any], T], items: Sequence[Any], n: int) -> list[T]:
    """`work` on each item, shared between the caller and the pool."""
    if len(items) == 1 or n * MIN_SAMPLES > MAX_ENTRIES:
        return [work(item) for item in items]
    results: dict[int, T] = {}
    waiting: Iterator[int] = iter(range(len(items)))

    def drain() -> None:
        for k in waiting:
            results[k] = work(items[k])

    helpers = [_pool(os.getpid()).submit(drain) for _ in range(THREADS - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[k] for k in range(len(items))]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process, as threads do not survive a fork."""
    # glibc hands freed memory back to the system, to be faulted in again for the next block at
    # several times the cost of the arithmetic, until it has once seen a large array freed.
    np.empty(2_000_000)
    return ThreadPoolExecutor(THREADS, thread_name_prefix="logitproof")
