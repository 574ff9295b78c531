"""Functions that seem meant as a cost or a gradient, yet match nothing: wrong, or not understood?

Such a function is accused only when there is no doubt about how to call it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ._audits import is_truncated, outcome
from ._bindings import ARRAYS, assignments
from ._cases import RATE, SIZES, Case, gentle, wide
from ._conventions import Convention
from ._findings import describe_error
from ._imports import Absent
from ._matching import dw_views, scalar_views
from ._names import COST, GRADIENT, Role, roles_of, suggests
from ._probe import RESULT, Probe
from ._reading import Kind, Reading, View, survive
from ._search import Survey
from ._subjects import Subject
from ._tracing import UNSET, Exhausted
from ._unlisted import BIAS, CRASH, KNOWN, SHAPE, UNKNOWN
from ._values import Leaves

TRAINER = r".*(descen|ascen|train|fit|optimi|sgd|step|update|newton|solve).*"


@dataclass(frozen=True)
class Doubt:
    """A function that could not be judged, and why."""

    subject: Subject
    kind: Kind
    reason: str
    firm: bool = False  # Whether it stands whatever else the file holds.

    @property
    def takes_l2(self) -> bool:
        return any(roles_of(slot.name) == {Role.L2} for slot in self.subject.slots)


def suspects(
    found: Survey, known: Sequence[Reading], *, incomplete: bool, meant: Sequence[Kind] = ()
) -> Iterator[Reading | Doubt]:
    """An accusation or a doubt for each thing that a function seems meant to compute and does not."""
    subject, seen = found.subject, {reading.kind for reading in found.readings}
    if "probability" in seen or "bias gradient" in seen:
        return
    probe, outputs, sure = _likeliest_call(found, known)
    kinds: tuple[Kind, ...] = ("cost", "gradient")
    for kind in (kind for kind in kinds if kind not in seen):
        named = kind in meant or _is_named(found, kind)
        if probe is not None and outputs is not None:
            yield from _mismatch(found, kind, probe, outputs, known, named=named, sure=sure)
        elif named or (
            probe
            and (subject.uses_log if kind == "cost" else subject.uses_exp and not subject.uses_log)
            and _has_data(probe)
        ):
            yield _failure(found, kind, probe, sure=sure, incomplete=incomplete)


def _is_named(found: Survey, kind: Kind) -> bool:
    subject = found.subject
    if kind == "gradient":
        return subject.named(GRADIENT) and not subject.named(r".*(sigm|activ|relu|tanh).*")
    return subject.named(COST) and not subject.named(GRADIENT)


def _has_data(probe: Probe) -> bool:
    labels = {Role.Y, Role.TABLE, Role.PAIRS}
    return any(
        role in labels and (role in roles_of(slot.name) or not roles_of(slot.name))
        for slot, role in probe.bound.items()
    )


def _likeliest_call(
    found: Survey, known: Sequence[Reading]
) -> tuple[Probe | None, Leaves | None, bool]:
    """A call, its outputs if it works, and whether it is surely the call that was meant."""
    subject = found.subject
    if found.readings:
        probe = found.readings[0].probe
        return probe, probe(gentle(probe.layout.n)[0]), True
    looped = [
        (probe, outputs) for probe, outputs in found.ran if probe.loop and _moves(probe, outputs)
    ]
    if looped and (subject.named(TRAINER) or not subject.named(f"{COST}|{GRADIENT}")):
        return *looped[0], False
    choices = assignments(subject, looping=False)
    for other in sorted(
        (r for r in known if r.kind in ("cost", "gradient")), key=lambda r: r.inner
    ):
        hints = {slot.name: role for slot, role in other.probe.bound.items()}
        for _, roles in choices:
            probe = Probe(subject, roles, other.probe.layout)
            if all(
                hints.get(slot.name, role) is role
                for slot, role in zip(subject.slots, roles, strict=True)
            ):
                if all(
                    slot.name in hints or role in roles_of(slot.name)
                    for slot, role in probe.bound.items()
                ):
                    try:
                        return probe, probe(gentle(probe.layout.n)[0]), True
                    except BaseException as error:
                        survive(error)
                        found.failed.insert(0, (probe, error))
                        if not any(p.roles == roles and not p.loop for p, _ in found.ran):
                            return probe, None, True
                break
    best = choices[0][1] if choices else None
    ran = [
        (probe, outputs) for probe, outputs in found.ran if probe.roles == best and not probe.loop
    ]
    for probe, outputs in sorted(ran, key=lambda pair: not any(dw_views(pair[1], pair[0])))[:1]:
        return probe, outputs, _is_plain(probe)
    for probe, outputs in found.ran[:1] if best is None or choices[0][0] >= 1 else ():
        return probe, outputs, False
    failed = [probe for probe, _ in found.failed]
    return (failed[0], None, False) if failed else (None, None, False)


def _is_plain(probe: Probe) -> bool:
    """Whether every input's name says what it is."""
    return all(role in roles_of(slot.name) for slot, role in probe.bound.items())


def _moves(probe: Probe, outputs: Leaves) -> bool:
    theta = probe.layout.theta(gentle(probe.layout.n)[0])
    return not np.array_equal(outputs[probe.state[Role.W]], theta) or Role.W in roles_of(
        str(probe.state[Role.W][-1])
    )


def _mismatch(
    found: Survey,
    kind: Kind,
    probe: Probe,
    outputs: Leaves,
    known: Sequence[Reading],
    *,
    named: bool,
    sure: bool,
) -> Iterator[Reading | Doubt]:
    subject = found.subject
    if not _has_data(probe) and not named:
        return
    partner = next(
        (r for r in [*found.readings, *known] if r.kind in ("cost", "gradient") and r.right), None
    )
    convention = partner.convention if partner else Convention()
    if not probe.has(Role.L2) and convention.penalty.adjustable:
        convention = Convention(convention.sign, convention.summed)
    taken = {view.path for reading in found.readings for view in reading.views}
    free = {path: array for path, array in outputs.items() if path not in taken}
    views = _views(kind, probe, free)
    reading = Reading(probe, kind, views, UNKNOWN, convention)

    if kind == "gradient" and views and _is_update(reading):
        yield _unknown_step(found, reading)
        return
    if kind == "cost" and not (named or subject.uses_log):
        return
    if not views:
        returned = [View(path) for path in free if path[0] == RESULT]
        if named and sure and returned and not probe.loop:
            lone = (
                kind == "gradient"
                and free[returned[0].path].size == 1
                and any(r.kind == "gradient" and len(r.views) == 1 for r in known)
            )
            yield replace(
                reading,
                views=(returned[0],),
                **({"kind": "bias gradient", "mistake": BIAS} if lone else {"mistake": SHAPE}),
            )  # type: ignore[arg-type]
        elif named or (kind == "cost" and probe.loop):
            yield Doubt(found.subject, kind, f"it gives no {kind} that could be found")
        return
    if kind == "gradient" and not (named or subject.uses_exp or found.readings):
        return
    tuned = any(
        isinstance(slot.default, float | int)
        and slot.default not in (0, 1)
        and not roles_of(slot.name)
        for slot in subject.slots
        if slot not in probe.bound and slot.place != "global"
    )
    solves = subject.words & {"solve", "inv", "pinv", "lstsq"}
    exact_place = not probe.loop or probe.has(Role.RATE)
    if sure and exact_place and not tuned and not solves and (named or partner):
        yield (
            replace(reading, mistake=KNOWN["integer-gradient"])
            if is_truncated(reading)
            else reading
        )
    else:
        yield Doubt(
            found.subject,
            kind,
            f"its result matches no {kind} of logistic regression, right or wrong, in any convention tried",
        )


def _views(kind: Kind, probe: Probe, outputs: Leaves) -> tuple[View, ...]:
    if probe.loop and kind == "gradient":
        outputs = {
            path: outputs[path] for role, path in probe.state.items() if role is not Role.RATE
        }
    scalars = scalar_views(outputs)
    if kind == "cost":
        return tuple(
            view for view in scalars if view.path[0] == RESULT or suggests(COST, view.name)
        )[:1]
    for dw, db in dw_views(outputs, probe):
        others = [
            view for view in scalars if view.path != dw.path and not suggests(COST, view.name)
        ]
        return (dw, db) if db else (dw, *others[:1])
    return ()


def _is_update(reading: Reading) -> bool:
    case = gentle(reading.probe.layout.n)[0]
    got = outcome(reading, case)
    near = isinstance(got, np.ndarray) and np.allclose(got[: len(case.w)], case.w, 0, 0.01)
    return bool(reading.probe.loop) or near or reading.subject.named(TRAINER)


def _unknown_step(found: Survey, reading: Reading) -> Reading | Doubt:
    """Newton's method, Adam and the like take other steps than the gradient's. Those cannot be judged."""
    return Doubt(
        found.subject,
        "gradient",
        "its update follows no gradient of logistic regression, right or wrong, that is known",
    )


def _failure(
    found: Survey, kind: Kind, probe: Probe | None, *, sure: bool, incomplete: bool
) -> Reading | Doubt:
    """A function that no call gets a result from."""
    subject = found.subject
    if found.obstacle is not None:
        return Doubt(found.subject, kind, _obstacle(found))
    if probe is None:
        names = ", ".join(str(slot) for slot in subject.slots if slot.default is UNSET)
        return Doubt(
            found.subject,
            kind,
            f"data, labels and weights were not found among its inputs ({names or 'none'})",
        )
    errors = [(p, e) for p, e in found.failed if _is_plain(p) or p is probe] or found.failed
    for failing, error in found.failed:
        if _needs_no_input(error) and not (incomplete and isinstance(error, NameError)):
            return Reading(failing, kind, (View((RESULT,)),), CRASH)
    furthest, error = max(errors, key=lambda pair: pair[0].tracer.lines)
    shape_error = isinstance(error, ValueError | IndexError | TypeError)
    if _is_plain(probe) and not probe.loop and shape_error and _runs_when_square(probe):
        return Reading(probe, kind, (View((RESULT,)),), KNOWN["lost-transpose"])
    plain = (
        _is_plain(furthest)
        and isinstance(error, TypeError)
        and any(text in str(error) for text in ("callable", "argument", "NoneType", "xor"))
    )
    if (sure and shape_error and {Role.X, Role.Y} <= set(probe.roles) & ARRAYS) or plain:
        return Reading(probe if sure else furthest, kind, (View((RESULT,)),), CRASH)
    return Doubt(
        found.subject,
        kind,
        f"no way of calling it worked; the likeliest gave {describe_error(error, subject)}",
    )


def _needs_no_input(error: BaseException) -> bool:
    """Whether an error is the code's own, however it was called."""
    if isinstance(error, UnboundLocalError):
        return False
    removed = isinstance(error, AttributeError) and (
        "module '" in str(error) or "was removed" in str(error)
    )
    return removed or isinstance(error, NameError)


def _runs_when_square(probe: Probe) -> bool:
    case = gentle(probe.layout.n)[0]
    m = len(probe.layout.value(Role.X, case).T) if probe.layout.container == "array" else 0
    try:
        probe(Case(case.w, case.b, case.X[:, :m], case.Y[:m]))
    except BaseException as error:
        survive(error)
        return False
    return probe.layout.samples == "rows" and not found_constant(probe, m)


def found_constant(probe: Probe, m: int) -> bool:
    return m in probe.subject.numbers and m > 2


def _obstacle(found: Survey) -> str:
    match error := found.obstacle:
        case Absent():
            return str(error)
        case Exhausted():
            return "it does not finish, even on five samples"
        case TimeoutError():
            return "it is too slow to probe"
        case EOFError():
            return "it waits for input"
        case SystemExit():
            return "it exits the program"
        case MemoryError():
            return "it ran out of memory"
    assert error is not None
    return f"it stopped with {describe_error(error, found.subject)}"


def is_another_model(cost: Reading, gradient: Reading) -> bool:
    """Whether the gradient is that of the cost, so that together they are some other model."""
    case, h = wide(cost.probe.layout.n)[0], 1e-5
    if gradient.probe.layout.n != cost.probe.layout.n:
        return False
    step = h * np.eye(len(case.w))[0]
    up, down, slope = (
        outcome(r, replace(case, w=case.w + s))
        for r, s in ((cost, step), (cost, -step), (gradient, 0 * step))
    )
    if not (
        isinstance(up, np.ndarray)
        and isinstance(down, np.ndarray)
        and isinstance(slope, np.ndarray)
    ):
        return False
    return bool(slope[0]) and bool(np.isclose((up - down)[0] / (2 * h), slope[0], 1e-4))
