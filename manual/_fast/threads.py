"""Share work between the cores, and keep BLAS's own threads out of the way meanwhile."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

USABLE_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
THREADS = min(USABLE_CORES, 8)  # More would mostly wait for the interpreter's lock.


def in_parallel(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    """`work` on each item, shared between the caller and a pool. The results keep their order."""
    if len(items) == 1:
        return [work(items[0])]
    results: dict[int, T] = {}
    waiting = iter(range(len(items)))

    def drain() -> None:
        for k in waiting:
            results[k] = work(items[k])

    with own_threads() as pool:
        helpers = []
        with suppress(RuntimeError):  # Once the main thread has ended, a pool takes no more work.
            for _ in range(min(THREADS, len(items)) - 1):
                helpers.append(pool.submit(drain))
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[k] for k in range(len(items))]


class _Cores:
    """One process's pool, and the thread counts that BLAS gets back when the last user leaves."""

    def __init__(self) -> None:
        from threadpoolctl import ThreadpoolController

        self.pool = ThreadPoolExecutor(THREADS, thread_name_prefix="logitproof")
        self.blas = ThreadpoolController().select(user_api="blas").lib_controllers
        self.lock, self.users = threading.Lock(), 0
        self.counts: list[int] = []
        # glibc hands freed memory back to the system, to be faulted in again for the next block at
        # several times the cost of the arithmetic, until it has once seen a large array freed.
        np.empty(2_000_000)


_CORES: dict[int, _Cores] = {}  # By process, as threads do not survive a fork.
_HELD = ContextVar("held", default=False)


def blas_is_held() -> bool:
    """Whether the caller is inside `own_threads`. What other threads are doing does not count."""
    return _HELD.get()


@contextmanager
def own_threads() -> Iterator[ThreadPoolExecutor]:
    """Hold BLAS to one thread, and yield our pool.

    After each product OpenBLAS's threads spin for a tenth of a second, on the cores that ours need.
    """
    cores = _CORES.get(os.getpid()) or _CORES.setdefault(os.getpid(), _Cores())
    with cores.lock:
        if not cores.users:
            cores.counts = [library.num_threads for library in cores.blas]
            for library in cores.blas:
                library.set_num_threads(1)
        cores.users += 1
    before = _HELD.set(True)
    try:
        yield cores.pool
    finally:
        _HELD.reset(before)
        with cores.lock:
            cores.users -= 1
            if not cores.users:
                for library, count in zip(cores.blas, cores.counts, strict=True):
                    library.set_num_threads(count)
