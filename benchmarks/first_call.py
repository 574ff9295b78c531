"""What compiling costs: the first call in a new process, beside the second. Best of three."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from logitproof import fit, gradient_descent, manual

from .fit_tables import cats, correlated
from .timing import duration, print_markdown


def _one_call():
    X, Y = correlated(5, 1_000_000)
    return partial(manual.cost_and_gradient, X[:, 0] / 1000, 0.0, X, Y)


JOBS = {
    "`cost_and_gradient`, 1,000,000 × 5": _one_call,
    "`fit`, 2,000 × 10": lambda: partial(fit, *correlated(10, 2000)),
    "`fit`, 1,000,000 × 20": lambda: partial(fit, *correlated(20, 1_000_000)),
    "2,000 batch steps, the cats": lambda: partial(gradient_descent, *cats()[1:], 0.001, 2000),
    "2 SGD epochs, 100,000 × 20": lambda: partial(
        gradient_descent, *correlated(20, 100_000), 1e-6, 2, method="sgd"
    ),
}


def _twice(job):
    call, times = JOBS[job](), []
    for _ in range(2):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:

        def row(job):
            first, second = zip(*new.map(_twice, [job] * 3), strict=True)
            return job, duration(min(first)), duration(min(second))

        print_markdown(["Work", "First call", "Second call"], map(row, JOBS))
