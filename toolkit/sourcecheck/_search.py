"""Find out how a function is called and what it computes, by trying the likeliest ways first."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from ._bindings import ARRAYS, MISNAMED, Roles, assignments, bindings
from ._cases import gentle
from ._imports import Absent
from ._layouts import Layout, batch_layouts, narrow_layouts
from ._matching import Matcher
from ._names import COST, GRADIENT, OTHER, Role, roles_of
from ._probe import NoParameters, Probe
from ._reading import Reading, survive
from ._subjects import Subject
from ._tracing import Exhausted, Loop
from ._values import Leaves

CALLS = 250  # Ways tried for a function with no sign of being a cost or a gradient.
SECONDS = 4.0  # For one function, however slow each call is.
# The mistakes that a right function seems to make when it is called in the wrong way.
INDUCED = {"broadcast", "label-coding", "missing-sigmoid", "double-sigmoid"}
MATRIX_WORDS = {"mat", "matrix", "asmatrix", "A1", "getA"}
PANDAS_WORDS = {
    "values",
    "iloc",
    "loc",
    "to_numpy",
    "columns",
    "iterrows",
    "itertuples",
    "apply",
    "mul",
}
PRODUCT_WORDS = {"@", "dot", "matmul", "T", "transpose", "einsum"}


@dataclass(eq=False)
class Survey:
    """All that was learnt about one function."""

    subject: Subject
    readings: list[Reading] = field(default_factory=list)
    ran: list[tuple[Probe, Leaves]] = field(
        default_factory=list
    )  # The likeliest calls that worked.
    failed: list[tuple[Probe, BaseException]] = field(default_factory=list)  # And that did not.
    obstacle: BaseException | None = None  # What stopped the search, through no mathematical fault.

    def attempt(self, probe: Probe) -> list[Reading]:
        try:
            first = probe(gentle(probe.layout.n)[0])
        except BaseException as error:
            survive(error)
            if isinstance(
                error,
                Absent | Exhausted | SystemExit | EOFError | MemoryError | OSError | ImportError,
            ):
                self.obstacle = self.obstacle or error
            if not isinstance(error, NoParameters) and len(self.failed) < 50:
                self.failed.append((probe, error))
            if isinstance(error, Absent | Exhausted | MemoryError):
                self.setbacks += 1
            return []
        if len(self.ran) < 50:
            self.ran.append((probe, first))
        return Matcher(probe, first).readings()

    setbacks: int = 0


def survey(subject: Subject, containers: Iterable[str] = ()) -> Survey:
    """Search the calls of the whole function, and those of each loop in it."""
    found = Survey(subject)
    deadline = time.monotonic() + SECONDS
    trains = any(Role.STEPS in roles_of(slot.name) for slot in subject.slots)
    trains |= (
        not any(slot.place == "argument" for slot in subject.slots) and subject.instance is None
    )
    loops: list[Loop | None] = [*subject.loops, None] if trains else [None, *subject.loops]
    for loop in loops[:4]:
        found.setbacks = 0
        readings = _search(found, loop, {"array", "list", *containers}, deadline)
        if _rank(readings) > _rank(found.readings):
            found.readings = readings
        if found.readings and (loop or not any(r.is_step for r in readings) or readings[0].right):
            break
    for reading in found.readings:
        try:
            _complete(reading)
        except BaseException as error:
            survive(error)
            found.readings, found.obstacle = [], error
    return found


def _complete(reading: Reading) -> None:
    if reading.right and reading.kind in ("cost", "gradient"):
        reading.measure_penalty()


def _rank(readings: list[Reading]) -> tuple[int, ...]:
    kinds = {r.kind for r in readings if r.right and not _leaves_idle(r)}
    mistakes = [r for r in readings if r.mistake]
    return (
        len(kinds - {"bias gradient"}),
        bool(mistakes) and all(r.exact for r in mistakes) if not kinds else not mistakes,
        bool(readings) and not any(r.mistake and r.mistake.fault in INDUCED for r in readings),
        len({r.kind for r in readings}),
    )


def _leaves_idle(reading: Reading) -> bool:
    """Whether the match depends on passing a mere number for what is named as data or as the bias."""
    return (
        any(
            role not in ARRAYS | {Role.B, *named} and named & {Role.X, Role.Y, Role.W, Role.B}
            for slot, role in reading.probe.bound.items()
            for named in [roles_of(slot.name)]
            if slot.place == "argument"
        )
        and not reading.convention.penalty
        and _ignores_numbers(reading)
    )


def _ignores_numbers(reading: Reading) -> bool:
    from dataclasses import replace

    case = gentle(reading.probe.layout.n)[0]
    return (
        not reading.is_step
        and bool((reading(case) == reading(replace(case, l2=0.0))).all())
        and not reading.probe.has(Role.SAMPLES)
    )


def _search(
    found: Survey, loop: Loop | None, containers: set[str], deadline: float
) -> list[Reading]:
    subject = found.subject
    choices = assignments(subject, looping=loop is not None)
    if subject.named(f"{COST}|{GRADIENT}") or any(
        roles_of(s.name) == {Role.Y} and s.place == "argument" for s in subject.slots
    ):
        choices = [
            (price, roles)
            for price, roles in choices
            if {Role.Y, Role.TABLE, Role.PAIRS} & set(roles)
        ]
    if subject.words & PANDAS_WORDS:
        containers.add("pandas")
    if subject.words & MATRIX_WORDS:
        containers.add("matrix")
    kinds = frozenset(containers)

    likely = (
        subject.uses_exp or subject.uses_log or subject.named(f"{COST}|{GRADIENT}")
    ) and not subject.named(OTHER)
    anonymous = sum(not roles_of(slot.name) for slot in subject.slots if slot.place == "argument")
    budget = CALLS * (1 if not likely else 4 if anonymous < 2 else 24)

    def best(candidates: Iterator[tuple[float, Roles, Layout]], budget: int) -> list[Reading]:
        kept: list[Reading] = []
        limit = float("inf")
        for price, roles, layout in islice(candidates, budget):
            if price > limit or found.setbacks > 3:
                break
            if time.monotonic() > deadline:
                found.obstacle = found.obstacle or TimeoutError()
                break
            if _rank(kept)[0] and roles != kept[0].probe.roles:
                continue
            readings = found.attempt(Probe(subject, roles, layout, loop))
            if readings and _rank(readings) > _rank(kept):
                kept, limit = readings, min(limit, price + MISNAMED + 0.5)
                if _is_settled(kept):
                    break
        return kept

    looping = loop is not None
    readings = best(bindings(choices, partial(batch_layouts, kinds), looping), budget)
    if readings and not all(r.kind == "bias gradient" for r in readings):
        return readings
    # Code with matrix products that ran on two features is not written for some other number.
    general = subject.words & PRODUCT_WORDS and any(
        probe.roles == choices[0][1] and probe.loop == loop for probe, _ in found.ran
    )
    sizes = {1, 3, 4} | {k + d for k in subject.numbers if 3 < k < 20 for d in (-1, 0)}
    widths = () if general else tuple(sorted(sizes - {5, 7}))
    narrow = best(
        bindings(choices, partial(narrow_layouts, kinds, widths=widths), looping), budget // 2
    )
    return narrow or readings


def _is_settled(readings: list[Reading]) -> bool:
    """Whether no other way of calling the function could show it in a better light."""
    first = readings[0]
    if first.kind == "probability":
        return True
    if not all(r.right for r in readings) or not _rank(readings)[0]:
        return False
    kinds = {r.kind for r in readings}
    return "cost" in kinds or not first.subject.uses_log or first.probe.loop is not None
