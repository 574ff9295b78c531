"""What kind of column each one is, and its cells as numbers."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import _labels
from .._dataset import Array, Column, Request, listing, quoted
from ._cells import Cells, is_missing, to_numpy
from ._dates import dates
from ._numbers import DecimalMark, numbers, plain_numbers, unit_sign

MAX_CATEGORIES = 1_000

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|uid)|id[ _.-].*|index|idx|row ?_?(names?|num(ber)?|no)?|n[or]\.?|#)"
    r"|.*[a-z]I[Dd]"
)
_MEASURE = r"^[^\pL\pN]*\pN[\pN.,:/ ]*[\pL°/²³ ]*$"  # Such as 12.5 kg or 10:30.


class Feature(NamedTuple):
    column: Column
    values: NDArray[Any] | list[Array]  # Each row's number, perhaps in chunks, or category's place.
    note: str = ""

    def fill(self, rows: Array) -> None:
        """Write this column's rows of X."""
        if isinstance(self.values, list):
            np.concatenate(self.values, out=rows[0])
        elif self.column.kind == "category":
            np.equal(self.values, np.c_[1 : len(rows) + 1], out=rows)
        else:
            rows[0] = self.values


def encode_feature(cells: Cells, mark: DecimalMark) -> Feature:
    """A column as the training file had it, or else as its cells suggest."""
    if cells.known:
        return Feature(cells.known, _as_known(cells, cells.known, mark))
    if cells.verbatim:
        return _categories(cells)
    if (plain := plain_numbers(cells, mark)) is not None:
        return Feature(Column(cells.name), plain, _check_not_row_numbers(cells, plain))

    unit = unit_sign(cells)
    values = numbers(cells, mark, unit)
    good = np.isfinite(values)
    if 2 * cells.counts[good].sum() >= cells.table.m or good.sum() > max((~good).sum(), 1):
        return Feature(Column(cells.name, form=unit), _complete(cells, values, "a number", unit))
    if found := dates(cells):
        column = Column(cells.name, "date", form=found[1])
        note = f"read {quoted(cells.name)} as days since 1970-01-01"
        return Feature(column, _complete(cells, found[0], "a date"), note)
    return _categories(cells)


def encode_target(
    cells: Cells, mark: DecimalMark, request: Request
) -> tuple[Array, tuple[str, ...]]:
    """Y and the labels of its two classes, or real targets and no labels."""
    like = request.like
    if not like.classes if like else request.target_kind == "number":
        values = numbers(cells, mark)
        if like or np.isfinite(values).any():
            return _complete(cells, values, "a number"), ()
    _check_present(cells)
    texts = cells.distinct[:1000].to_pylist()  # Any more are plainly not two labels.

    def line(label: str) -> int:
        return cells.table.lines[cells.row(_labels.positions(texts, [label]).index(0))]

    counts = dict(zip(texts, cells.counts.tolist(), strict=False))
    try:
        classes = like.classes if like else _labels.two_classes(counts, cells.name, line)
    except ValueError as error:
        raise ValueError(f"{error}{_other_targets(cells)}") from None
    codes = np.full(len(cells.distinct), -1.0)
    codes[: len(texts)] = _labels.positions(texts, classes)
    if (unknown := codes < 0).any():
        raise cells.error(unknown, _labels.unknown_label(cells.first(unknown), classes))
    return codes[cells.codes], classes


def _other_targets(cells: Cells) -> str:
    """How to end a complaint about the number of classes, where the table suggests a way out."""
    table = cells.table
    if not table.has_header and len(cells.distinct) == 3 and cells.counts[0] == 1:
        return f"; if line {table.layout.line} names the columns, pass --header"
    others = {n: c for n, c in zip(table.names, table.columns, strict=True) if n != cells.name}
    binary = [n for n, c in others.items() if len(c[:100].unique()) <= 2 == len(c.unique())]
    return f" (two values: {listing(binary, 5)})" if binary else ""


def _as_known(cells: Cells, known: Column, mark: DecimalMark) -> NDArray[Any] | list[Array]:
    if known.kind == "number":
        plain = None if known.form == "%" else plain_numbers(cells, mark)
        if plain is not None:
            return plain
        unit = known.form or unit_sign(cells).strip("%")
        return _complete(cells, numbers(cells, mark, unit), "a number", unit, trained=True)
    if known.kind == "date":
        found = dates(cells, known.form)
        days = found[0] if found else np.full(len(cells.distinct), np.nan)
        return _complete(cells, days, "a date", trained=True)
    codes = np.array(_labels.positions(cells.texts, known.categories))
    if (unseen := codes < 0).any():
        raise cells.error(
            unseen,
            f"the category {quoted(cells.first(unseen))} was not in the training data, which had "
            f"{listing(known.categories)}; correct it, or train on data that includes it",
        )
    return codes[cells.codes]


def _complete(
    cells: Cells, values: Array, kind: str, unit: str = "", *, trained: bool = False
) -> Array:
    """Each row's value, provided that every distinct cell has one."""
    if (stray := np.isnan(values)).any():
        others = "the training data's" if trained else "the column's others"
        remedy = "" if trained else ", or name the column in --categorical or --ignore"
        raise cells.error(
            stray,
            f"{quoted(cells.first(stray))} is not {kind}{f' in {unit}' if unit else ''} "
            f"like {others}; correct it{remedy}",
        )
    return values[cells.codes]


def _check_present(cells: Cells) -> None:
    short = pc.match_substring_regex(cells.distinct, r"^[\pZ\s\x00]*.{0,4}[\pZ\s\x00]*$")
    texts = cells.distinct.filter(short).to_pylist()
    missing = np.zeros(len(cells.distinct), dtype=bool)
    if cells.verbatim:
        missing[to_numpy(short)] = [not _labels.tidy(text) for text in texts]
    else:
        signs = {"+", "-"} if "+" in map(str.strip, texts) else set()
        missing[to_numpy(short)] = [is_missing(t) and t.strip() not in signs for t in texts]
    if missing.all():
        raise ValueError(f"column {quoted(cells.name)} has no values; {_leave_out(cells)}")
    if missing.any():
        raise cells.error(missing, "")


def _categories(cells: Cells) -> Feature:
    name, m, count = quoted(cells.name), cells.table.m, len(cells.distinct)
    _check_present(cells)
    groups = []
    if count <= 20 * MAX_CATEGORIES:
        groups = _labels.spellings(dict(zip(cells.texts, cells.counts.tolist(), strict=True)))
        if cells.verbatim:
            categories = [text for group in groups for text in sorted(group)]
        else:
            categories = list(map(_labels.usual, groups))
        count = len(categories)
    such_as = (
        f"{count:,} different values in {m:,} rows, such as {quoted(cells.distinct[0].as_py())}"
    )
    if not cells.verbatim:
        if count > 7 and to_numpy(pc.match_substring_regex(cells.distinct, _MEASURE)).mean() > 0.9:
            raise ValueError(
                f"column {name} has {such_as}, which are neither plain numbers nor dates; "
                "take out any units, or name the column in --categorical or --ignore"
            )
        if count == m > 3 or count > max(20, m / 2):
            raise ValueError(
                f"column {name} looks like an identifier: it has {such_as}; {_leave_out(cells)}"
            )
    if count > MAX_CATEGORIES:
        raise ValueError(
            f"column {name} has {such_as}, and the limit is {MAX_CATEGORIES:,} categories; "
            f"group them, or {_leave_out(cells)}"
        )
    note = ""
    if count == 1:
        note = f"column {name} is constant, so it gives no feature"
    elif not cells.verbatim and (merged := [sorted(group) for group in groups if len(group) > 1]):
        note = f"took {listing(merged[0])} in {name} for one category; --categorical parts them"
    codes = np.array(_labels.positions(cells.texts, categories))
    return Feature(Column(cells.name, "category", tuple(categories)), codes[cells.codes], note)


def _check_not_row_numbers(cells: Cells, chunks: list[Array]) -> str:
    """Refuse whole numbers that are named and behave as identifiers; remark on other counters."""
    suspect = _IDENTIFIER.fullmatch(cells.name)
    if (
        cells.named
        or cells.table.m < 4
        or not (suspect or chunks[0][:2].tolist() in ([0, 1], [1, 2]))
    ):
        return ""
    values = np.concatenate(chunks)
    if suspect and (values % 1 == 0).all():
        if len(np.unique(values)) == len(values):
            raise ValueError(
                f"column {quoted(cells.name)} looks like an identifier: each row has its own "
                f"number; {_leave_out(cells)}, or name it in --features to use it"
            )
    elif values[0] in (0, 1) and len(values) > 20 and (np.diff(values) == 1).all():
        return f"column {quoted(cells.name)} counts the rows; if it is no feature, --ignore it"
    return ""


def _leave_out(cells: Cells) -> str:
    return f"leave it out with --ignore {quoted(cells.name)}"
