"""From a file's bytes to text that splits cleanly. chardet and CleverCSV do the detecting."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet
import clevercsv

from .._dataset import quoted
from .._labels import key, tidy
from ._layout import Row, even_rows, is_blank, is_remark

MAX_BYTES = 2**31
SAMPLE_BYTES = 20_000

# What spreadsheets save. With a longer list, a lone "ã" or "ß" is taken for Thai or Chinese.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030 cp949"
)
_NO_DELIMITER = "\x1f"
_NUMBER = r"[-+−]?[\d.]*\d,\d+([eE][-+]?\d+)?%?"
_DECIMAL_COMMA = re.compile(rf"(?<= ){_NUMBER}(?!\S)|^{_NUMBER}(?= )", re.MULTILINE)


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
            raise ValueError(f"{open_quote(start)}, or shorten its very long cell") from None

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


def decode(path: Path, encoding: str | None, notes: list[str]) -> bytes:
    """The file as UTF-8, with one kind of line end."""
    with path.open("rb") as file:
        if path.stat().st_size > MAX_BYTES or len(data := file.read()) > MAX_BYTES:
            raise ValueError("a text file is limited to 2 GiB; store the data as HDF5")
    enough = SAMPLE_BYTES if data.isascii() else len(data)  # The first accent may come late.
    codec = (
        encoding
        or chardet.detect(
            data, max_bytes=enough, include_encodings=_ENCODINGS.split(), prefer_superset=False
        )["encoding"]
    )
    if codec is None:
        raise ValueError("this is neither text nor HDF5; unpack it, or save it as CSV")
    if encoding is None and not codec.lower().startswith(("utf", "ascii")):
        notes.append(f"read as {codec}; if letters look wrong, pass --encoding")
    if encoding or codec != "ascii":
        try:
            data = data.decode(codec).removeprefix("\ufeff").encode()
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{error}; save the file as UTF-8, or pass its --encoding") from None
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def split(data: bytes, delimiter: str | None, expected: Sequence[str]) -> Text:
    """Have CleverCSV find the separator and quoting, and take out the padding of aligned text."""
    if delimiter is not None and not (len(delimiter) == 1 and delimiter.isascii()):
        raise ValueError(f"the delimiter must be one character, not {quoted(delimiter)}")
    lines = _sample(data)
    if len(expected) == 2 and key(lines[0].strip('"')) == key(expected[0]):
        return Text(data, _NO_DELIMITER)  # The model's one feature, and nothing else.
    sample, candidates = "\n".join(lines), delimiter or ",;\t| "
    if not delimiter and "," not in _DECIMAL_COMMA.sub("", sample):
        candidates = candidates.removeprefix(",")  # In "1,5 0", the space parts the cells.
    dialect = clevercsv.Detector().detect(sample, list(candidates))
    if delimiter is None:
        if dialect is None:
            raise ValueError("cannot tell what separates the cells; pass it as --delimiter")
        delimiter = dialect.delimiter or _NO_DELIMITER
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    if delimiter in " \t":
        return _unalign(Text(data, delimiter, quote, escape))
    if (opening := quote.encode()) in data:  # A quote counts only at the very start of its cell.
        data = re.sub(b"(%b) +(?=%b)" % (re.escape(delimiter).encode(), opening), rb"\1", data)
    return Text(data, delimiter, quote, escape)


def _sample(data: bytes) -> list[str]:
    """The first whole lines, without the padding and remarks that would mislead CleverCSV."""
    lines = data[:SAMPLE_BYTES].decode(errors="ignore").replace("\0", "").split("\n")
    if len(data) > SAMPLE_BYTES and len(lines) > 2:
        lines.pop()
    bare = (re.sub(r" *([,;|\t]) *|( ) +", r"\1\2", line.strip(" ")) for line in lines)
    return [line for line in bare if line and not is_remark(line)][:100] or [""]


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

    def merit(way: Callable[[bytes], Text]) -> tuple[int, bool]:
        even = even_rows(way(top).top())
        doubt = 2 * (tabbed and way is any_gaps)  # A tab-separated header often has spaces.
        cells = (cell for row in even[1:] for cell in row.cells)
        return len(even) - doubt, not any(map(badly_cut.fullmatch, cells))

    top, tabbed = b"".join(islice(io.BytesIO(text.data), 200)), text.delimiter == "\t"
    badly_cut = re.compile("" if tabbed else r"[-+.\d]+( [-+.\d]+)+")  # Empty, or two numbers.
    return max([tabs] * tabbed + [wide_gaps, any_gaps], key=merit)(text.data)


def open_quote(line: int) -> str:
    return f"line {line} opens a quote that is never closed; close it or remove it"
