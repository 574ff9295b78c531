"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3, (3), 3-, $3 and 3%."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._dataset import Array, quoted
from ._cells import Cells, to_numpy
from ._table import Table


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9]\d?\d?([{thousands} '’]\d\d\d)+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d\d\d"
    )
    return rf"^[-+]?(({grouped}|\d+)([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_CLEARLY = {mark: re.compile(rf"(?!-?[1-9]\d?\d?[.,]\d{{3}}$)-?\d+[{mark}]\d+") for mark in ".,"}
_EITHER_WAY = r"^[-+]?[1-9]\d?\d?[.,]\d\d\d$"


def _shown_marks(texts: pa.Array) -> dict[str, int]:
    """For each decimal mark, how many of the numbers can be read only with that one."""
    point, comma = (to_numpy(pc.match_substring_regex(texts, _PATTERNS[mark])) for mark in ".,")
    counts = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    return {mark: count for mark, count in counts.items() if count}


def _bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """The cells' bytes, end to end. NumPy scans them many times faster than a pattern does."""
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)


def _is_mark(characters: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return np.asarray((characters == ord(".")) | (characters == ord(",")))


def _swap_marks(texts: pa.Array) -> pa.Array:
    """Each comma as a point, and each point as a comma."""
    characters = _bytes(texts)
    swapped = characters ^ _is_mark(characters) * np.uint8(ord(".") ^ ord(","))
    offsets = texts.buffers()[1]
    return pa.StringArray.from_buffers(
        len(texts), offsets, pa.py_buffer(swapped), offset=texts.offset
    )


class DecimalMark:
    """Decides what 1.234 or 1,234 means in a table, or refuses to."""

    def __init__(self, table: Table, given: str | None, trained: str) -> None:
        if given not in (None, ".", ","):
            raise ValueError("the decimal mark must be '.' or ','")
        self._table, self._given, self._seen = table, given, set(given or "")
        # A semicolon between cells suggests a decimal comma, so there nothing is assumed.
        self._usual = {",": ".", ";": trained}.get(table.text.delimiter, trained or ".")

    @property
    def seen(self) -> str:
        """The mark that the table's numbers have used so far, if just one."""
        return min(self._seen) if len(self._seen) == 1 else ""

    @cached_property
    def _elsewhere(self) -> set[str]:
        columns = (pc.utf8_trim_whitespace(column) for column in self._table.columns)
        return {mark for column in columns for mark in _shown_marks(column)}

    def of(self, texts: pa.Array, cells: Cells) -> str:
        """The mark in a column: by its own numbers, else the other columns', else custom."""
        if self._given:
            return self._given
        if not any(_is_mark(_bytes(chunk)).any() for chunk in getattr(texts, "chunks", [texts])):
            return "."
        for mark in ".,":  # The first few cells settle most columns, at no cost.
            if all(_CLEARLY[mark].fullmatch(text) for text in texts[:3].to_pylist()):
                self._seen.add(mark)
                return mark
        if shown := _shown_marks(texts[:1000]) or _shown_marks(texts):
            mark = max(shown, key=shown.__getitem__)
            self._seen.add(mark)
            return mark
        doubtful = texts.filter(pc.match_substring_regex(texts, _EITHER_WAY))
        if not len(doubtful):
            return "."
        example = doubtful[0].as_py()
        if len(self._elsewhere) == 1:
            return min(self._elsewhere)
        if example[-4] == self._usual and "," not in self._elsewhere:
            return self._usual
        raise _doubt(cells, example)

    def check_grouping(self, texts: pa.Array, decimal: str, cells: Cells) -> None:
        """Among fractions such as 2.5, a 3,125 may be a slip, unless a 1,234.5 shows the habit."""

        def matching(pattern: str) -> pa.Array:
            return texts.filter(pc.match_substring_regex(texts, pattern))

        other = "," if decimal == "." else "."
        doubtful = matching(rf"^[-+]?[1-9]\d?\d?[{other}]\d\d\d$")
        if self._given or not len(doubtful) or len(matching(rf"[{other}]\d+[.,]")):
            return
        if len(matching(rf"\d[{decimal}]\d")):
            raise _doubt(cells, doubtful[0].as_py())


def _doubt(cells: Cells, example: str) -> ValueError:
    return ValueError(
        f"column {quoted(cells.name)} has numbers such as {example}, which could be "
        f"{example[:-4]}{example[-3:]} or a fraction; correct them, or pass the decimal mark as "
        "--decimal . or --decimal ,"
    )


def plain_numbers(cells: Cells, mark: DecimalMark) -> list[Array] | None:
    """The fast way, for a column of bare numbers with either decimal mark; else None.

    The values stay in Arrow's chunks, so that they are copied only once, into X.
    """
    texts = cells.all
    start = _bytes(texts.chunk(0))[:1000].tobytes()
    if re.search(rb"[^-+\d.,eE ]", start):
        return None
    if b" " in start:
        texts = pc.ascii_trim_whitespace(texts)
    commas = mark.of(texts, cells) == ","
    try:
        floats = [(_swap_marks(c) if commas else c).cast(pa.float64()) for c in texts.chunks]
    except pa.ArrowInvalid:
        return None
    values = [to_numpy(chunk) for chunk in floats if len(chunk)]
    return values if all(np.isfinite(chunk).all() for chunk in values) else None


def unit_sign(cells: Cells) -> str:
    """The percent or currency sign in a column's first cells, if any."""
    found = re.search("[%$€£¥₹]", "".join(cells.distinct[:20].to_pylist()))
    return found[0] if found else ""


def numbers(cells: Cells, mark: DecimalMark, unit: str = "") -> Array:
    """The value of each distinct cell, or NaN. A currency sign may be left off, but not a %."""
    texts = cells.distinct
    if pc.any(wide := pc.match_substring_regex(texts, "[０-９]")).as_py():
        texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
    for pattern, replacement in [
        *([(f"[{unit}]", "")] if unit else []),
        (r"[\pZ\s\x00]+", " "),
        (r"^ | $", ""),
        (r"^[−–] ?|^- ", "-"),
        (r"^\( ?(.*?) ?\)$|^(.+)-$", r"-\1\2"),
    ]:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    decimal = mark.of(texts, cells)
    mark.check_grouping(texts, decimal, cells)
    valid = pc.match_substring_regex(texts, _PATTERNS[decimal])
    if unit == "%":
        valid = pc.and_(valid, pc.match_substring(cells.distinct, "%"))
    digits = pc.replace_substring_regex(texts.filter(valid), rf"[^-+\deE{decimal}]", "")
    values = np.full(len(texts), np.nan)
    if len(digits):
        values[to_numpy(valid)] = to_numpy(
            pc.replace_substring(digits, ",", ".").cast(pa.float64())
        )
    return np.where(np.isfinite(values), values, np.nan)
