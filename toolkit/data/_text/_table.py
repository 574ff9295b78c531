"""A file as named columns of text, parsed by Arrow, with each row's line kept for messages."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .._dataset import listing, numbered, quoted
from ._dialect import Text, decode, open_quote, split
from ._layout import BLANK, Layout, find_layout, is_blank, is_remark, ragged

MAX_COLUMNS = 100_000


@dataclass
class Table:
    """Columns of text, all of one length."""

    names: tuple[str, ...]
    columns: list[pa.ChunkedArray]
    has_header: bool
    text: Text
    layout: Layout
    notes: list[str] = field(default_factory=list)

    @property
    def m(self) -> int:
        return len(self.columns[0])

    @cached_property
    def lines(self) -> Sequence[int]:
        """The line of the file on which each row begins."""
        first, width = self.layout.line, len(self.layout.names)
        every = range(first, self.text.data.rstrip().count(b"\n") + 2)
        if len(every) == self.m:  # One line each, so the slow reader is not needed.
            return every
        return [row.line for row in self.text.rows(first) if len(row.cells) == width]


def read_table(
    path: Path,
    encoding: str | None,
    delimiter: str | None,
    header: bool | None,
    expected: Sequence[str],
) -> Table:
    """The table in a file, without titles, blank rows, empty columns or row numbers."""
    notes: list[str] = []
    text = split(decode(path, encoding, notes), delimiter, expected)
    layout = find_layout(text.top(), text.delimiter, header, expected)
    if len(layout.names) > MAX_COLUMNS:
        raise ValueError(f"there are more than {MAX_COLUMNS:,} columns; store the data as HDF5")
    skipped = [row.text for row in layout.skipped]
    cells = _without_blank_rows(_parse(text, layout, skipped), notes)
    if skipped:
        notes.append(f"skipped what is not data: {listing(skipped, 3)}")

    named = zip(layout.names, cells, strict=True)
    kept = [(name, column) for name, column in named if name or not pc.all(_blank(column)).as_py()]
    has_header = any(layout.names)
    while has_header and len(kept) > 1 and _labels_rows(*kept[0]):
        del kept[0]
        notes.append("left out the unnamed first column, which numbers or names the rows")
    names = [name or x for (name, _), x in zip(kept, numbered(len(kept)), strict=True)]
    return Table(tuple(names), [column for _, column in kept], has_header, text, layout, notes)


def _labels_rows(name: str, column: pa.ChunkedArray) -> bool:
    """Whether a first column has no name, and is not plainly a measurement that lost its own."""
    fractions = pc.match_substring_regex(column[:100], r"^ *-?\d*[.,]\d*[1-9]\d* *$")
    unnamed = re.fullmatch(r"|Unnamed: 0(\.\d)?|\.\.\.1", name)
    return bool(unnamed and pc.mean(fractions).as_py() <= 0.5)


def _parse(text: Text, layout: Layout, skipped: list[str]) -> list[pa.ChunkedArray]:
    """The cells of the data's rows. Remarks among them are added to `skipped`."""
    width = len(layout.names)
    names = numbered(width)

    def odd_row(row: pyarrow.csv.InvalidRow) -> str:
        if is_remark(row.text):
            skipped.append(row.text)
        return (
            "skip" if is_remark(row.text) or is_blank(row.text.split(text.delimiter)) else "error"
        )

    offset = sum(map(len, islice(io.BytesIO(text.data), layout.line - 1)))
    quotes = text.data.count(text.quote.encode(), offset) if text.quote.encode() in text.data else 0
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text.data)[offset:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**22, 2000 * width)),
            pyarrow.csv.ParseOptions(
                delimiter=text.delimiter,
                quote_char=text.quote,
                escape_char=text.escape or False,
                newlines_in_values=quotes > 0,
                invalid_row_handler=odd_row,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        for row in text.rows(layout.line):
            if len(row.cells) != width and not is_remark(row.text):
                raise ValueError(ragged(row.line, len(row.cells), width, row.text)) from None
        raise ValueError(f"cannot be read as a table: {quoted(str(error))}") from None
    if quotes % 2:  # An inch mark is harmless, but an open quote swallows the rows below it.
        for row in text.rows(layout.line):
            if "\n" in row.text and row.text.count(text.quote) % 2:
                raise ValueError(open_quote(row.line))
    return list(table.columns)


def _without_blank_rows(columns: list[pa.ChunkedArray], notes: list[str]) -> list[pa.ChunkedArray]:
    """A row of empty cells among the data may be a sample, so its loss is noted."""
    blank = _blank(columns[0])
    for column in columns[1:]:
        if not pc.any(blank).as_py():
            return columns
        blank = pc.and_(blank, _blank(column))
    filled = pc.invert(blank)
    rows = pc.indices_nonzero(filled)
    if len(rows) and (gaps := rows[-1].as_py() + 1 - len(rows)):
        notes.append(f"skipped {gaps:,} row{'s' * (gaps > 1)} of empty cells among the data")
    return [column.filter(filled) for column in columns]


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, BLANK)
