"""Work through the samples in blocks that fit in cache, on every core.

Z and dw each need all of X. Taken a block at a time, the second use finds the block still in
cache, so X is read from memory once, and an X that is not float64 is never converted whole.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._validation import Array

T = TypeVar("T")

BLOCK_ENTRIES = 400_000
MIN_SAMPLES, MAX_SAMPLES = 512, 16_384


def map_blocks(work: Callable[[Array, slice], T], X: NDArray[Any]) -> Iterable[T]:
    """`work(block, columns)` for each block `X[:, columns]`, as float64, in order."""
    n, m = X.shape
    size = min(max(BLOCK_ENTRIES // (n + 1), MIN_SAMPLES), MAX_SAMPLES)

    @np.errstate(all="ignore")
    def run(start: int) -> T:
        columns = slice(start, start + size)
        return work(X[:, columns].astype(np.float64, copy=False), columns)

    if m <= size:
        yield run(0)
        return
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(run, range(0, m, size))


def sum_blocks(work: Callable[[Array, slice], tuple[Any, ...]], X: NDArray[Any]) -> tuple[Any, ...]:
    """Add up the tuples that `work` returns, in a fixed order, so that results repeat exactly."""
    parts = iter(map_blocks(work, X))
    total = next(parts)
    for part in parts:
        total = tuple(a + b for a, b in zip(total, part, strict=True))
    return total
