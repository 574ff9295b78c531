"""Numbers that match a mistake, or a right formula, and yet cannot settle which it is."""

from ..bind.names import Role
from ..bind.roles import ARRAYS
from .reading import Doubt, Reading


def doubt_about(reading: Reading) -> Doubt | None:
    """Why a reading cannot be trusted, if it cannot."""
    subject, bound = reading.subject, reading.probe.bound
    if why := _other_explanation(reading):
        return Doubt(subject, reading.kind, why)
    pair = [slot for slot in bound if bound[slot] in (Role.Y, Role.PROBABILITY)]
    if reading.kind == "gradient" and len(pair) == 2 and not any(map(subject.hints, pair)):
        why = f"its sign depends on which of {pair[0]} and {pair[1]} holds the labels"
        return Doubt(subject, "gradient", why, firm=True)
    return None


def _other_explanation(reading: Reading) -> str | None:
    """How right code could seem to make a reading's mistake, through the way it was called."""
    if reading.mistake is None:
        return None
    subject, bound, name = reading.subject, reading.probe.bound, reading.mistake.name
    logged = reading.kind == "cost" and reading.inner and subject.uses_log
    if logged and reading.depends_on_order(1e-6):
        return "its cost is taken on some of the samples only"
    if not reading.fault and Role.FEATURES in bound.values():
        return "it matches nothing, given a guess at its sizes"
    for slot, role in bound.items():
        if role not in subject.hints(slot) and _may_cause(role, reading):
            return f"it seems wrong, but only given a guess at what {slot} is"
    takes_one = reading.convention.summed and all(slot.name != "X" for slot in bound)
    if name == "softmax-total" and takes_one:
        return "its softmax is right only if it is given one sample at a time"
    return None


def _may_cause(guess: Role, reading: Reading) -> bool:
    """Whether the mistake is one that would show if an input had been wrongly given this role."""
    if guess is Role.FEATURES or (reading.is_step and not reading.exact):
        return True
    if guess is Role.B:
        return reading.fault == "bias-gradient" and len(reading.views) == 1
    return guess not in ARRAYS and not (reading.exact and reading.fault)
