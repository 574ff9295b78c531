"""One column of a table, and the crossing from Arrow to NumPy.

Arrow imports pandas, if it finds it, as soon as it converts a Python value or calls `to_numpy`.
That would double the time of a small run, so nothing in this package does either.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .._dataset import Column, quoted
from .._labels import tidy
from ._layout import MISSING
from ._table import Table


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    if isinstance(array, pa.ChunkedArray):
        array = pa.concat_arrays(array.chunks)
    if array.type == pa.bool_():
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def is_missing(text: str) -> bool:
    return tidy(text).casefold() in MISSING


@dataclass
class Cells:
    """A column that was chosen, and what is known of it beforehand."""

    table: Table
    index: int
    known: Column | None = None  # What the training file made of it.
    named: bool = False  # The user asked for this column.
    verbatim: bool = False  # The user said that it holds categories.
    optional: bool = False  # A feature of the training file, which could be left out.

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @property
    def all(self) -> pa.ChunkedArray:
        return self.table.columns[self.index]

    @cached_property
    def _dictionary(self) -> pa.DictionaryArray:
        return pa.concat_arrays(self.all.chunks).dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        """Each different cell once, in order of appearance. Slow work is done on these."""
        return self._dictionary.dictionary

    @property
    def codes(self) -> NDArray[np.int32]:
        """For each row, the place of its cell in `distinct`."""
        return to_numpy(self._dictionary.indices)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.distinct.to_pylist())

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes)

    def row(self, code: int) -> int:
        """The first row that has this one of the `distinct` cells."""
        return int((self.codes == code).argmax())

    def error(self, bad: NDArray[np.bool_], problem: str) -> ValueError:
        """A complaint about the first of the `distinct` cells that are bad, with its place.

        With no `problem`, the cells are words, and only their marks of a missing value are bad.
        """
        first, others = int(bad.argmax()), int(self.counts[bad].sum()) - 1
        row, text = self.row(first), self.distinct[first].as_py()
        if is_missing(text):
            shown = quoted(tidy(text)) if tidy(text) else "an empty cell"
            option = "--categorical or --ignore" if tidy(text) and not problem else "--ignore"
            problem = f"a value is missing ({shown}); fill it in, or delete the row"
            problem += f", or name the column in {option}" * self.optional
        more = f" (and {others:,} more)" if others else ""
        return ValueError(
            f"line {self.table.lines[row]} (data row {row + 1}), column {quoted(self.name)}{more}: "
            f"{problem}"
        )

    def first(self, bad: NDArray[np.bool_]) -> str:
        """The first of the `distinct` cells that are bad."""
        return tidy(self.distinct[int(bad.argmax())].as_py())
