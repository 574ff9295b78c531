"""A file as named columns of text, parsed by Arrow, with each row's line kept for messages."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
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

    def line(self, row: int) -> int:
        """The line of the file on which a row begins."""
        rows = (
            r for r in self.text.rows(self.layout.line) if len(r.cells) == len(self.layout.names)
        )
        return next(islice(rows, row, None)).line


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
    cells = _parse(text, layout, skipped)
    if skipped:
        notes.append(f"skipped what is not data: {listing(skipped, 3)}")

    named = zip(layout.names, cells, strict=True)
    kept = [(name, column) for name, column in named if name or not pc.all(_blank(column)).as_py()]
    has_header = any(layout.names)
    while has_header and len(kept) > 1 and re.fullmatch(r"|Unnamed: 0(\.\d)?|\.\.\.1", kept[0][0]):
        del kept[0]
        notes.append("left out the unnamed first column, which numbers or names the rows")
    names = [name or x for (name, _), x in zip(kept, numbered(len(kept)), strict=True)]
    return Table(tuple(names), [column for _, column in kept], has_header, text, layout, notes)


def _parse(text: Text, layout: Layout, skipped: list[str]) -> list[pa.ChunkedArray]:
    """The cells of the data's non-blank rows. Remarks among them are added to `skipped`."""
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

    blank = _blank(table[0])
    for column in table.columns[1:]:
        if not pc.any(blank).as_py():
            return list(table.columns)
        blank = pc.and_(blank, _blank(column))
    return [column.filter(pc.invert(blank)) for column in table.columns]


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, BLANK)
