"""From a program's functions to a verdict."""

import contextlib
import io
import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from . import _audits as audits
from ._agreement import disagreements, unexpected
from ._casting import Cast
from ._findings import Finding
from ._loader import Program
from ._names import DRAFT, OTHER, Role
from ._reading import Kind, Reading, View
from ._report import Report, Verdict
from ._search import MATRIX_WORDS, Survey, survey
from ._subjects import Subject
from ._suspects import Doubt, is_another_model, suspects
from ._unlisted import SIGMOID, UNKNOWN

SIGMOID_NAME = r"(\w+_)?(sigmoi?d\w?|sigm?|logistic|expit)(_?(f|fn|func|function))?"
PENALTY_TEXT = {"lambda/2": "λ/2", "lambda/2m": "λ/2m", "lambda": "λ", "lambda/m": "λ/m"}


def judge(
    subjects: Sequence[Subject],
    program: Program,
    chosen: Mapping[Subject, Sequence[Kind]],
    expect: Sequence[str],
) -> Report:
    """Check `subjects`. `chosen` are those that the user named, with what each is said to be."""
    with _quietly(), audits.empty_holds(0.0, subjects):
        matrices = ["matrix"] if any(MATRIX_WORDS & names for names in program.mentions) else []
        surveys = [survey(subject, matrices) for subject in subjects]
        cast = _cast(surveys, program, chosen)
        findings = _findings(cast, surveys, expect)
        return _report(findings, cast, surveys, program)


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Silence the code under test, and leave the random generators as they were."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        stack.enter_context(contextlib.redirect_stdout(_Sink()))
        stack.enter_context(contextlib.redirect_stderr(_Sink()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        yield


def _cast(
    surveys: list[Survey], program: Program, chosen: Mapping[Subject, Sequence[Kind]]
) -> Cast:
    known = [reading for found in surveys for reading in found.readings]
    items: list[Reading | Doubt] = [*known]
    for found in surveys:
        items += suspects(
            found, known, incomplete=program.incomplete, meant=chosen.get(found.subject, ())
        )
    for kind in {kind for kinds in chosen.values() for kind in kinds}:
        named = [subject for subject, kinds in chosen.items() if kind in kinds]
        items = [
            item
            for item in items
            if item.kind != kind
            or item.subject in named
            or (isinstance(item, Reading) and item.is_step and any(map(item.subject.calls, named)))
        ]
    readings = [item for item in items if isinstance(item, Reading)]
    doubts = [item for item in items if isinstance(item, Doubt)]
    unknown = {
        kind: [r for r in readings if r.kind == kind and r.mistake is UNKNOWN]
        for kind in ("cost", "gradient")
    }
    for cost in unknown["cost"]:
        for gradient in (
            g
            for g in unknown["gradient"]
            if is_another_model(cost, g) and not _bad_sigmoid(g.subject, surveys)
        ):
            readings = [r for r in readings if r not in (cost, gradient)]
            doubts += [
                Doubt(
                    r.subject,
                    r.kind,
                    "the cost and the gradient agree with each other, but are not logistic regression's",
                )
                for r in (cost, gradient)
            ]
    return Cast(readings, doubts, program.mentions, list(chosen))


def _bad_sigmoid(subject: Subject | None, surveys: list[Survey]) -> Finding | None:
    """A wrong sigmoid that a function relies on; or, with no function, one that is named as such."""
    helpers = [found for found in surveys if subject is None or subject.calls(found.subject)]
    if any(r.kind == "probability" and r.right for found in helpers for r in found.readings):
        return None
    for found in helpers:
        helper = found.subject
        named = helper.named(SIGMOID_NAME) and not helper.named(r"(d|log|grad|deriv\w*|inv\w*)_.*")
        unnamed = (
            subject
            and helper.uses_exp
            and not helper.uses_log
            and not helper.named(f"{OTHER}|.*(grad|deriv|prime).*")
        )
        for reading in found.readings:
            if (
                reading.kind == "probability"
                and reading.mistake
                and reading.mistake.fault == "sigmoid-formula"
                and (named or subject)
            ):
                return Finding(reading, reading.mistake)
        for probe, outputs in found.ran[:1] if not found.readings and (named or unnamed) else ():
            if set(probe.bound.values()) == {Role.LOGIT} and outputs:
                return Finding(Reading(probe, "probability", (View(next(iter(outputs))),)), SIGMOID)
    return None


def _findings(cast: Cast, surveys: list[Survey], expect: Sequence[str]) -> list[Finding]:
    """Every finding, the most telling first."""
    readings = [r for r in cast.readings if r.kind != "probability"]
    findings = [_audit(reading, cast, surveys) for reading in readings]
    findings += [_bad_sigmoid(doubt.subject, surveys) for doubt in cast.doubts]
    if any(r.probe.has(Role.PROBABILITY) for r in readings):
        # These rely on a forward pass that they do not call.
        findings.append(_bad_sigmoid(None, surveys))
        forward = [
            r
            for r in cast.readings
            if r.kind == "probability" and not r.subject.named(f"{OTHER}|{DRAFT}")
        ]
        for r in forward:
            if r.mistake and not r.probe.has(Role.LOGIT):
                findings.append(_bad_sigmoid(r.subject, surveys) or Finding(r, r.mistake))
            elif r.right and (mistake := audits.saturation(r)):
                findings.append(Finding(r, mistake))
    faulty = [f.reading for f in findings if f and f.fault != "saturation"]
    sound = [r for r in readings if r not in faulty]
    findings += [*unexpected(sound, expect), *disagreements(sound)]

    kept: list[Finding] = []
    for finding in sorted(filter(None, findings), key=_urgency):
        if not any(_repeats(finding, earlier) for earlier in kept):
            kept.append(finding)
    return kept


def _audit(reading: Reading, cast: Cast, surveys: list[Survey]) -> Finding | None:
    if mistake := audits.side_effect(reading):
        return Finding(reading, mistake)
    if reading.mistake:
        if reading.mistake.fault != "crash" or reading.mistake is UNKNOWN:
            if sigmoid := _bad_sigmoid(reading.subject, surveys):
                return sigmoid
        return Finding(reading, reading.mistake, _as_partner(reading, cast))
    if reading.kind == "bias gradient":
        return None
    unstable = audits.saturation(reading)
    if mistake := audits.closer_look(
        reading, unstable=unstable is not None and unstable.name == "clipped-probability"
    ):
        convention = reading.convention
        usual = convention.named_penalty(
            "lambda/2" if convention.summed else "lambda/2m", intercept=False
        )
        penalty = (
            convention.penalty
            if mistake.fault not in ("regularisation", "cost-formula")
            else usual
            if reading.probe.has(Role.L2)
            else type(usual)()
        )
        wanted = replace(
            convention, penalty=penalty, sign=1 if reading.is_step else convention.sign
        )
        return Finding(
            reading,
            mistake,
            _as_partner(reading, cast) or wanted if not reading.is_step else wanted,
        )
    idle = (
        not cast.is_used(reading.subject)
        and not reading.inner
        and reading.subject not in cast.chosen
    )
    if unstable and not (
        idle
        and any(
            cast.is_used(r.subject) and not r.inner and r.takes_l2 == reading.takes_l2
            for r in cast.rivals(reading)
        )
    ):
        return Finding(reading, unstable)
    return None


def _as_partner(reading: Reading, cast: Cast):  # type: ignore[no-untyped-def]
    """The convention of the right function that goes with a wrong one."""
    partners = [
        r
        for r in cast.readings
        if r.right
        and r.kind != reading.kind
        and r.kind in ("cost", "gradient")
        and not r.inner
        and r.takes_l2 == reading.takes_l2
    ]
    return partners[0].convention if partners and not reading.is_step else None


def _urgency(finding: Finding) -> tuple[bool, ...]:
    return (
        finding.fault == "saturation",
        finding.fault is None,
        finding.reading.inner and finding.fault not in ("sign",),
        finding.fault != "sigmoid-formula",
        finding.reading.inner,
        len(finding.reading.subject.reach) > 99,
    )


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Whether a finding only echoes one in the same function or in one that it calls."""
    subject, other = finding.reading.subject, earlier.reading.subject
    if subject is other:
        return finding.fault == earlier.fault or (
            finding.where == earlier.where and finding.fault != "saturation"
        )
    alike = (finding.fault == "saturation") == (earlier.fault == "saturation")
    return alike and (
        subject.calls(other) or (other.calls(subject) and finding.fault == earlier.fault)
    )


def _report(findings: list[Finding], cast: Cast, surveys: list[Survey], program: Program) -> Report:
    readings = [r for r in cast.readings if r.kind != "probability"]
    conventions: dict[str, str] = {}
    for reading in readings:
        conventions.setdefault(
            reading.subject.name, _convention([r for r in readings if r.subject is reading.subject])
        )
    doubts = {doubt.subject.name: doubt.reason for doubt in cast.doubts} | program.broken
    not_checked = {}
    for subject in (found.subject for found in surveys):
        callers = [r.subject.name for r in readings if r.subject.calls(subject)]
        if subject.name not in conventions and not callers and not subject.is_script:
            not_checked[subject.name] = cast.left_out.get(subject, "neither a cost nor a gradient")
    not_checked |= doubts

    wrong = [f for f in findings if f.fault != "saturation"]
    verdict: Verdict = (
        "wrong"
        if wrong
        else "unclear"
        if cast.doubts or not readings or _lost(program, readings)
        else "unstable"
        if findings
        else "correct"
    )
    lines = [finding.describe() for finding in findings]
    if verdict == "unclear":
        reasons = [f"{name}: {reason}." for name, reason in doubts.items()]
        lines = (
            reasons
            or [
                "No cost or gradient of logistic regression was found in a function, a method or a training loop."
            ]
        ) + lines
    lines += [f"Checked {name}: {text}." for name, text in conventions.items()]
    for kind in ("cost", "gradient"):
        if readings and not any(r.kind == kind for r in readings):
            lines.append(f"No {kind} was checked.")
    if rest := {
        name: why for name, why in not_checked.items() if verdict != "unclear" or name not in doubts
    }:
        for why in dict.fromkeys(rest.values()):
            lines.append(
                f"Not checked: {', '.join(name for name in rest if rest[name] == why)} ({why})."
            )
    report = Report(
        verdict, "\n".join(lines + program.notes), conventions=conventions, not_checked=not_checked
    )
    if verdict in ("wrong", "unstable"):
        first, subject = findings[0], findings[0].reading.subject
        return replace(
            report, fault=first.fault, where=first.where, function=subject.name, place=subject.place
        )
    return report


def _lost(program: Program, readings: list[Reading]) -> bool:
    """Whether a definition that could not be loaded may be the cost or the gradient."""
    from ._names import COST, GRADIENT, suggests

    both = {"cost", "gradient"} <= {r.kind for r in readings}
    return any(not both or suggests(f"{COST}|{GRADIENT}", name) for name in program.broken)


def _convention(readings: list[Reading]) -> str:
    """How a function was called, and what it computes, in words."""
    probe = readings[0].probe
    layout = probe.layout
    symbols = {
        Role.X: "X",
        Role.Y: "y",
        Role.W: "w" if layout.intercept == "separate" else "θ",
        Role.B: "b",
        Role.L2: "λ",
        Role.PROBABILITY: "probabilities",
        Role.LOGIT: "logits",
        Role.SAMPLES: "m",
        Role.FEATURES: "n",
    }
    inputs = [
        (f"{slot}={symbol}" if str(slot) != symbol else symbol)
        for slot, role in probe.bound.items()
        for symbol in [symbols.get(role, role.name.lower())]
        if role not in (Role.ONE, Role.TOLERANCE, Role.HISTORY)
    ]
    kinds = dict.fromkeys("update" if r.is_step else r.kind for r in readings)
    parts = [f"{' and '.join(kinds)} of ({', '.join(inputs)})"]
    if probe.has(Role.X):
        parts.append(
            {
                "rows": "samples as rows",
                "columns": "samples as columns",
                "sets of one": "one sample at a time",
                "one by one": "one sample at a time",
            }.get(layout.samples, layout.samples)
        )
    if {layout.w, layout.y} - {"flat", "scalar"}:
        parts.append(f"{layout.w} w and {layout.y} y")
    if layout.intercept != "separate":
        parts.append(
            {
                "ones first": "any intercept as a first column of ones",
                "ones last": "a last column of ones",
            }.get(layout.intercept, f"intercept {layout.intercept} in θ")
        )
    parts.append("labels ±1" if layout.labels == "±1" else "labels 0/1")
    best = max(readings, key=lambda r: (r.right, r.is_step))
    if best.right or best.mistake.steps:  # type: ignore[union-attr]
        words = [
            w
            for w in best.convention.words
            if not (best.is_step and (w in ("descent", "ascent") or best.is_stochastic))
        ]
        parts += [
            f"penalty {PENALTY_TEXT[w]}" if w in PENALTY_TEXT else w.replace("-", " ")
            for w in words
        ]
    return "; ".join([parts[0], ", ".join(parts[1:])])
