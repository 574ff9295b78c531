"""Side-by-side timing, and the tables that report it."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence

# BLAS and XLA threads spin for a while after their work. The next contender must not pay for that.
SETTLE = 0.15


def best_times(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 5, budget: float = 0.1
) -> dict[str, float]:
    """Each contender's best seconds per call. They take turns, so that noise hits all alike.

    In its turn a contender is called until `budget` seconds have passed, and at least once.
    """
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, call in contenders.items():
            time.sleep(SETTLE)
            now = time.perf_counter()
            end = now + budget
            while now < end:
                start = now
                call()
                now = time.perf_counter()
                best[name] = min(best[name], now - start)
    return best


def duration(seconds: float) -> str:
    """Three significant figures, in a fitting unit."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
