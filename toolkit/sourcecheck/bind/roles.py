"""What each input might mean. Every guess has a price: the less likely, the dearer."""

import heapq
from collections.abc import Iterator, Set
from functools import cache, lru_cache, partial
from numbers import Integral, Real
from operator import itemgetter

from ..trace.values import UNSET, Count
from . import syntax
from .layouts import INTERCEPTS, USUAL, Layout, Layouts
from .names import (
    COST,
    COUNTS,
    GRADIENT,
    HELD_OUT,
    OF_THE_BIAS,
    PATH,
    PREDICTOR,
    SIZES,
    TRAINER,
    Role,
    roles_of,
    suggests,
)
from .subjects import Slot, Subject

Roles = tuple[Role, ...]  # One for each slot.
Choices = list[tuple[float, Roles]]
Binding = tuple[float, Roles, Layout]

BEAM = 600
UNNAMED, MISNAMED, IGNORED = 1.0, 3.0, 1.5
LAYOUT_WEIGHT = 2.0
# The extra price of a role for a slot whose name does not suggest it. Other roles need the name.
RARITY = {
    **dict.fromkeys([Role.X, Role.Y, Role.W, Role.B], 0.0),
    **{Role.L2: 0.1, Role.PROBABILITY: 0.2, Role.RATE: 0.3, Role.LOGIT: 0.4, Role.SAMPLES: 0.5},
    **{Role.STEPS: 0.6, Role.TABLE: 0.8, Role.PAIRS: 0.9, Role.PARAMETERS: 1.0, Role.FEATURES: 1.2},
    **{Role.ROWS: 1.5, Role.UNUSED: 1.6, Role.HISTORY: 1.8},
}
AROUND_A_LOOP = {Role.ROWS, Role.UNUSED, Role.HISTORY}
CORE = {Role.X, Role.Y, Role.W, Role.B}
DATASETS = {Role.TABLE, Role.PAIRS, Role.LOADER}
LABELLED = {Role.Y, *DATASETS}
BUNDLES = {Role.PARAMETERS, Role.SWAPPED}
FORWARD = {Role.PROBABILITY, Role.LOGIT, Role.CACHE}
ARRAYS = {Role.X, Role.X2, Role.W, *LABELLED, *FORWARD, *BUNDLES}
NUMBERS = {Role.B, Role.W2, Role.L2, Role.RATE, Role.STEPS, Role.TOLERANCE, Role.ONE}
SHAPING = {Role.B, Role.W2, Role.ROWS, *ARRAYS, *SIZES}
UNIQUE = {Role.RATE, Role.B, Role.W2, Role.INDEX, *ARRAYS}


def _prices(slot: Slot, subject: Subject, looping: bool) -> dict[Role, float]:
    """The roles that a slot can take."""
    named, value = subject.hints(slot), slot.value
    if slot in subject.witnessed:
        return dict.fromkeys(named, 0.0)
    if value is UNSET and suggests(PATH, slot.name):
        return {}
    if Role.PENALTY in named and (value is None or value is UNSET) and "l2" in subject.keys:
        return {Role.PENALTY: 0.0}
    named -= {Role.PENALTY}
    if Role.THRESHOLD in named and isinstance(value, Real) and not subject.trains:
        is_probability = 0 < float(value) < 1 or isinstance(value, Count)
        return {Role.THRESHOLD if is_probability else Role.KEEP: 0.0}  # It is no tolerance.
    if _is_fixed(value) or (looping and Role.STEPS in named and type(value) is int and value > 9):
        return {Role.ONE if value is False and Role.ONE in named else Role.KEEP: 0.0}
    surcharge = MISNAMED if named - {Role.ONE, Role.CLASSES} else UNNAMED
    guesses = _guesses(slot, subject, looping)
    prices = {role: surcharge + RARITY[role] for role in RARITY if role in guesses}
    if isinstance(value, Count) and slot.place != "self" and not named & CORE:
        prices = {role: UNNAMED + RARITY.get(role, 1.3) / 2 for role in Role if role in SIZES}
    prices |= {role: RARITY.get(role, 0.5) / 10 for role in Role if role in named - {Role.KEEP}}
    if Role.RATE in named and (looping or subject.named(TRAINER)):
        prices[Role.RATE] = 0.0
    elif Role.RATE in named:  # A much-copied solution calls λ `learningRate`.
        prices[Role.L2] = min(prices.get(Role.L2, UNNAMED), UNNAMED)
    elif looping and Role.RATE in prices and not subject.has_rate:  # A trainer needs one.
        prices[Role.RATE] = surcharge - 0.1
    if len(subject.slots) == 1:  # A sigmoid's argument, whatever its name.
        prices[Role.LOGIT] = 0.0
    if value is UNSET or isinstance(value, Count):
        return prices
    prices = {role: price for role, price in prices.items() if _fits(value, role, named)}
    return prices | _keeping(slot, named, prices.keys(), looping)


def _guesses(slot: Slot, subject: Subject, looping: bool) -> set[Role]:
    """A name can mislead as to which array is which, but the bias is never called a rate."""
    if subject.learnt.get(slot) in roles_of(slot.name) & {Role.X, Role.W}:
        return set()  # Another function has borne the name out.
    if slot.name in subject.counts:
        return COUNTS
    if named := subject.hints(slot):
        is_core = named & (CORE | {Role.X2, Role.W2}) and slot.name.lower() not in ("a", "t")
        barred = COUNTS | AROUND_A_LOOP | ({Role.B} if slot.name[1:] else set())
        return CORE | DATASETS | BUNDLES if is_core else set(RARITY) - barred
    if looping:
        return set(RARITY) - FORWARD
    # Where there is no loop to count, a count of 1 would hide a factor.
    return set(RARITY) - AROUND_A_LOOP - (set() if "for" in subject.words else {Role.STEPS})


def _keeping(slot: Slot, named: Set[Role], possible: Set[Role], looping: bool) -> dict[Role, float]:
    """The price of leaving a slot with the value that it has."""
    blank = slot.value is None or (isinstance(slot.value, Real) and slot.value == 0)
    if named & {Role.KEEP, Role.THRESHOLD} or (looping and Role.STEPS in named and not blank):
        return {Role.KEEP: 0.0}
    # A bias that is left at zero would hide what is done with it.
    is_input = slot.place == "argument" or (slot.place == "self" and blank and not looping)
    if Role.B in named & possible and is_input:
        return {}
    if looping and slot.value is None and not named:  # An option, as a loop has its own weights.
        return {Role.KEEP: 0.0}
    # What one call passes, another need not.
    return {Role.KEEP: IGNORED if blank or slot.is_passed or possible & named else 0.0}


def _is_fixed(value: object) -> bool:
    """Whether it is a flag, a function or an object, for which no number can stand."""
    is_data = isinstance(value, int | dict | list) or hasattr(type(value), "shape")
    is_object = callable(value) or (hasattr(value, "__dict__") and not is_data)
    return is_object or isinstance(value, bool | str) or syntax.is_parameter(value)


def _fits(value: object, role: Role, named: frozenset[Role]) -> bool:
    """Whether a slot that holds this value could hold one of that role."""
    if value is None:
        return role is not Role.UNUSED
    if not isinstance(value, Real):
        return role in ARRAYS | {Role.B, Role.SETTINGS} or role in named & {Role.HISTORY}
    if role is Role.RATE and role not in named:
        return 0 < float(value) < 1
    if role in SIZES:
        return isinstance(value, Integral) and (role in named or int(value) > 3)
    return role in named & {Role.W} or role in NUMBERS


def _form_price(subject: Subject, assigned: Roles, looping: bool) -> float | None:
    """None unless these inputs are what a cost, a gradient or a prediction would take."""
    roles, slots = set(assigned), dict(zip(assigned, subject.slots, strict=True))
    has_X, has_Y = bool(roles & {Role.X, Role.CACHE, *DATASETS}), bool(roles & LABELLED)
    weights, forward = roles & {Role.W, *BUNDLES}, roles & FORWARD
    if (roles & DATASETS and len(roles & LABELLED) > 1) or len(weights) > 1:
        return None
    extra = 2.0 * bool(roles & DATASETS and Role.X in roles)
    if looping:
        return extra if has_X and has_Y and not forward else None
    if (Role.B in roles and Role.W not in roles) or (Role.W2 in roles and Role.B not in roles):
        return None
    if has_X and weights and any(role not in subject.hints(slots[role]) for role in forward):
        return None
    if has_Y:
        is_predictor = subject.named(PREDICTOR) and not subject.uses_log
        return extra if ((has_X and weights) or forward) and not is_predictor else None
    arguments = [subject.hints(slot) for slot in subject.slots if slot.place == "argument"]
    if {Role.Y} in arguments or subject.named(f"{COST}|{GRADIENT}"):
        return None
    if roles - {Role.KEEP, Role.THRESHOLD} in ({Role.LOGIT}, {Role.PROBABILITY}):
        return 0.0
    return 0.5 if has_X and weights and not forward else None


@lru_cache(maxsize=4)
def assignments(subject: Subject, looping: bool) -> Choices:
    """A role for every slot, cheapest first: for a whole call, or for a pass of a loop."""
    beam: Choices = [(0.0, ())]
    for slot in subject.slots:
        prices = _prices(slot, subject, looping)
        may_share = cache(partial(_may_share, slot, subject))
        longer = (
            (total + price, (*roles, role))
            for total, roles in beam
            for role, price in prices.items()
            if role not in roles or may_share(role, roles.index(role))
        )
        beam = sorted(longer, key=itemgetter(0))[:BEAM]
    priced = ((total, _form_price(subject, roles, looping), roles) for total, roles in beam)
    choices = [(total + price, roles) for total, price, roles in priced if price is not None]
    return sorted(choices, key=itemgetter(0))


def _may_share(slot: Slot, subject: Subject, role: Role, index: int) -> bool:
    """Two slots share a role only by name, as `X` and `X_test` do, or an argument and a global."""
    if role in (Role.KEEP, Role.UNUSED, Role.HISTORY):
        return True
    other = subject.slots[index]
    held_out = any(suggests(HELD_OUT, s.name) for s in (slot, other))
    apart = held_out or other.place != slot.place or (role, slot.place) == (Role.X, "global")
    apart |= role is Role.RATE and any(suggests(OF_THE_BIAS, s.name) for s in (slot, other))
    return role in subject.hints(slot) & subject.hints(other) and (role not in UNIQUE or apart)


def bindings(choices: Choices, layouts: Layouts, looping: bool) -> Iterator[Binding]:
    """Every assignment with every layout that suits it, cheapest first."""

    def with_layouts(total: float, roles: Roles) -> Iterator[Binding]:
        intercepts = {"separate", *INTERCEPTS} if looping else {"separate", "ones first"}
        if not {Role.B, *BUNDLES}.isdisjoint(roles):
            intercepts = {"separate"}
        elif Role.W in roles and not looping:
            intercepts = set(INTERCEPTS)
        # Names that mislead and a rare layout, both at once, would be chance.
        is_named = total < choices[0][0] + MISNAMED
        for price, layout in layouts:
            if layout.intercept in intercepts and (price < USUAL or is_named):
                yield total + LAYOUT_WEIGHT * price, roles, layout

    return heapq.merge(*(with_layouts(*choice) for choice in choices), key=itemgetter(0))
