"""Numbers that match a mistake, or a right formula, and yet cannot settle which it is."""

from ...testing.mistakes import CATALOGUE
from ..bind.names import Role
from ..bind.roles import ARRAYS, FORWARD
from ..bind.subjects import Slot
from .reading import Doubt, Finding, Reading


def doubt_about(reading: Reading) -> Doubt | None:
    """Why a reading cannot be trusted, if it cannot."""
    subject, bound = reading.subject, reading.probe.bound
    if why := reading.mistake and (_other_explanation(reading) or _guess_behind(reading)):
        return Doubt(subject, reading.kind, why)
    pair = [slot for slot in bound if bound[slot] in (Role.Y, Role.PROBABILITY)]
    if reading.kind == "gradient" and len(pair) == 2 and not any(map(subject.hints, pair)):
        why = f"its sign depends on which of {pair[0]} and {pair[1]} holds the labels"
        return Doubt(subject, "gradient", why, firm=True)
    return None


def unless_guessed(finding: Finding) -> Finding | Doubt:
    """A finding, or a doubt if a guess at one of the inputs could have caused it."""
    reading = finding.reading
    if reading is None or finding.fault == "saturation":
        return finding
    why = _guess_behind(reading.making(finding.name))
    return Doubt(reading.subject, reading.kind, why, firm=True) if why else finding


def _other_explanation(reading: Reading) -> str | None:
    """How right code could seem to make a reading's mistake."""
    bound = reading.probe.bound
    logged = reading.kind == "cost" and reading.inner and reading.subject.uses_log
    if logged and reading.depends_on_order(1e-6):
        return "its cost is taken on some of the samples only"
    if not reading.fault and Role.FEATURES in bound.values():
        return "it matches nothing, given a guess at its sizes"
    may_take_one = reading.convention.summed and all(slot.name != "X" for slot in bound)
    if reading.mistake is CATALOGUE["softmax-total"] and may_take_one:
        return "its softmax is right only if it is given one sample at a time"
    return None


def _guess_behind(reading: Reading) -> str | None:
    slot = next((slot for slot in reading.probe.guesses if _may_cause(slot, reading)), None)
    return f"it seems wrong, but only given a guess at what {slot} is" if slot else None


def _may_cause(guess: Slot, reading: Reading) -> bool:
    """Whether the mistake is of a kind that would show if this input were given the wrong role."""
    role = reading.probe.bound[guess]
    if role is Role.FEATURES or (reading.is_step and not reading.exact):
        return True
    if role in ARRAYS:
        return False
    if role is Role.B and FORWARD.isdisjoint(reading.probe.roles):  # The logits bear it out.
        return reading.fault == "bias-gradient" and len(reading.views) == 1
    if reading.fault == "regularisation":  # A spare argument that scales the penalty can only be λ.
        return (role, guess.place) != (Role.L2, "argument")
    return not (reading.exact and reading.fault)
