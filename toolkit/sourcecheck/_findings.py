"""A finding: a mistake pinned on a function, in words, with the smallest input that shows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..testing.mistakes import Mistake
from ._audits import STALE, close, empty_holds, outcome, overwritten
from ._bindings import ARRAYS
from ._cases import Case, by_hand, saturated, wide
from ._conventions import Convention
from ._names import Role
from ._reading import Reading
from ._subjects import Subject, place
from ._unlisted import CARRIED, CRASH, SHAPE, UNKNOWN, UNVISITED

# Names that older courses use, and what has taken their place.
REMOVED = {
    **{"float": "float", "int": "int", "bool": "bool", "float_": "float", "xrange": "range"},
    **{"mat": "np.asmatrix", "asfarray": "np.asarray", "asscalar": "float", "Inf": "np.inf"},
}


@dataclass(frozen=True)
class Finding:
    """`wanted` is the convention that the function should follow, where that is not its own."""

    reading: Reading
    mistake: Mistake
    wanted: Convention | None = None
    note: str = ""

    @property
    def fault(self) -> str | None:
        return None if self.mistake is UNKNOWN else self.mistake.fault

    @property
    def where(self) -> str:
        kind = self.reading.kind
        return {"probability": "sigmoid", "bias gradient": "gradient"}.get(kind, kind)

    def describe(self) -> str:
        subject = self.reading.subject
        fix, shown = self.mistake.fix, self._example()
        if self.mistake is CRASH:
            fix = _replacement(outcome(self.reading, wide(self.reading.probe.layout.n)[0])) or fix
        lines = [
            f"{subject.name} ({subject.place}): {self.mistake.description} {self.note}".rstrip(),
            *(f"  {label + ':':9} {text}" for label, text in shown),
            f"  Fix:      {fix}",
            f"  Read:     derivations/{self.mistake.chapter}",
        ]
        return "\n".join(lines)

    def _example(self) -> list[tuple[str, str]]:
        """The first case that shows the mistake: with finite numbers, if any does."""
        fallback: list[tuple[str, str]] = []
        stale = STALE if self.mistake.name == "empty-accumulator" else 0.0
        with empty_holds(stale, [self.reading.subject]):
            for reading, case in self._cases():
                shown, clear = self._show(reading, case)
                if shown and clear:
                    return [("Input", _inputs(reading, case)), *shown]
                if shown and not fallback:
                    fallback = [("Input", _inputs(reading, case)), *shown]
        return fallback

    def _cases(self) -> Iterator[tuple[Reading, Case]]:
        n = self.reading.probe.layout.n
        logits = (40, -40, 1000, -1000) if self.fault == "saturation" else ()
        for width in dict.fromkeys([1, n]):
            reading = self.reading.resized(width)
            if width == n or _runs_alike(reading, self.reading):
                yield from ((reading, case) for case in by_hand(width, logits))
        yield from ((self.reading, case) for case in (saturated(n) if logits else wide(n)))

    def _show(self, reading: Reading, case: Case) -> tuple[list[tuple[str, str]], bool]:
        """Got and expected, if they differ, and whether that is the mistake itself showing."""
        if self.mistake is UNVISITED:
            return [], False
        got = outcome(
            reading, case, passes=2 if self.mistake is CARRIED and reading.probe.loop else 1
        )
        expected = reading.expected(case, self.wanted)
        wanted = ("Expected", _named(reading, expected))
        if isinstance(got, BaseException):
            arithmetic = isinstance(got, ArithmeticError) or "math domain" in str(got)
            clear = self.fault == "crash" or (self.fault == "saturation" and arithmetic)
            return [("Got", describe_error(got, reading.subject)), wanted], clear
        if self.fault == "mutates-input":
            for slot in overwritten(reading.probe, case):
                after = f"{slot} = {_text(reading.probe.given[slot])} after the call"
                return [("Got", after), ("Expected", f"{slot} unchanged")], True
            return [], False
        if self.mistake is SHAPE:
            size = reading.probe(case)[reading.views[0].path].size
            shown = [("Got", f"{size} number{'s' * (size != 1)}"), wanted]
            return (shown if size != expected.size else []), True
        if self.fault == "crash" or close(got, expected, 1e-3) or got.shape != expected.shape:
            return [], False
        text = _named(reading, got)
        if self.mistake.name == "empty-accumulator":
            text += f", if the memory held {STALE:g}"
        elif self.mistake is CARRIED:
            text += ", after earlier results"
        return [("Got", text), wanted], self.fault == "saturation" or bool(np.isfinite(got).all())


def _runs_alike(narrow: Reading, reading: Reading) -> bool:
    """Whether a function takes one feature as it takes two, the second being zero."""
    case = next(case for case in by_hand(1) if case.m == 3 and case.b and case.w[0])
    pad = reading.probe.layout.n - 1
    padded = Case(
        np.pad(case.w, (0, pad)), case.b, np.pad(case.X, [(0, pad), (0, 0)]), case.Y, case.l2
    )
    one, two = outcome(narrow, case), outcome(reading, padded)
    if isinstance(one, BaseException) or isinstance(two, BaseException):
        return type(one) is type(two)
    return len(one) > 0 and np.allclose(one[0], two[0], equal_nan=True)


def _inputs(reading: Reading, case: Case) -> str:
    probe = reading.probe
    if probe.layout.per_sample and case.m > 1:
        probe = probe.relaid(
            samples="one feature" if probe.layout.w == "scalar" else "rows", y="flat"
        )
    values = probe.inputs(case)
    shown = {Role.B, Role.L2, Role.SAMPLES, *ARRAYS} - ({Role.W, Role.B} if probe.loop else set())
    parts = [
        f"{slot} = {_text(values[slot])}" for slot, role in probe.bound.items() if role in shown
    ]
    if probe.loop:
        theta, separate = probe.layout.theta(case), probe.layout.intercept == "separate"
        parts.append(f"one step from weights {_text(theta)}" + f" and bias {case.b:g}" * separate)
    return ", ".join(parts)


def _named(reading: Reading, values: Any) -> str:
    if reading.kind != "gradient":
        return _text(values[0])
    layout = reading.probe.layout
    if len(values) == layout.n:
        text = f"dw = {_text(values)}"
    elif layout.intercept == "separate":
        text = f"dw = {_text(values[:-1])}, db = {_text(values[-1])}"
    else:
        text = _text(np.roll(values, layout.intercept.endswith("first")))
    return f"a step of −rate × ({text})" if reading.is_step else text


def _text(value: Any) -> str:
    """A value as one would type it, to four figures."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_text, value))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if np.ndim(value):
        return _text(np.asarray(value).tolist())
    return f"{round(float(value), 8) + 0.0:.4g}"


def describe_error(error: BaseException, subject: Subject) -> str:
    """An exception in one line, with the place in the learner's code that raised it."""
    text = type(error).__name__
    if detail := str(error).strip():
        text += f": {detail.splitlines()[0][:200]}"
    where, traceback = "", error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename in subject.files:
            where = f" ({place(traceback.tb_frame.f_code, traceback.tb_lineno)})"
        traceback = traceback.tb_next
    return text + where


def _replacement(error: object) -> str | None:
    if not isinstance(error, AttributeError | NameError):
        return None
    name = error.name or "".join(re.findall(r"(?:attribute '|`np\.)(\w+)", str(error))[:1])
    return f"`{name}` no longer exists; write `{REMOVED[name]}`." if name in REMOVED else None
