"""Faults that the values of one call do not show: side effects, stale memory, large logits."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..manual._validation import Array
from ..testing.mistakes import Mistake
from ._bindings import ARRAYS
from ._cases import Case, saturated, wide
from ._conventions import PENALTIES
from ._names import Role
from ._probe import Probe
from ._reading import Reading, survive
from ._subjects import Slot, Subject
from ._unlisted import CARRIED, KNOWN, PENALTY, UNKNOWN, UNVISITED, UPHILL
from ._values import changes, leaves

ROUNDING = 2e-4  # Of a result printed to four decimals.
STALE = 1000.0


@contextmanager
def empty_holds(value: float, subjects: Sequence[Subject]) -> Iterator[None]:
    """Make `np.empty` repeatable for these functions: what it finds in memory is `value`."""

    def filling(make: Any) -> Any:
        def make_and_fill(*args: Any, **kwargs: Any) -> Any:
            array = make(*args, **kwargs)
            if isinstance(array, np.ndarray) and array.dtype.kind in "fi":
                array.fill(value)
            return array

        return make_and_fill

    with ExitStack() as stack:
        for name in ("empty", "empty_like"):
            scopes = [f.__globals__ for s in subjects if name in s.words for f in s.reach]
            original = getattr(np, name)
            filled = filling(original)
            for scope in [vars(np), *scopes] if scopes else ():
                if scope.get(name) is original:
                    stack.callback(scope.__setitem__, name, original)
                    scope[name] = filled
        yield


def outcome(reading: Reading, case: Case, **options: int) -> Array | BaseException:
    """A reading's output, or what it raised."""
    try:
        return reading(case, **options)
    except BaseException as error:
        survive(error)
        return error


def close(got: Array | BaseException, expected: Array | BaseException, tolerance: float) -> bool:
    if isinstance(got, BaseException) or isinstance(expected, BaseException):
        return False
    return got.shape == expected.shape and np.allclose(got, expected, tolerance, tolerance)


def overwritten(probe: Probe, case: Case) -> list[Slot]:
    """The arrays that the latest call, which was on this case, wrote into."""
    given = probe.inputs(case.sample(case.m - 1) if probe.layout.per_sample else case)
    return [
        slot
        for slot, role in probe.bound.items()
        if role in ARRAYS and changes(dict(leaves(given[slot])), dict(leaves(probe.given[slot])))
    ]


def side_effect(reading: Reading) -> Mistake | None:
    """Whether the result depends on anything but the inputs, or the call changes those."""
    probe, subject = reading.probe, reading.subject
    case = wide(probe.layout.n)[0]
    first = outcome(reading, case)
    if isinstance(first, BaseException) or not np.isfinite(first).all():
        return None
    updates = reading.inner or probe.has(Role.RATE)
    if not updates and reading.kind != "probability" and overwritten(probe, case):
        return KNOWN["changes-its-argument"]
    if not subject.is_random and not close(outcome(reading, case), first, 1e-9):
        return CARRIED
    if probe.loop and reading.is_step and close(outcome(reading, case, passes=2), 2 * first, 1e-3):
        return CARRIED
    with empty_holds(STALE, [subject]):
        if not subject.is_random and not close(outcome(reading, case), first, 1e-9):
            return KNOWN["empty-accumulator"]
    return None


def is_truncated(reading: Reading) -> bool:
    """Whether the output is whole numbers, before or after a division by m."""
    cases = wide(reading.probe.layout.n)
    outputs = [outcome(reading, case) for case in cases]
    arrays = [array[: reading.probe.layout.n] for array in outputs if isinstance(array, np.ndarray)]
    totals = np.concatenate(arrays) * cases[0].m if len(arrays) == len(cases) else np.array([0.5])
    return np.allclose(totals, np.round(totals), 0, 1e-6)


def closer_look(reading: Reading, *, unstable: bool) -> Mistake | None:
    """What is wrong with a reading whose data term is right."""
    layout, penalty = reading.probe.layout, reading.convention.penalty
    if reading.is_step and reading.convention.sign < 0:
        return UPHILL
    if reading.is_step and _misses_samples(reading):
        return UNVISITED
    if layout.labels == "0/1" and reading.holds():
        case = wide(layout.n)[1]
        whole = outcome(reading.relaid(labels="integer 0/1"), case)
        if isinstance(whole, np.ndarray) and not close(whole, reading(case), 0.01):
            return KNOWN["integer-gradient"]
    if reading.is_stochastic:
        return None
    allowed = 0.01 if unstable or reading.inner else ROUNDING
    if penalty.noise > allowed or not penalty.is_sound:
        if not _has_remainder(reading):
            return UNKNOWN
        return (
            KNOWN["penalty-sign"]
            if penalty.noise < allowed and (penalty.terms <= 0).all() and reading.kind != "cost"
            else PENALTY
        )
    return None


def _has_remainder(reading: Reading) -> bool:
    """Whether what is wrong goes with λ, or where there is no λ, vanishes with the weights."""
    case = wide(reading.probe.layout.n)[0]
    case = (
        replace(case, l2=0.0) if reading.probe.has(Role.L2) else replace(case, w=0 * case.w, b=0.0)
    )
    plain = replace(reading.convention, penalty=type(reading.convention.penalty)())
    penalised = reading.probe.has(Role.L2) or reading.convention.penalty.noise < ROUNDING
    return penalised and close(outcome(reading, case), reading.expected(case, plain), 0.01)


def has_unusual_penalty(reading: Reading) -> bool:
    """Whether an L2 penalty is some other multiple of λ than those that courses use."""
    penalty = reading.convention.penalty
    if not penalty or not penalty.adjustable or penalty.terms[:, 2:].any() or reading.inner:
        return False
    return (
        not set(reading.convention.words) & set(PENALTIES) and reading.convention.summed is not None
    )


def _misses_samples(reading: Reading) -> bool:
    """Whether every epoch sees the sample at one end, and most miss the one at the other."""
    if reading.probe.layout.samples != "sets of one":
        return False
    batch, case = reading.relaid(samples="rows"), wide(reading.probe.layout.n)[0]
    seeds = range(20 if reading.subject.is_random else 1)

    def share(i: int) -> float:
        flipped = replace(case, Y=np.abs(case.Y - np.eye(case.m)[i]))
        runs = [[outcome(batch, c, seed=seed) for c in (case, flipped)] for seed in seeds]
        return float(np.mean([not close(a, b, 1e-9) for a, b in runs]))

    rare, usual = sorted([share(0), share(-1)])
    return usual == 1 and rare < 0.3


def saturation(reading: Reading) -> Mistake | None:
    """How a reading that is right at moderate logits fails at large ones."""
    for case in saturated(reading.probe.layout.n):
        got = outcome(reading, case)
        finite = isinstance(got, np.ndarray) and np.isfinite(got).all()
        if close(got, reading.expected(case), 1e-3) or (finite and reading.is_stochastic):
            continue
        if isinstance(got, BaseException) and not isinstance(got, ArithmeticError | ValueError):
            continue
        if finite:
            return KNOWN["clipped-probability"]
        takes_log = reading.kind == "cost" and (
            np.abs(case.Z).max() < 700
            or not isinstance(got, OverflowError)
            and _log_of_zero(reading)
        )
        return KNOWN[
            "log-of-sigmoid" if takes_log or isinstance(got, ValueError) else "exp-overflow"
        ]
    return None


def _log_of_zero(reading: Reading) -> bool:
    return any(reading.probe.has(role) for role in (Role.PROBABILITY,))
