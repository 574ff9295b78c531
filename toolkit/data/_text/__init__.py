"""Delimited text, from bytes to X and Y.

_dialect.py   the encoding, the separator and the quoting
_layout.py    where the table begins, and whether it has a header
_select.py    which columns are the target and the features
_table.py     those columns, parsed by Arrow into the Cells of `_cells.py`
_encode.py    the cells as features, with the help of `_numbers.py` and `_dates.py`
_matrix.py    the features as X
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

from .._columns import check_not_row_numbers, complete_rows
from .._dataset import Column, Dataset, Mask, Request, Schema
from .._labels import key
from .._messages import listing
from ._cells import Cells, matches
from ._dialect import NO_DELIMITER, Bytes, lines, read_as_utf8, split
from ._encode import Encoder
from ._layout import find_layout
from ._numbers import Marks, numbers, shown_mark
from ._select import Roles, choose
from ._table import Table

_TOTAL = rb'(?i)(^|[,;|\t"]|\d ) *((grand )?totals?|sum|summe|gesamt):? *($|[,;|\t"\d-])'


def load_text(path: Path, request: Request) -> Dataset:
    """The file's samples, encoded as `request.like` says or else as its cells suggest."""
    like, (data, guess) = request.like, read_as_utf8(path, request.encoding)
    notes = [f"read as {guess}; if letters look wrong, pass --encoding"] if guess else []
    table = _find_table(data, request, notes)
    roles = choose(table, request)
    usual = (like and like.decimal) or "." * (table.text.delimiter in (",", NO_DELIMITER))
    marks = Marks(request.decimal or "", shown_mark(table.top), usual)
    decimal = marks.given or marks.shown
    table.read(roles.features, roles.texts, decimal, request)
    _drop_totals(table, marks)
    for i in roles.kept if like else roles.kept + roles.target:
        _check_not_guessed(table.cells[i], guess)
    if roles.target:
        _drop_empty_rows(table, *roles.target)
    kept = {table.names[i]: table.cells[i].as_written() for i in roles.kept}
    complete = _drop_or_refuse_gaps(table, roles, request)

    encoder = Encoder(marks, request.date_format or "", notes)
    Y, classes, target = np.empty(0), tuple[str, ...](), ""
    for i in roles.target:
        (Y, classes), target = encoder.target(table, i, request), table.names[i]
    encoded = _encode(table, roles, encoder, request)
    learnt = Schema(tuple(encoded), target, classes, table.names, decimal, missing=request.missing)
    X = table.matrix.of(encoded, len(table.rows))
    return Dataset(X, Y, like or learnt, complete, kept, notes)


def _find_table(data: Bytes, request: Request, notes: list[str]) -> Table:
    like, delimiter = request.like, request.delimiter
    if like and like.picture:
        raise ValueError("the training data is pictures; give this data as HDF5 too")
    expected = [*(column.name for column in like.columns), like.target] if like else []
    if len(expected) == 2 and key(next(lines(data), "").strip('"\r\n')) == key(expected[0]):
        delimiter = NO_DELIMITER  # The model's one feature, and nothing else.
    expected += [*(request.features or ()), *filter(None, [request.target])]
    text = split(data, delimiter)
    layout = find_layout(text, request.header, expected, request.labelled)
    return Table(text, layout, notes, later=bool(like))


def _drop_totals(table: Table, marks: Marks) -> None:
    """Drop a last row that is called a total, and does hold the sum of some column."""
    if len(table.rows) > 2 and re.search(_TOTAL, table.last_line):
        for cells in table.cells.values():
            values = cells.values if cells.texts is None else numbers(cells, marks)[cells.values]
            if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                table.notes.append(f"skipped the row of totals on {cells.locate(-1)[0]}")
                table.keep_rows(table.rows < table.rows[-1])
                return


def _check_not_guessed(cells: Cells, guess: str) -> None:
    """A guessed code page may not reach cells that are saved or printed as results."""
    if guess:
        problem = f"may be garbled, since {guess} is only a guess; pass the file's --encoding"
        cells.refuse(matches(cells.texts, r"[^\x00-\x7f]")[cells.values], problem)


def _drop_empty_rows(table: Table, target: int) -> None:
    """A row with neither a label nor a feature tells a fit nothing."""
    if table.cells[target].gaps().any():
        blank = np.logical_and.reduce([cells.gaps() for cells in table.cells.values()])
        if count := int(blank.sum()):
            table.notes.append(f"skipped {count:,} row{'s' * (count > 1)} of empty cells")
            table.keep_rows(~blank)


def _drop_or_refuse_gaps(table: Table, roles: Roles, request: Request) -> Mask:
    """Which rows have every value that is needed. Only those are left in the table."""
    used = roles.target + roles.features
    gaps = {table.names[i]: table.cells[i].gaps(request.missing, roles.words[i]) for i in used}
    if request.drop_incomplete:
        table.keep_rows(complete := complete_rows(gaps.items(), request, table.notes))
        return complete
    if holed := [i for i in used if gaps[table.names[i]].any()]:
        cells, others = table.cells[holed[0]], listing([table.names[i] for i in holed[1:]])
        problem = "is a missing value; fill it in, or leave such rows out with --drop-incomplete"
        if not request.like and holed[0] in roles.features:
            problem += f", or name the column in --ignore{' or --categorical' * bool(cells.texts)}"
        elif not (request.like or request.target):
            problem += ", or name a --target other than this last column"
        cells.refuse(gaps[cells.name], problem + (others and f". Also missing in: {others}"))
    return np.ones(len(table.rows), bool)


def _encode(table: Table, roles: Roles, encoder: Encoder, request: Request) -> dict[Column, Any]:
    """Each column's values; or the first one's fault, and the names of others that have one."""
    encoded, faults = {}, {}
    for k, i in enumerate(roles.features):
        cells = table.cells[i]
        try:
            if request.like:
                values = encoder.known(cells, column := request.like.columns[k])
            elif roles.words[i] is None:
                column, values = encoder.categories(cells, verbatim=True)
            else:
                column, values = encoder.new(cells)
                if column.kind == "number" and request.features is None:
                    check_not_row_numbers(cells.name, values, table.notes)
            if request.missing and column.kind == "number" and cells.texts is not None:
                coded = np.isin(values, [key(code)[0] for code in request.missing])
                cells.refuse(coded, "equals a missing code; add it to --missing as it is written")
            encoded[column] = values
        except ValueError as error:
            faults[cells.name] = error
    if faults:
        first, *others = faults
        raise ValueError(f"{faults[first]}" + f". Also at fault: {listing(others)}" * bool(others))
    return encoded
