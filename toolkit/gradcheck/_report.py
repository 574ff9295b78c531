"""The outcome of a check, as data and as text."""

import textwrap
from dataclasses import dataclass, field
from enum import StrEnum
from os import PathLike
from typing import TYPE_CHECKING

from ._measure import Measurement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = 6  # Entries in the table of a failure.


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Entry:
    """One entry of the gradient, as claimed and as measured from values of f."""

    index: int  # Into the flattened x0.
    name: str  # Such as "w[3, 0]".
    claimed: float
    measured: float
    tolerance: float


@dataclass(frozen=True, repr=False)
class GradientReport:
    """What `check_gradient` found. It is true only for a pass, and prints as an explanation."""

    verdict: Verdict
    reason: str
    evaluations: int  # Calls of f.
    resolution: float = float("inf")  # An error this large in any one entry would have shown.
    wrong_indices: tuple[int, ...] = ()  # Into the flattened x0, in order.
    wrong_entries: tuple[Entry, ...] = ()  # The worst first.
    pattern: str = ""  # What the errors have in common, if anything.
    _exhibit: Measurement | None = field(default=None, compare=False)  # The line to plot.

    def __bool__(self) -> bool:
        return self.verdict == Verdict.PASS

    def __repr__(self) -> str:
        headline = f"Gradient check: {self.verdict.upper()} ({self.evaluations:,} calls of f)"
        paragraphs = [textwrap.fill(text, 88) for text in (self.reason, *self.pattern.splitlines())]
        return "\n".join([headline, *paragraphs, *self._table()])

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw error against step size for the entry that decided, and save it if given a path.

        This calls f about 100 more times.
        """
        from ._plot import error_against_step

        if self._exhibit is None:
            raise ValueError("f is random, so there is no slope to plot; fix its seed")
        figure = error_against_step(self._exhibit, self.verdict)
        if path is not None:
            figure.savefig(path, dpi=150)
        return figure

    def _table(self) -> list[str]:
        if not self.wrong_entries:
            return []
        rows = [("entry", "claimed", "measured", "error", "tolerance")]
        for entry in self.wrong_entries[:SHOWN]:
            error = entry.claimed - entry.measured
            values = f"{entry.claimed:.8g}", f"{entry.measured:.8g}", f"{error:.2g}"
            rows.append((entry.name, *values, f"{entry.tolerance:.1g}"))
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in rows
        ]
        hidden = len(self.wrong_indices) - (len(rows) - 1)
        return ["", *lines, *([f"  and {hidden:,} more"] if hidden else [])]
