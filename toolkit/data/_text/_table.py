"""A file as named columns, parsed by Arrow."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from .._dataset import Mask, Request, numbered
from .._messages import listing, quoted
from ._cells import Cells, matches
from ._dialect import Text, is_remark, lines
from ._layout import Layout
from ._matrix import Matrix
from ._numbers import plain_type

MAX_COLUMNS = 100_000

_TEXT = pa.dictionary(pa.int32(), pa.string())
_NULLS = ("", "?", "NA", "NaN", "nan")  # Each one slows Arrow, so rarer marks are read as text.


class Table:
    """The columns of a file, without those that are unnamed and empty, or that name the rows."""

    def __init__(self, text: Text, layout: Layout, notes: list[str], *, later: bool) -> None:
        self.text, self.layout, self.notes = text, layout, notes
        self.has_header, self.width = any(layout.names), len(layout.names)
        if self.width > MAX_COLUMNS:
            raise ValueError(f"there are more than {MAX_COLUMNS:,} columns; store the data as HDF5")
        self._places = [j for j, name in enumerate(layout.names) if name or any(layout.top[j])]
        if later and not self.has_header:  # An empty column must hold its position.
            self._places = list(range(self._places[-1] + 1))
        while self.has_header and self._places[1:] and self._names_rows(self._places[0]):
            del self._places[0]
            notes.append("left out the unnamed first column, which numbers or names the rows")
        named = zip(self._places, numbered(len(self._places)), strict=True)
        self.names = tuple(layout.names[j] or default for j, default in named)
        self.top = [layout.top[j] for j in self._places]
        self.cells: dict[int, Cells] = {}  # By place in `names`.

    def _names_rows(self, j: int) -> bool:
        """Whether a column has no name, and is not plainly a measurement that lost its own."""
        cells = self.layout.top[j][:9]
        fractions = [cell for cell in cells if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell)]
        unnamed = re.fullmatch(r"|Unnamed: 0(\.\d)?|\.\.\.1", self.layout.names[j])
        return bool(unnamed) and 2 * len(fractions) <= len(cells)

    def read(self, features: list[int], texts: set[int], mark: str, request: Request) -> None:
        """Fill `cells` with these columns. Features are read as numbers if they are plainly so.

        The first rows suggest the types. If a later cell does not fit, more is read as text.
        """
        types = {i: plain_type(self.top[i], mark) for i in features if i not in texts}
        left_out = () if self.has_header else {*range(self.width)} - {*self._places}
        body, unused = self._rows_of_data(request), dict.fromkeys(left_out, _TEXT)
        for allowed in ("float64", "int64"), ("float64",), ():
            chosen = {i: kind for i, kind in types.items() if kind in allowed}
            plain = len(chosen)
            chosen |= {i: _TEXT for i in [*features, *texts] if i not in chosen}
            placed = {self._places[i]: kind for i, kind in chosen.items()}
            try:
                table = self._parse(body, placed | unused, mark, request.missing)
                break
            except pa.ArrowInvalid as error:
                if not allowed or "conversion" not in str(error):
                    self._check_rows()
                    raise ValueError(f"cannot be read as a table: {quoted(str(error))}") from None
        worded = [column.combine_chunks() for column in table.columns[plain:]]
        by_place = zip(list(chosen)[plain:], worded, strict=False)
        distinct = {i: len(column.dictionary) for i, column in by_place}
        self.matrix = Matrix([distinct.get(i) for i in features], table.select(range(plain)))
        columns = [(row, None) for row in self.matrix.numbers]
        columns += [(np.from_dlpack(column.indices), column.dictionary) for column in worded]
        for i, column in zip(chosen, columns, strict=False):
            self.cells[i] = Cells(self.names[i], *column, partial(self._locate, i))
        for j, column in zip(unused, worded[len(chosen) - plain :], strict=True):
            if matches(column.dictionary, r"\S").any():
                raise ValueError(f"column {j + 1} begins empty, and has no name; add a header")
        self.rows = np.arange(table.num_rows)  # Which of the file's rows the cells are.

    def keep_rows(self, wanted: Mask) -> None:
        if not wanted.all():
            self.rows = self.rows[wanted]
            self.cells = {i: replace(c, values=c.values[wanted]) for i, c in self.cells.items()}

    def _rows_of_data(self, request: Request) -> Any:
        """The bytes to parse.

        Rows of empty cells at the end are no samples, unless a prediction may be left empty.
        """
        data, delimiter, quote = self.text
        start = sum(len(line.encode()) for line in islice(lines(data), self.layout.line - 1))
        trim = request.labelled or not request.drop_incomplete
        tail, padding = data[-(2**18) :], f' \t{delimiter}"'.encode()
        below = tail[len(tail.rstrip(b" \r\n\0\x1a" + padding * trim)) :].lstrip(padding)
        body = pa.py_buffer(data)[start : len(data) - len(below)]
        if not request.labelled and delimiter.strip() and delimiter.encode() in below:
            self.notes.append("skipped the rows of empty cells at the end")
        self.last_line = bytes(body[-1000:]).splitlines()[-1]
        self._quote = data.find(quote.encode(), start) >= 0 and quote  # Or False, which is faster.
        if self._quote and np.count_nonzero(np.frombuffer(body, np.uint8) == ord(quote)) % 2:
            self._check_rows()  # An inch mark is harmless, but an open quote swallows rows.
        ends = int(np.count_nonzero(np.frombuffer(tail, np.uint8) == ord("\n")))
        _check_memory(self.width * len(body) * (ends + 1) // len(tail))
        return body

    def _parse(self, body: Any, types: dict[int, Any], mark: str, codes: Sequence[str]) -> Any:
        """An Arrow table of these columns, by their places in the file."""
        skipped = list(self.layout.skipped)

        def odd_row(row: csv.InvalidRow) -> str:
            skipped.extend([row.text] if is_remark(row.text) else [])
            return "skip" if is_remark(row.text) or not row.text.strip() else "error"

        named = {str(j): kind for j, kind in types.items()}
        reading = csv.ReadOptions(column_names=list(map(str, range(self.width))))
        share = min(len(body) // (2 * pa.cpu_count()) + 2**10, 2**22)
        reading.block_size = max(share, 2**18, 4000 * self.width)
        parsing = csv.ParseOptions(delimiter=self.text.delimiter, invalid_row_handler=odd_row)
        parsing.quote_char, parsing.newlines_in_values = self._quote, bool(self._quote)
        parsing.ignore_empty_lines = self.width > 1  # In a single column, that is a missing value.
        converting = csv.ConvertOptions(column_types=named, include_columns=list(named))
        converting.null_values, converting.decimal_point = [*_NULLS, *codes], mark or "."
        converting.check_utf8 = False  # The whole file has been checked.
        table = csv.read_csv(body, reading, parsing, converting)
        self.notes += [f"skipped what is not data: {listing(skipped, 3)}"] if skipped else []
        return table

    def _locate(self, i: int, row: int) -> tuple[str, str]:
        rows = (r for r in self.text.rows(self.layout.line) if len(r.cells or [""]) == self.width)
        line, cells, _ = next(islice(rows, int(self.rows[row]), None))
        return f"line {line} (data row {self.rows[row] + 1})", (cells or [""])[self._places[i]]

    def _check_rows(self) -> None:
        """Find a row with the wrong number of cells, or with an open quote."""
        for line, cells, text in self.text.rows(self.layout.line):
            if re.search("[\r\n]", text) and text.count(self.text.quote) % 2:
                raise ValueError(f"line {line} opens a quote that is never closed")
            if len(cells) != self.width and text and not is_remark(text):
                raise ValueError(
                    f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} where the table "
                    f"has {self.width}: {quoted(text)}; correct it, and quote any value that "
                    "contains the separator"
                )


def _check_memory(cells: int) -> None:
    """Raise a MemoryError now, since Arrow aborts the process if memory runs out as it parses."""
    for_threads = 2**26 + min(100 * cells, 2**27 * pa.cpu_count())
    np.empty(16 * cells + for_threads, np.uint8)
