"""Where the table begins among a file's first rows, and which row names its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .._dataset import quoted
from .._labels import key

# A cell with nothing in it, or a piece of a typed table's rule. Python and Arrow read it alike.
BLANK = r"^[\s\x00\x1a\xa0]*(:?[-=][-=+ ]*[-=]:?)?\s*$"
MISSING = {"", "-", "--", ".", "?", "#n/a", "<na>", "n/a", "na", "nan", "nat", "null", r"\n"}

_NUMBER = re.compile(r"[-+−($€£¥₹ ]*[.,]?\d([\d\s.,:/'’+-]|[eET][-+]?\d)*[Z%)$€£¥₹]?")
_REMARK = re.compile(r"\s*(#+(\s|$)|```|~~~|[-=+|: ]{3,}$)")


@dataclass(frozen=True)
class Row:
    line: int  # Counted from 1.
    cells: list[str]
    text: str


@dataclass(frozen=True)
class Layout:
    names: list[str]  # One for each column, empty where it has none.
    line: int  # Where the data begins.
    skipped: list[Row]


def is_blank(cells: Sequence[str]) -> bool:
    return all(re.match(BLANK, cell) for cell in cells)


def is_remark(line: str) -> bool:
    """Whether a line is a comment, a rule or a code fence."""
    return bool(_REMARK.match(line))


def _usual_width(rows: Sequence[Row]) -> int:
    """The width of row that accounts for the most cells."""
    widths = Counter(len(row.cells) for row in reversed(rows) if not is_remark(row.text))
    return max(widths, key=lambda width: width * widths[width], default=len(rows[-1].cells))


def even_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows that line up as one table of at least two columns."""
    body, rows = _Body(rows, " "), [row for row in rows if not is_remark(row.text)]
    even = [row for row in rows if len(row.cells) == body.width > 1]
    short_header = [row for row in rows if even and row.line < even[0].line and body.names(row)]
    return short_header[-1:] + even


def find_layout(
    rows: Sequence[Row], delimiter: str, header: bool | None, expected: Sequence[str]
) -> Layout:
    """Sort the first non-blank rows into titles, a header, units and data.

    `header` overrules the evidence. `expected` holds names that the header is likely to have.
    """
    body, wanted = _Body(rows, delimiter), set(map(key, expected))

    def familiar(row: Row) -> int:
        return len(wanted & set(map(key, row.cells))) if wanted else 0

    def merit(i: int) -> tuple[int, ...]:
        row = rows[i]
        first, *others = body.names(row)
        cells = (first or "row", *others)  # Row numbers need no name. Units come in brackets.
        names = {name for name in cells if name not in MISSING and name[0] not in "([{"}
        nearest = i if body.numeric else -i  # Among words alone, a later row may well be data.
        return familiar(row), not is_remark(row.text), len(names), -body.recurring(row), nearest

    first = next((i for i, r in enumerate(rows) if body.is_full(r.cells) and body.is_data(r)), None)
    above = range(len(rows) if first is None else first)
    plain = [i for i in above if i == above[-1] or not is_remark(rows[i].text)]
    candidates = [i for i in plain if body.is_full(body.names(rows[i]))]
    if first is not None and not candidates:
        if plain and not is_remark((last := rows[plain[-1]]).text):
            insisted = header and body.is_sample(rows[first])
            recognised = header is None and familiar(last) > 1
            if insisted or recognised:
                raise ValueError(
                    f"the header on line {last.line}, {quoted(last.text)}, does not fit the "
                    f"table's {body.width} columns; give each one name, and quote a name that "
                    "has a space"
                )
        all_familiar = familiar(rows[first]) >= max(len(wanted) - 1, 2)
        candidates = [first] if header or all_familiar else []

    if candidates and header is not False:
        top = max(candidates, key=merit)
        if not (header or body.numeric or familiar(rows[top])) and body.recurring(rows[top]):
            raise ValueError(
                f"line {rows[top].line}, {quoted(rows[top].text)}, could be a header or a sample; "
                "pass --header or --no-header"
            )
        start = top + 1
        while start < len(rows) and body.is_units(rows[start]):
            start += 1
        if start == len(rows):
            raise ValueError("there is a header but no rows of data")
        return Layout(
            body.names(rows[top]), rows[start].line, [*rows[:top], *rows[top + 1 : start]]
        )

    start = min([*candidates, *(i for i, r in enumerate(rows) if body.is_data(r))], default=0)
    if start and header is None:
        _check_is_title(rows[start - 1], rows[start], delimiter, body)
    return Layout([""] * body.width, rows[start].line, list(rows[:start]))


def _check_is_title(row: Row, below: Row, delimiter: str, body: "_Body") -> None:
    """A row of the wrong width just above headerless data may be a header or a sample."""
    cells = list(filter(None, row.cells))
    prose = (len(cells) == 1 or delimiter == " ") and not _mostly_numbers(cells)
    prose &= not body.is_sample(row)
    if not (prose or is_remark(row.text) or row.line + 1 < below.line):
        raise ValueError(
            f"{ragged(row.line, len(row.cells), len(below.cells), row.text)}; "
            "if that line is a title and there is no header, pass --no-header"
        )


def ragged(line: int, found: int, width: int, text: str) -> str:
    """What to say of a row that has the wrong number of cells."""
    return (
        f"line {line} has {found} cell{'s' * (found != 1)} where the table has {width}: "
        f"{quoted(text)}; complete or delete it, and quote any value that contains the separator"
    )


def _mostly_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if cell.casefold() not in MISSING]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in present) > len(present)


class _Body:
    """What the rows of data look like, so that other rows can be told from them."""

    def __init__(self, rows: Sequence[Row], delimiter: str) -> None:
        self.width = _usual_width(rows)
        rows = [row for row in rows if len(row.cells) == self.width]
        rows = [row for row in rows if not is_remark(row.text)] or rows
        columns = list(zip(*(row.cells for row in rows), strict=True))
        lower = [column[len(rows) // 2 :][-20:] for column in columns]  # Clear of the header.
        self.counts = [Counter(column) for column in columns]
        self.used = [j for j, column in enumerate(lower) if any(column)] or [0]
        self.numeric = {j for j in self.used if _mostly_numbers(lower[j])}
        # R and pandas begin each row with its name, and may leave that column out of the header.
        first = columns[0]
        counted = all(first[i] == str(i + (first[0] == "1")) for i in range(len(first)))
        labels = counted or 0 not in self.numeric
        from_r = rows[-1].text[0] == '"' and (labels or all(map(str.isdigit, first)))
        self.row_names = len(set(first)) == len(first) and (from_r or (labels and delimiter != ","))

    def fitted(self, cells: list[str]) -> list[str]:
        """One cell a column, if only empty ones at the end are missing or extra; else none."""
        fits = len(cells) > self.used[-1] and not any(cells[self.width :])
        return [*cells, *[""] * self.width][: self.width] if fits else []

    def names(self, row: Row) -> list[str]:
        """The row as a header, one name a column; none if it cannot be made to fit."""
        first, *others = cells = row.cells
        if is_remark(row.text):  # As NumPy's savetxt writes it, unless # heads the row numbers.
            name = first.lstrip("# ")
            numbers_rows = self.row_names and len(cells) == self.width
            return self.fitted([name, *others] if name or numbers_rows else others)
        shifted = self.fitted(["", *cells]) if self.row_names and first else []
        return shifted if shifted and shifted[self.used[-1]] else self.fitted(cells)

    def is_full(self, cells: list[str]) -> bool:
        cells = self.fitted(cells)
        return bool(cells) and 2 * sum(bool(cells[j]) or j == 0 for j in self.used) > len(self.used)

    def recurring(self, row: Row) -> int:
        """How many of the row's values other rows have too."""
        pairs = zip(self.counts, row.cells, strict=False)
        return sum(bool(cell) and counts[cell] > 1 for counts, cell in pairs)

    def _in_numeric_columns(self, row: Row) -> tuple[list[str], int, int]:
        """The row's numbers there, and how many marks of a missing value and other words."""
        cells = [row.cells[j] for j in sorted(self.numeric) if row.cells[j]]
        numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
        missing = sum(cell.casefold() in MISSING for cell in cells)
        return numbers, missing, len(cells) - len(numbers) - missing

    def is_data(self, row: Row) -> bool:
        if not self.fitted(row.cells) or is_remark(row.text):
            return False
        numbers, missing, words = self._in_numeric_columns(row)
        if not numbers and not missing:
            return not words and 2 * self.recurring(row) > sum(map(bool, row.cells))
        last = self.used[-1]
        counting = self.width > 2 and numbers == [str(i) for i in range(max(len(numbers), 2))]
        if counting and self.counts[last][row.cells[last]] <= 1:
            return False  # pandas names columns 0, 1, 2.
        if numbers and self.recurring(row):
            return True
        if words and all(map(str.isdigit, numbers)) and numbers == sorted(set(numbers), key=key):
            return False  # Years or wavelengths can be names too.
        return len(numbers) + missing > words

    def is_sample(self, row: Row) -> bool:
        """Whether a row of any width has a number, and no word that the other rows lack."""
        words = [cell for cell in row.cells if cell and not _NUMBER.fullmatch(cell)]
        known = all(any(counts[word] > 1 for counts in self.counts) for word in words)
        return known and len(words) < sum(map(bool, row.cells))

    def is_units(self, row: Row) -> bool:
        """Whether a row below the header has words, and no number, where the numbers belong."""
        if len(row.cells) != self.width or self.recurring(row):
            return False
        numbers, _, words = self._in_numeric_columns(row)
        gaps = {"", "-"} & set(row.cells)
        return not numbers and words > (0 if gaps else 1)
