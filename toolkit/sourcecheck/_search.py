"""Find out how a function is called and what it computes, by trying the likeliest ways first."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from ._bindings import LABELLED, Roles, assignments, bindings
from ._cases import SIZES, gentle
from ._imports import Absent
from ._layouts import Layout, batch_layouts, narrow_layouts
from ._matching import Matcher
from ._names import COST, GRADIENT, OTHER, Role, roles_of
from ._probe import NoParameters, Probe
from ._reading import Reading, survive
from ._subjects import Subject
from ._tracing import Exhausted, Loop
from ._values import Leaves

# How many ways of calling are tried: by how likely a function is to matter, and how little its
# arguments' names say.
UNLIKELY, LIKELY, ANONYMOUS = 150, 800, 6000
MARGIN = 6.0  # Once a call shows a mistake, calls this much dearer may still clear the function.
SECONDS = 4.0  # For one function, however slow each call is.
MAX_LOOPS, MAX_SETBACKS, MAX_KEPT = 3, 3, 100

# The mistakes that a right function seems to make when it is called in the wrong way.
INDUCED = {"broadcast", "label-coding", "missing-sigmoid", "double-sigmoid"}
SETBACKS = (Absent, Exhausted, MemoryError)  # Slow, and unlikely to depend on the call.
OBSTACLES = (*SETBACKS, SystemExit, EOFError, OSError, ImportError, NotImplementedError)

CONTAINER_WORDS = {
    "matrix": {"mat", "matrix", "asmatrix", "A1", "getA"},
    "pandas": {
        "values",
        "iloc",
        "loc",
        "to_numpy",
        "columns",
        "iterrows",
        "apply",
        "mul",
        "assign",
    },
}
PRODUCT_WORDS = {"@", "dot", "matmul", "T", "transpose", "einsum"}


@dataclass(eq=False)
class Survey:
    """All that is learnt about one function."""

    subject: Subject
    containers: frozenset[str]
    readings: list[Reading] = field(default_factory=list)
    ran: dict[Probe, Leaves] = field(default_factory=dict)  # The likeliest calls that worked.
    failed: list[tuple[Probe, BaseException]] = field(default_factory=list)  # And that did not.
    obstacle: BaseException | None = None  # What got in the way, through no mathematical fault.
    _setbacks: int = 0
    _deadline: float = field(default_factory=lambda: time.monotonic() + SECONDS)

    def call(self, probe: Probe, *, keep: bool = True) -> Leaves | None:
        """Try one way of calling."""
        try:
            outputs = probe(gentle(probe.layout.n)[0])
        except BaseException as error:
            survive(error)
            self._setbacks += isinstance(error, SETBACKS)
            if isinstance(error, OBSTACLES):
                self.obstacle = self.obstacle or error
            if keep and not isinstance(error, NoParameters):
                self.failed.append((probe, error))
            return None
        if keep:
            self.ran[probe] = outputs
        return outputs

    def search(self, loop: Loop | None, choices: list[tuple[float, Roles]]) -> list[Reading]:
        """The best readings of the whole function, or of one of its loops."""
        subject, looping = self.subject, loop is not None
        self._setbacks = 0
        likely = subject.uses_exp or subject.uses_log or subject.named(f"{COST}|{GRADIENT}")
        likely |= len(subject.slots) > 2 and bool(subject.words & PRODUCT_WORDS)
        unnamed = sum(not roles_of(slot.name) for slot in subject.slots if slot.place == "argument")
        budget = (
            UNLIKELY
            if not likely or subject.named(OTHER)
            else LIKELY
            if unnamed < 2 or looping
            else ANONYMOUS
        )

        layouts = partial(batch_layouts, self.containers)
        readings = self._best(loop, islice(bindings(choices, layouts, looping), budget))
        if not readings and budget == LIKELY:  # The names may all mislead: try more, less closely.
            commonest = bindings(choices, lambda separate: layouts(separate)[:4], looping)
            readings = self._best(loop, islice(commonest, budget // 2))
        if any(r.kind != "bias gradient" for r in readings):
            return readings
        narrow = bindings(
            choices,
            partial(narrow_layouts, self.containers, widths=self._widths(loop, choices)),
            looping,
        )
        others = self._best(loop, islice(narrow, budget // 4))
        return (
            others if not readings or any(r.kind != "bias gradient" for r in others) else readings
        )

    def _widths(self, loop: Loop | None, choices: list[tuple[float, Roles]]) -> tuple[int, ...]:
        """The numbers of features that the code may be written for, other than any."""
        ran = any(probe.roles == choices[0][1] and probe.loop == loop for probe in self.ran)
        if ran and self.subject.words & PRODUCT_WORDS:
            return ()
        named = {k - ones for k in self.subject.numbers if 3 < k < 20 for ones in (0, 1)}
        return tuple(sorted(({1, 3, 4} | named) - set(SIZES)))

    def _best(
        self, loop: Loop | None, calls: Iterator[tuple[float, Roles, Layout]]
    ) -> list[Reading]:
        kept: list[Reading] = []
        limit = float("inf")
        for count, (price, roles, layout) in enumerate(calls):
            if time.monotonic() > self._deadline:
                self.obstacle = self.obstacle or TimeoutError()
                break
            if price > limit or self._setbacks > MAX_SETBACKS:
                break
            if any(r.right for r in kept) and roles != kept[0].probe.roles:
                continue
            probe = Probe(self.subject, roles, layout, loop)
            outputs = self.call(
                probe, keep=count < MAX_KEPT and layout.n <= 2 and not probe.is_forced
            )
            readings = Matcher(probe, outputs).readings() if outputs else []
            if _rank(readings) > _rank(kept):
                kept, limit = readings, min(limit, price + MARGIN)
                self.ran[probe] = outputs or {}
                if _is_settled(kept):
                    break
        return kept


def survey(subject: Subject, words: Iterable[str] = ()) -> Survey:
    """Read a function, or its training loop. `words` are the names in the rest of the program."""
    extra = {kind for kind, signs in CONTAINER_WORDS.items() if signs & subject.words}
    extra |= {"matrix"} if CONTAINER_WORDS["matrix"].intersection(words) else set()
    found = Survey(subject, frozenset({"array", "list", *extra}))

    whole = _choices(subject, looping=False)
    looped = _choices(subject, looping=True) if subject.loops else []
    tries = [(loop, looped) for loop in subject.loops[:MAX_LOOPS] if looped]
    if whole and not subject.is_script:
        counts_steps = any(Role.STEPS in roles_of(slot.name) for slot in subject.slots)
        trains = looped and (counts_steps or looped[0][0] < whole[0][0] - 0.5)
        tries.insert(len(tries) if trains else 0, (None, whole))  # type: ignore[arg-type]
    for loop, choices in tries:
        found.readings = found.search(loop, choices)
        if found.readings or (
            loop
            and loop is tries[-1 - (tries[-1][0] is None)][0]
            and any(p.loop for p in found.ran)
        ):
            break
    try:
        for reading in found.readings:
            if reading.right and reading.kind in ("cost", "gradient"):
                reading.measure_penalty()
    except BaseException as error:
        survive(error)
        found.readings, found.ran, found.obstacle = [], {}, error
    return found


def _choices(subject: Subject, *, looping: bool) -> list[tuple[float, Roles]]:
    choices = assignments(subject, looping=looping)
    takes_labels = any(
        roles_of(s.name) == {Role.Y} and s.place == "argument" for s in subject.slots
    )
    if takes_labels or subject.named(f"{COST}|{GRADIENT}"):
        return [(price, roles) for price, roles in choices if LABELLED.intersection(roles)]
    return choices


def _rank(readings: list[Reading]) -> tuple[int, ...]:
    """How good a light some readings show a function in."""
    mistakes = [r.mistake for r in readings if r.mistake]
    return (
        len({r.kind for r in readings if r.right} - {"bias gradient"}),
        bool(readings) and all(r.exact for r in readings),
        bool(readings) and not any(mistake.fault in INDUCED for mistake in mistakes),
        len({r.kind for r in readings}),
    )


def _is_settled(readings: list[Reading]) -> bool:
    """Whether no other way of calling the function could do better."""
    first, kinds = readings[0], {r.kind for r in readings}
    if "probability" in kinds:
        return True
    complete = "cost" in kinds or not first.subject.uses_log or first.probe.loop is not None
    return complete and all(r.right for r in readings) and kinds != {"bias gradient"}
