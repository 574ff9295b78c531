"""One column of a table, and the crossing from Arrow to NumPy.

Arrow imports pandas, if it finds it, as soon as it converts a Python value or calls `to_numpy`.
That would double the time of a small run, so nothing in this package does either.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._dataset import Mask
from .._labels import key, positions
from .._messages import quoted

MISSING = ("", "-", "--", ".", "?", "#N/A", "<NA>", "N/A", "NA", "NaN", "NaT", "null", r"\N")
_SPREADSHEET_ERROR = r"#\S+[!?]|#NV|#N/D|###+|Err:5\d\d"  # Such as #DIV/0!, in any language.
_BLANK = "[\\s\0\x1a\xa0]*"  # Python and Arrow read these patterns alike.
_MISSING = f"(?i)^{_BLANK}({'|'.join(map(re.escape, MISSING))}|{_SPREADSHEET_ERROR}){_BLANK}$"

is_missing = re.compile(_MISSING).match


def matches(texts: Any, pattern: str) -> Mask:
    return np.from_dlpack(pc.match_substring_regex(texts, pattern).cast("uint8")).astype(bool)


@dataclass(frozen=True)
class Cells:
    """A column of numbers or of text. Slow work on text is done once for each distinct cell."""

    name: str
    values: NDArray[Any]  # Each row's place in `texts`; or its number, which is NaN if missing.
    texts: Any  # An Arrow array of the distinct cells; None for numbers.
    locate: Callable[[int], tuple[str, str]]  # A row's place in the file, and its cell there.

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows have each of the `texts`."""
        return np.bincount(self.values, minlength=len(self.texts))

    def tally(self, most: int) -> dict[str, int]:
        """The same by text, for no more than the first so many."""
        pairs = zip(self.texts[:most].to_pylist(), self.counts[:most].tolist(), strict=True)
        return {text: count for text, count in pairs if count}

    def as_written(self) -> list[str]:
        return list(np.array(self.texts.to_pylist(), object)[self.values])

    def gaps(self, codes: Sequence[str] = (), words: Sequence[str] | None = None) -> Mask:
        """The rows that are empty or have one of the user's `codes`.

        If `words` are given, a usual mark such as NA is a gap too, unless it is one of them.
        """
        if self.texts is None:
            gaps: Mask = np.isnan(self.values)
            return gaps | np.isin(self.values, [key(code)[0] for code in codes]) if codes else gaps
        missing = self._matching(f"^{_BLANK}$" if words is None else _MISSING)
        if words is not None and missing.any():
            words = [*words, "-"] if matches(self.texts, r"^ *\+ *$").any() else words
            marks = [self.texts[i].as_py() for i in np.flatnonzero(missing).tolist()]
            missing[missing.copy()] = np.less(positions(marks, words), 0)
        if codes:
            missing |= np.greater_equal(positions(self.texts.to_pylist(), codes), 0)
        return missing[self.values] if missing.any() else np.zeros(len(self.values), bool)

    def _matching(self, pattern: str) -> Mask:
        """Python tries a few texts in less time than Arrow takes to compile the pattern."""
        if len(self.texts) > 100:
            return matches(self.texts, pattern)
        match = re.compile(pattern, re.ASCII).match
        return np.array([bool(match(text)) for text in self.texts.to_pylist()], bool)

    def refuse(self, bad: Mask, problem: str) -> None:
        """Complain about the first of the rows that are bad, if any is."""
        if count := np.count_nonzero(bad):
            place, cell = self.locate(int(bad.argmax()))
            more = f" (and {count - 1:,} more)" if count > 1 else ""
            shown = quoted(cell) if cell else "an empty cell"
            raise ValueError(f"{place}, column {quoted(self.name)}{more}: {shown} {problem}")
