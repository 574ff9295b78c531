"""From a file's bytes to text that splits cleanly into cells."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, tee
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

Bytes = bytes | mmap

MAX_BYTES = 2**31
NO_DELIMITER = "\x1f"
_ANY_GAP, _WIDE_GAP = " ", "  "  # Between aligned columns. With the second, a cell may have spaces.

# What spreadsheets save. With a longer list, a lone "ã" or "ß" is taken for Thai or Chinese.
_ENCODINGS = "utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp932 gb18030 cp949"
_NUMBER = r"[-+−]?[\d.]*\d,\d+([eE][-+]?\d+)?%?"
_DECIMAL_COMMA = rf"(?m)(?<=[ \t;|]){_NUMBER}(?![^\s;|])|^{_NUMBER}(?=[ \t;|])"
_SINGLE_QUOTED = r"(?m)(^|[,;|\s])'[^'\n]*'([,;|\s]|$)"

is_remark = re.compile(r"\s*(#+(\s|$)|```|~~~|(?=\||.*(---|===))[-=+|:\s]+$)").match


class Row(NamedTuple):
    line: int  # Counted from 1.
    cells: list[str]
    text: str


class Text(NamedTuple):
    """A file's content as UTF-8, and how it is split."""

    data: Bytes
    delimiter: str
    quote: str

    def rows(self, start: int = 1) -> Iterator[Row]:
        """Every row from a line on, read slowly: for the top of a file, and for messages."""
        source, copy = tee(islice(lines(self.data), start - 1, None))
        reader, done = csv.reader(source, delimiter=self.delimiter, quotechar=self.quote), 0
        try:
            for cells in reader:
                text = "".join(islice(copy, reader.line_num - done))
                yield Row(start + done, list(map(str.strip, cells)), text.strip())
                done = reader.line_num
        except csv.Error:
            raise ValueError(f"line {start + done} opens a quote that is never closed") from None


def lines(data: Bytes) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8", newline="")


def usual_width(widths: Iterable[int]) -> int:
    """The width of row that accounts for the most cells."""
    counts = Counter(reversed(list(widths)))
    return max(counts, key=lambda width: width * counts[width], default=1)


def read_as_utf8(path: Path, encoding: str | None) -> tuple[Bytes, str]:
    """A file's text, and the name of its code page if that is a guess."""
    with path.open("rb") as file:  # Mapping a file saves a copy, but a pipe cannot be mapped.
        data = mmap(file.fileno(), 0, access=ACCESS_READ) if path.stat().st_size else file.read()
    if len(data) > MAX_BYTES:
        raise ValueError("a text file is limited to 2 GiB; store the data as HDF5")
    try:
        codec = encoding or _encoding(data)
        data = str(data, codec).encode() if codec else data
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{error}; save it as CSV in UTF-8, or pass its --encoding") from None
    return data[3:] if data[:3] == BOM_UTF8 else data, "" if encoding or "utf" in codec else codec


def _encoding(data: Bytes) -> str:
    """Nothing for UTF-8, which needs no decoding; else what charset-normalizer finds."""
    is_ascii = np.frombuffer(data, np.uint8).max(initial=0) < 128
    with suppress(UnicodeError):
        if b"\0" not in data[:8] and (is_ascii or str(data, "utf-8")):
            return ""
    from charset_normalizer import from_bytes

    if not (found := from_bytes(data[:], cp_isolation=_ENCODINGS.split(), threshold=0.5)):
        raise UnicodeError("this is neither text nor HDF5")
    # A few accents read equally well in several code pages, and the Western one is the commonest.
    return min(found, key=lambda match: (match.chaos, match.encoding != "cp1252")).encoding


def split(data: Bytes, delimiter: str | None) -> Text:
    """Use the separator that gives the most rows of one width, and take out any padding."""
    filled = (line for line in lines(data) if line.strip() and not is_remark(line))
    top = "".join(islice(filled, rows_to_sample(data)))
    quote = "'" if "'" in top and '"' not in top and re.search(_SINGLE_QUOTED, top) else '"'

    def even_rows(separator: str) -> int:
        sample, sign, _ = _unpadded(top.encode(), separator, quote)
        unquoted = re.sub(f"{quote}[^{quote}\n]*{quote}", "", str(sample, "utf-8"))
        widths = [line.count(sign) + 1 for line in unquoted.splitlines()]
        return widths.count(width) if (width := usual_width(widths)) > 1 else 0

    # On a tie the earlier sign wins, since commas and spaces are also found within cells.
    signs = list(delimiter or (sign for sign in "\t;|," if sign in top))
    body = top if signs == [","] else top[top.find("\n", len(top) // 3) :]  # Clear of any title.
    if not delimiter and _commas_are_decimal(body):
        signs.remove(",")  # In "1,5 0", the space parts the cells.
    even = {sign: even_rows(sign) for sign in signs + [_WIDE_GAP] * bool({*signs} & {" ", "\t"})}
    if not delimiter and 2 * max([0, *even.values()]) <= top.count("\n"):
        even |= {gap: even_rows(gap) for gap in (_ANY_GAP, _WIDE_GAP)}
    best = max(even, key=even.__getitem__)
    best = best if delimiter or even[best] else NO_DELIMITER
    start = _unpadded(first := data[: 2**17].rstrip(), best, quote)
    if start.data is first or start.data[:].splitlines() == first.splitlines():
        return start._replace(data=data)  # Rewriting a long file would take longer than reading it.
    return _unpadded(data[:], best, quote)


def _commas_are_decimal(text: str) -> bool:
    plausible = "," in text and not re.search(r",(\D|[\d.]*,)", text)  # This is much quicker.
    return plausible and "," not in re.sub(_DECIMAL_COMMA, "", text)


def rows_to_sample(data: Bytes) -> int:
    """How many of the first rows show the layout: a hundred, or fewer if they are long."""
    return min(max(len(data[:20_000].splitlines()), 10), 100)


def _unpadded(data: bytes, separator: str, quote: str) -> Text:
    """The text with one delimiter for each gap, and each quote at the very start of its cell."""
    if separator == _ANY_GAP:
        return Text(b"\n".join(b" ".join(line.split()) for line in data.splitlines()), " ", quote)
    if separator == _WIDE_GAP:
        tabbed = (re.sub(rb"[ \t]{2,}", b"\t", line.strip()) for line in data.splitlines())
        return Text(b"\n".join(tabbed), "\t", quote)
    if quote.encode() in data and f" {quote}".encode() in data:  # One byte is quicker to find.
        data = re.sub(f"({re.escape(separator)}) +(?={quote})".encode(), rb"\1", data)
    return Text(data, separator, quote)
