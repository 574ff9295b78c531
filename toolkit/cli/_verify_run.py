"""Run the claims for `logitproof verify`, in two processes where that helps."""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from ._output import progress

if TYPE_CHECKING:
    from logitproof.testing import Case

WITH_JAX = ["Equal to JAX", "Training"]  # The other groups take about as long, and need no JAX.


@dataclass
class Row:
    """What one claim showed. These are the keys of `verify --json`."""

    name: str
    group: str
    statement: str
    ok: bool
    cases: int
    worst: float | None
    note: str | None
    reproduce: str | None


def run_claims(examples: int, seed: int, points: list[Case]) -> list[Row]:
    """A row for each claim, on these points, or on generated cases if there are none."""
    # A process that has started JAX does not survive a fork.
    share = not points and (os.process_cpu_count() or 1) > 1 and "jax" not in sys.modules
    if share:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The processes use the cores.
        gc.set_threshold(200_000)  # Collecting often would take a fifth of the time.
    with tempfile.TemporaryDirectory() as scratch, progress(None, " claims") as advance:
        # Hypothesis writes a cache even with no database; keep it out of the user's folder.
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
        from logitproof.properties import GROUPS

        rows, work = [], (GROUPS, examples, seed)
        for row in _shared_rows(*work) if share else _rows(*work, points):
            rows.append(row)
            advance()
    return sorted(rows, key=lambda row: list(GROUPS).index(row.group))


def _rows(groups: Iterable[str], examples: int, seed: int, points: list[Case]) -> Iterator[Row]:
    from logitproof.properties import claims_in

    for group in groups:
        for claim in claims_in(group):
            if points and not claim.on_data:
                continue
            outcome = claim.run_on(points, seed) if points else claim.run(examples, seed)
            note, reproduce = outcome.shown, None
            if error := outcome.error:
                note = f"{type(error).__name__}: {error}"
                reproduce = claim.reproduction(outcome.arguments or {})
            counts = outcome.cases, outcome.worst
            yield Row(claim.name, group, claim.statement, not error, *counts, note, reproduce)


def _shared_rows(groups: Iterable[str], examples: int, seed: int) -> Iterator[Row]:
    """The same rows, of which another process makes those that need no JAX."""
    from logitproof.properties._inputs import awkward

    awkward(examples, seed)  # Drawn once, as a forked process inherits them.
    others = [group for group in groups if group not in WITH_JAX]
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_rows, args=(sender, others, examples, seed))
    process.start()
    sender.close()
    try:
        yield from _rows(WITH_JAX, examples, seed, [])
        yield from receiver.recv()
    except EOFError:
        raise OSError("the process that ran half of the claims ended; run it again") from None
    finally:
        process.kill()
        process.join()


def _send_rows(sender: Connection, groups: list[str], examples: int, seed: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback.
    with suppress(BrokenPipeError):
        sender.send(list(_rows(groups, examples, seed, [])))
