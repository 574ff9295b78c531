"""The ways in which a function might be called, likeliest first."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from numbers import Integral, Real

from ._layouts import Layout
from ._names import PATH, Role, roles_of, suggests
from ._subjects import Slot, Subject
from ._tracing import UNSET

Roles = tuple[Role, ...]  # One for each slot.

BEAM = 600
UNNAMED, MISNAMED = 1.0, 3.0
# The extra price of a role for a slot whose name does not suggest it. Other roles need the name.
RARITY = {
    **dict.fromkeys([Role.X, Role.Y, Role.W, Role.B], 0.0),
    **{Role.L2: 0.1, Role.PROBABILITY: 0.2, Role.RATE: 0.3, Role.LOGIT: 0.4, Role.SAMPLES: 0.5},
    **{Role.STEPS: 0.6, Role.TABLE: 0.8, Role.PAIRS: 0.9, Role.PARAMETERS: 1.0, Role.FEATURES: 1.2},
}
DATASETS = {Role.TABLE, Role.PAIRS}
BUNDLES = {Role.PARAMETERS, Role.SWAPPED}
FORWARD = {Role.PROBABILITY, Role.LOGIT}
ARRAYS = {Role.X, Role.Y, Role.W, *FORWARD, *DATASETS, *BUNDLES}
REPEATABLE = {
    Role.KEEP,
    Role.SAMPLES,
    Role.FEATURES,
    Role.STEPS,
    Role.HISTORY,
    Role.ONE,
    Role.TOLERANCE,
    Role.L2,
    Role.RATE,
}


def _prices(slot: Slot, looping: bool) -> dict[Role, float]:
    """The roles that a slot can take."""
    named, default = roles_of(slot.name), slot.default
    if default is UNSET and suggests(PATH, slot.name):
        return {}
    if isinstance(default, bool | str) or callable(default):
        return {Role.ONE if default is False and Role.ONE in named else Role.KEEP: 0.0}
    guess = MISNAMED if named else UNNAMED
    prices = {role: guess + rarity for role, rarity in RARITY.items()}
    prices |= {role: RARITY.get(role, 1.0) / 10 for role in named - {Role.KEEP}}
    if looping and Role.RATE in named:
        prices[Role.RATE] = 0.0
    if default is UNSET:
        return prices
    if isinstance(default, Real):
        unfit = ARRAYS - named | {Role.HISTORY, Role.SIGMOID, Role.INDEX, Role.X, Role.Y, *DATASETS}
        if not isinstance(default, Integral):
            unfit |= {Role.SAMPLES, Role.FEATURES}
        prices = {role: price for role, price in prices.items() if role not in unfit}
    elif default is not None:
        prices = {role: price for role, price in prices.items() if role in ARRAYS | {Role.B}}
    blank = default is None or (isinstance(default, Real) and default == 0)
    if Role.KEEP in named or not (named or blank) or (isinstance(default, list) and not default):
        prices[Role.KEEP] = 0.0
    else:
        prices[Role.KEEP] = 0.0 if not prices.keys() & named and not blank else 1.5
    if looping and default and Role.STEPS in named if isinstance(default, Integral) else False:
        prices[Role.KEEP] = 0.0
    return prices


def _form_price(roles: set[Role], looping: bool) -> float | None:
    """None unless these inputs are enough for a cost, a gradient or a prediction."""
    if roles & DATASETS and roles & {Role.X, Role.Y} or len(roles & (BUNDLES | {Role.W})) > 1:
        return None
    has_X, has_Y = (role in roles or bool(roles & DATASETS) for role in (Role.X, Role.Y))
    has_w = bool(roles & (BUNDLES | {Role.W}))
    if looping:
        return 0.0 if has_X and has_Y and not roles & FORWARD else None
    if Role.B in roles and Role.W not in roles:
        return None
    if has_Y:
        return 0.0 if (has_X and has_w) or roles & FORWARD else None
    if roles - {Role.KEEP} == {Role.LOGIT}:
        return 0.0
    return 0.5 if has_X and has_w and not roles & FORWARD else None


def assignments(subject: Subject, looping: bool) -> list[tuple[float, Roles]]:
    """A role for every slot, cheapest first."""
    beam: list[tuple[float, Roles]] = [(0.0, ())]
    for slot in subject.slots:
        prices = _prices(slot, looping)
        beam = heapq.nsmallest(
            BEAM,
            (
                (total + price, (*roles, role))
                for total, roles in beam
                for role, price in prices.items()
                if role not in roles or _may_repeat(subject, roles, slot, role)
            ),
            key=lambda pair: pair[0],
        )
    priced = [(total, _form_price(set(roles), looping), roles) for total, roles in beam]
    return sorted(
        ((t + p, roles) for t, p, roles in priced if p is not None), key=lambda pair: pair[0]
    )


def _may_repeat(subject: Subject, roles: Roles, slot: Slot, role: Role) -> bool:
    """Two slots share a role only by name, as an argument X and a helper's global X do."""
    if role is Role.KEEP:
        return True
    other = subject.slots[roles.index(role)]
    both_named = role in roles_of(slot.name) & roles_of(other.name)
    return both_named and (
        role in REPEATABLE or (other.place != slot.place and Counter(roles)[role] == 1)
    )


def bindings(
    choices: list[tuple[float, Roles]],
    layouts: Callable[[bool | None], list[tuple[float, Layout]]],
    looping: bool,
) -> Iterator[tuple[float, Roles, Layout]]:
    """Every assignment with every layout, cheapest first."""

    def with_layouts(total: float, roles: Roles) -> Iterator[tuple[float, Roles, Layout]]:
        separate: bool | None = bool({Role.B, *BUNDLES} & set(roles))
        if not separate and (looping or Role.W not in roles):
            separate = None
        for price, layout in layouts(separate):
            if looping or Role.W in roles or layout.intercept in ("separate", "ones first"):
                yield total + price, roles, layout

    return heapq.merge(*(with_layouts(*choice) for choice in choices), key=lambda b: b[0])
