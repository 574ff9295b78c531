"""From a file's bytes to named columns of text, with the line of each row kept for messages."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .._dataset import listing, numbered, quoted
from .._labels import key, tidy
from ._layout import BLANK, Layout, Row, find_layout, is_blank, is_remark, ragged, usual_width

MAX_BYTES = 2**31
MAX_COLUMNS = 100_000

# What spreadsheets save. With a longer list, a lone "ã" or "ß" is taken for Thai or Chinese.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030 cp949"
)
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Text:
    """A file's content as UTF-8, and how it is split."""

    data: bytes
    delimiter: str
    quote: str = '"'
    escape: str | None = None

    def rows(self, start: int = 1) -> Iterator[Row]:
        """The non-blank rows from a line on, read slowly: for the top of a file, and messages."""
        lines: list[str] = []

        def source() -> Iterator[str]:
            for line in islice(io.BytesIO(self.data), start - 1, None):
                lines.append(line.decode())
                yield lines[-1]

        reader = csv.reader(
            source(), delimiter=self.delimiter, quotechar=self.quote, escapechar=self.escape
        )
        try:
            for cells in reader:
                if not is_blank(cells):
                    yield Row(start, list(map(tidy, cells)), "".join(lines).strip())
                start += len(lines)
                lines.clear()
        except csv.Error:
            raise ValueError(_open_quote(start)) from None

    def top(self) -> list[Row]:
        """Enough of the first rows to show the layout."""
        rows, size = [], 0
        for row in islice(self.rows(), 200):
            rows.append(row)
            size += len(row.text)
            if size > 100_000 and len(rows) >= 8:
                break
        if not rows:
            raise ValueError("the file is empty")
        return rows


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
    text = _split(_decode(path, encoding, notes), delimiter, expected)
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


def _decode(path: Path, encoding: str | None, notes: list[str]) -> bytes:
    """The file as UTF-8, with one kind of line end."""
    with path.open("rb") as file:
        if path.stat().st_size > MAX_BYTES or len(raw := file.read()) > MAX_BYTES:
            raise ValueError("a text file is limited to 2 GiB; store the data as HDF5")
    if encoding is None:
        encoding = chardet.detect(
            raw,
            max_bytes=len(raw) or 1,
            include_encodings=_ENCODINGS.split(),
            prefer_superset=False,
        )["encoding"]
        if encoding is None:
            raise ValueError("this is neither text nor HDF5; unpack it, or save it as CSV")
        if not encoding.lower().startswith(("utf", "ascii")):
            notes.append(f"read as {encoding}; if letters look wrong, pass --encoding")
    try:
        text = raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{error}; save the file as UTF-8, or pass its --encoding") from None
    data = text.removeprefix("\ufeff").encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _split(data: bytes, delimiter: str | None, expected: Sequence[str]) -> Text:
    """Have CleverCSV find the separator and quoting, and take out the padding of aligned text."""
    lines = data[:20_000].decode(errors="ignore").split("\n")
    lines = lines[:-1] if len(data) > 20_000 and len(lines) > 2 else lines
    lines = [re.sub(" +", " ", line).strip(" ") for line in lines if not is_remark(line)]
    lines = list(filter(None, lines))[:100] or [""]
    if len(expected) == 2 and key(lines[0].strip('"')) == key(expected[0]):
        return Text(data, _NO_DELIMITER)
    if delimiter is not None and not (len(delimiter) == 1 and delimiter.isascii()):
        raise ValueError(f"the delimiter must be one character, not {quoted(delimiter)}")
    dialect = clevercsv.Detector().detect("\n".join(lines), list(delimiter or ",;\t| "))
    if dialect is None and delimiter is None:
        raise ValueError("cannot tell what separates the cells; pass it as --delimiter")
    delimiter = delimiter or dialect.delimiter or _NO_DELIMITER
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    if delimiter in " \t":
        return _unalign(Text(data, delimiter, quote, escape))
    opening = f"{delimiter}{quote}".encode()
    if f" {quote}".encode() in data:  # A quote counts only at the very start of its cell.
        data = re.sub(re.escape(opening[:1]) + b" +" + opening[1:], lambda _: opening, data)
    return Text(data, delimiter, quote, escape)


def _unalign(text: Text) -> Text:
    """Columns lined up with tabs or spaces: use the kind of gap that gives the most even rows."""

    def wide_gaps(data: bytes) -> Text:  # Values may contain single spaces.
        lines = (re.sub(rb"[ \t]{2,}", b"\t", line.strip()) for line in data.split(b"\n"))
        return Text(b"\n".join(lines), "\t", text.quote, text.escape)

    def any_gaps(data: bytes) -> Text:
        lines = (b" ".join(line.split()) for line in data.split(b"\n"))
        return Text(b"\n".join(lines), " ", text.quote, text.escape)

    def tabs(data: bytes) -> Text:  # Two in a row enclose an empty cell.
        return Text(data, "\t", text.quote, text.escape)

    def evenness(split: Text) -> int:
        rows = split.top()
        width = usual_width(rows)
        return sum(len(row.cells) == width > 1 for row in rows)

    top = b"".join(islice(io.BytesIO(text.data), 200))
    ways = [tabs, wide_gaps] if text.delimiter == "\t" else [any_gaps, wide_gaps]
    return max(ways, key=lambda way: evenness(way(top)))(text.data)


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
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        for row in text.rows(layout.line):
            if len(row.cells) != width and not is_remark(row.text):
                raise ValueError(ragged(row.line, len(row.cells), width, row.text)) from None
        raise ValueError(f"cannot be read as a table: {quoted(str(error))}") from None
    if quotes % 2:  # An inch mark is harmless, but an open quote swallows the rows below it.
        for row in text.rows(layout.line):
            if "\n" in row.text and row.text.count(text.quote) % 2:
                raise ValueError(_open_quote(row.line))

    blank = _blank(table[0])
    for column in table.columns[1:]:
        if not pc.any(blank).as_py():
            return list(table.columns)
        blank = pc.and_(blank, _blank(column))
    return [column.filter(pc.invert(blank)) for column in table.columns]


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, BLANK)


def _open_quote(line: int) -> str:
    return f"line {line} opens a quote that is never closed; close it or remove it"
