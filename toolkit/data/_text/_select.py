"""Which of a table's columns are the features and the target."""

import re
from collections.abc import Sequence

import numpy as np

from .._dataset import Request, Schema, listing, numbered, quoted
from .._labels import key, positions, tidy
from ._cells import Cells, is_missing
from ._numbers import DecimalMark, numbers
from ._table import Table


class _Names:
    """Finds columns by name: as written, or else regardless of case."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._places: dict[object, list[int]] = {}
        for i, name in enumerate(names):
            self._places.setdefault(name, []).append(i)
            self._places.setdefault(key(name), []).append(i)

    def all(self, name: str) -> list[int]:
        return self._places.get(tidy(name)) or self._places.get(key(name), [])

    def one(self, name: str) -> int:
        first, *others = self.asked(name)
        if others:
            raise ValueError(
                f"columns {first + 1} and {others[0] + 1} are both named {quoted(name)}; rename one"
            )
        return first

    def asked(self, name: str) -> list[int]:
        """The columns that the user means by a name, or by a number counted from 1."""
        if found := self.all(name):
            return found
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return [int(name) - 1]
        raise ValueError(f"there is no column {quoted(name)}; there are {listing(self.names, 20)}")


def select(table: Table, request: Request) -> tuple[list[Cells], Cells | None]:
    """The columns of a training file, as the user asked or by default."""
    names = _Names(table.names)
    ignored = {i for name in request.ignore for i in names.asked(name)}
    verbatim = {names.one(name) for name in request.categorical}
    free = [i for i in range(len(table.names)) if i not in ignored]
    target = None
    if free and request.target_kind != "none":
        target = free[-1] if request.target is None else names.one(request.target)
    named = request.features is not None
    chosen = [i for i in free if i != target]
    if request.features is not None:
        chosen = [i for i in dict.fromkeys(map(names.one, request.features)) if i not in ignored]
        if target in chosen:
            raise ValueError(
                f"{quoted(table.names[target])} is the target, so it cannot be a feature; "
                "take it out of --features, or name another target with --target"
            )
    if named and not chosen:
        raise ValueError("--features must name at least one column that is not ignored")
    if not chosen:
        raise ValueError(
            f"a target and at least one feature are needed, but the columns are only "
            f"{listing([table.names[i] for i in free]) or 'those ignored'}; "
            "if the cells were not split, pass their --delimiter"
        )
    for i in chosen if target is None else [*chosen, target]:
        names.one(table.names[i])
    features = [Cells(table, i, None, named, i in verbatim, optional=True) for i in chosen]
    return features, None if target is None else Cells(table, target, verbatim=target in verbatim)


def match(table: Table, like: Schema, request: Request) -> tuple[list[Cells], Cells | None]:
    """The columns of a later file that answer to the training file's."""
    wanted = [column.name for column in like.columns]
    names = _Names(table.names)
    nameless = like.order == numbered(len(like.order)) and (like.order or wanted[0] == "x1")
    if not table.has_header or (nameless and not any(map(names.all, wanted))):
        table.names = _by_position(table, like, wanted, labelled=request.target_kind != "none")
        names = _Names(table.names)
    if request.target_kind != "none":
        wanted.append(request.target or like.target)
    if absent := [name for name in wanted if not names.all(name)]:
        raise ValueError(
            f"missing column{'s' * (len(absent) > 1)} {listing(absent)}, which the training data "
            f"had; this file has {listing(table.names, 20)}"
        )
    places = [names.one(name) for name in wanted]
    if len(set(places)) < len(places):
        raise ValueError("names that differ only in case must be written as in the training data")
    features = [Cells(table, i, known) for i, known in zip(places, like.columns, strict=False)]
    if request.target_kind == "none":
        return features, None
    return features, Cells(table, places[-1], verbatim=True)


def _by_position(
    table: Table, like: Schema, features: list[str], *, labelled: bool
) -> tuple[str, ...]:
    """Names for columns that have none: the training file's, or those that it used."""
    used = {*features, like.target}
    whole = like.order or (*features, like.target)
    orders = [whole, tuple(name for name in whole if name in used)]
    if not labelled:
        orders += [tuple(name for name in order if name != like.target) for order in orders]
    fitting = {order for order in orders if len(order) == len(table.names)}
    if not labelled:  # A target column that is not needed still shows whether the order is right.
        fitting = {order for order in fitting if _has_labels_in_place(table, order, like)}
    if len(fitting) != 1:
        lack = "the training data had no" if table.has_header else "there is no"
        remedy = "name them" if table.has_header else "add one that names"
        raise ValueError(
            f"{lack} header to say which of the {len(table.names)} columns is which; "
            f"{remedy} {listing(features)}"
        )
    order = fitting.pop()
    if table.has_header:
        table.notes.append(
            f"the training data had no header, so {listing(table.names)} "
            f"are taken in that order as {listing(order)}"
        )
    elif like.order != numbered(len(like.order)):
        table.notes.append(f"there is no header, so the columns are taken as {listing(order)}")
    return order


def _has_labels_in_place(table: Table, order: Sequence[str], like: Schema) -> bool:
    if like.target not in order:
        return True
    texts = table.columns[order.index(like.target)][:1000].unique().to_pylist()
    return -1 not in positions([text for text in texts if not is_missing(text)], like.classes)


def drop_totals(table: Table, mark: DecimalMark) -> None:
    """Drop a last row that is called a total, and does hold the sum of some column."""
    last = [column[-1].as_py() for column in table.columns]
    if not any(re.fullmatch(r"(grand )?totals?:?|sum|summe|gesamt", c.strip(), re.I) for c in last):
        return
    for i in range(len(last)):
        cells = Cells(table, i)
        values = numbers(cells, mark)[cells.codes]
        if table.m > 2 and values[-1] and np.isclose(values[:-1].sum(), values[-1], rtol=1e-3):
            table.notes.append(f"skipped the row of totals on line {table.lines[table.m - 1]}")
            table.columns = [column[:-1] for column in table.columns]
            return
