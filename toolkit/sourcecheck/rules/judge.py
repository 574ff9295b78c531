"""Apply the rules to a program's surveys, and give the findings, the most telling first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..bind import syntax
from ..bind.names import (
    ASIDE,
    COST,
    PREDICTOR,
    PROBABILITIES,
    SIGMOID_FUNCTION,
    SOFTMAX_FUNCTION,
    Role,
)
from ..bind.search import Survey
from ..models.cases import wide
from ..models.conventions import Convention
from ..run.loader import Program
from ..run.outdated import removed_names
from .argument_order import crossed_in_a_run, crossed_in_the_text
from .doubts import doubt_about, global_for_argument, may_be_explained, unless_guessed
from .errors import describe_error, fits_no_shape, is_undefined, line_of, slip_in_training_shapes
from .examine import examine, ignores_l2, saturation
from .expect import unexpected
from .pairing import disagreements, is_only_logged
from .predictors import is_predictor, unlike_training, unread_predictor
from .reading import FORWARD_KINDS, Doubt, Finding, Kind, Reading, attempt
from .relevance import Relevant
from .training import ignored_rate, missing_start
from .unfinished import blanks, lost_result
from .unmatched import Unmatched


@dataclass
class Judgement:
    """What counts in a program, and what is wrong with that."""

    surveys: list[Survey]
    program: Program
    expect: Sequence[str]

    def __post_init__(self) -> None:
        self.blank = blanks([found.subject for found in self.surveys])
        self.known = [reading for found in self.surveys for reading in found.readings]
        self.forward = [r for r in self.known if r.kind in FORWARD_KINDS]
        self.relevant = self._relevant()
        self.readings = self.relevant.readings
        self.remarks = [*self._excuse_scales()]
        found = [crossed_in_a_run(r) or examine(r, self._wanted(r)) for r in self.readings]
        found = [f for f in found if f and not self._is_spare(f)]
        found += map(self._examine_forward, self.forward)
        faulty = [f.reading for f in found if f and f.fault != "saturation"]
        sound = [r for r in self.readings if r.right and r not in faulty]
        found += [*unexpected(sound, self.expect), *disagreements(sound)]
        found += [] if self.program.absent or self.program.unread else map(missing_start, sound)
        trainers = [r.subject for r in sound if r.is_step and r.subject.cut_from is None]
        trainers += [s.subject for s in self.surveys if any(map(s.subject.calls, trainers))]
        found += map(ignored_rate, trainers)
        found += map(crossed_in_the_text, (r for r in self.known if r.right and r not in faulty))
        found += [*map(self._crash, self.surveys), *self._unfinished(), *self._outdated()]
        found += self._unlike_training()
        unread = self.program.unread
        found = [f for f in found if f and not may_be_explained(f, self.relevant, unread)]
        self.findings: list[Finding] = []
        for finding in map(unless_guessed, sorted(filter(None, found), key=_urgency)):
            if isinstance(finding, Doubt):
                self.relevant.doubts.append(finding)
            elif not any(_echoes(finding, earlier) for earlier in self.findings):
                self.findings.append(finding)
        self.relevant.doubts += filter(None, map(global_for_argument, sound))
        may_be_correct = not self.findings or "textbook" in self.expect
        doubts = (unread_predictor(s, self.known, strict=may_be_correct) for s in self.surveys)
        self.relevant.doubts += filter(None, doubts)
        idle = (r.subject.name for r in sound if ignores_l2(r) and not r.inner)
        self.remarks += [f"{name} takes a λ that has no effect." for name in idle]

    def _relevant(self) -> Relevant:
        items: list[Reading | Doubt | None] = [r for r in self.known if r not in self.forward]
        for found in self.surveys:
            items += Unmatched(found, self.known, self.program).charges()
        wanted = [item for item in items if item and self._is_wanted(item)]
        wanted = [(doubt_about(x) or x) if isinstance(x, Reading) else x for x in wanted]
        readings = [item for item in wanted if isinstance(item, Reading)]
        doubts = [item for item in wanted if isinstance(item, Doubt)]
        return Relevant(readings, doubts, self.program.mentions)

    def _is_wanted(self, item: Reading | Doubt) -> bool:
        """Once the user names a cost or a gradient, only it counts, with updates that use it."""
        if any(blank.function in item.subject.reach for blank in self.blank):
            return False
        named = [found.subject for found in self.surveys if item.kind in found.subject.chosen_as]
        uses_it = isinstance(item, Reading) and item.is_step and any(map(item.subject.calls, named))
        return not named or item.subject in named or uses_it

    def _excuse_scales(self) -> Iterator[str]:
        """A cost that is only logged may be any multiple of the one that the step descends."""
        steps = {r.convention.summed for r in self.readings if r.is_step and not r.is_stochastic}
        for cost in (r for r in self.readings if r.kind == "cost"):
            if {"mean", "sum"} & set(self.expect) or not is_only_logged(cost, self.readings):
                continue
            if cost.fault == "scale" and cost.factor:
                cost.mistake, cost.scaled = None, cost.factor
            if cost.right and (cost.scaled != 1 or {not cost.convention.summed} == steps):
                yield f"The cost in {cost.subject.name} is only logged, and differs in scale."

    def _wanted(self, reading: Reading) -> Convention:
        """The convention that a wrong function should follow: its right partner's, or its own."""
        if reading.is_step:
            return replace(reading.convention, sign=1)
        for other in (r for r in self.readings if r.right and r.takes_l2 == reading.takes_l2):
            partner = {other.kind, reading.kind} == {"cost", "gradient"} and not other.inner
            if partner and None not in (other.convention.summed, reading.convention.summed):
                return other.convention
        return reading.convention

    def _is_spare(self, finding: Finding) -> bool:
        """A naive form does no harm if it is a library's metric, or unused beside a stable one."""
        reading, is_used = finding.reading, self.relevant.is_used
        if not reading or finding.fault != "saturation":
            return False
        if reading.inner:
            own = reading.subject.words & {"sklearn", "log_loss", "log"}
            return reading.kind == "cost" and own == {"sklearn", "log_loss"}
        rivals = (r.subject for r in self.relevant.rivals(reading) if not r.inner)
        return any(map(is_used, rivals)) and not is_used(reading.subject)

    def _unlike_training(self) -> Iterator[Finding | None]:
        subjects = [found.subject for found in self.surveys]
        for reading in (r for r in self.forward if r.right and is_predictor(r.subject)):
            if isinstance(charge := unlike_training(reading, self.readings, subjects), Doubt):
                self.relevant.doubts.append(charge)
            else:
                yield charge

    def _crash(self, found: Survey) -> Finding | None:
        """An error that no inputs avoid: in a forward pass, or in a trainer after one step."""
        subject, steps = found.subject, [r for r in found.readings if r.is_step]
        runs = (attempt(replace(r.probe).whole, wide(r.size)[2]) for r in steps)
        errors = [run for run in runs if isinstance(run, BaseException)]
        computes = subject.uses_exp or (subject.multiplies and subject.takes_features)
        is_forward = subject.named(PREDICTOR) or (computes and not subject.named(ASIDE))
        errors += found.failed.values() if is_forward and not found.ran else ()
        is_model = self.known or self.relevant.doubts
        slip = slip_in_training_shapes(found) if is_predictor(subject) else None
        for error in errors if is_model and subject not in self.blank else ():
            is_unknown = isinstance(error, NameError) and is_undefined(error, subject, self.program)
            if is_unknown or (error is slip and fits_no_shape(error)):
                note, line = f"{describe_error(error, subject)}.", line_of(error, subject.files)
                kind: Kind = "prediction" if subject.named(PREDICTOR) else "gradient"
                return Finding("crash", note=note, affects=kind, subject=subject, line=line)
        return None

    def _examine_forward(self, reading: Reading) -> Finding | None:
        """What is wrong with a sigmoid, some probabilities or a prediction."""
        subject, name = reading.subject, reading.mistake and reading.mistake.name
        if subject.named(ASIDE) or subject in self.blank:
            return None
        if reading.kind == "prediction":
            return Finding(name, reading) if name and subject.named(PREDICTOR) else None
        fed = [r for r in self.readings if r.probe.has(Role.PROBABILITY)]
        callers = [r for r in self.known if r.subject.calls(subject) and r.kind != "prediction"]
        kinds = [r.kind for r in callers or fed]
        affects: Kind = "cost" if "cost" in kinds else "gradient"
        if name is None:
            name = saturation(reading) if fed or not self.readings else None
        elif not _claims_probabilities(reading):
            return None
        elif any(r.right and r.matched for r in callers) and not subject.named(PREDICTOR):
            return None  # Its callers make up for it, and it answers to no one else.
        return Finding(name, reading, affects=affects) if name else None

    def _unfinished(self) -> Iterator[Finding]:
        lost = {s.subject: line for s in self.surveys if (line := lost_result(s.subject))}
        for subject, line in (lost | self.blank).items():
            name = "unfinished" if subject in self.blank else "missing-return"
            kind: Kind = "cost" if subject.named(COST) else "gradient"
            at = (subject.function.__code__.co_filename, line)
            yield Finding(name, affects=kind, subject=subject, line=at)

    def _outdated(self) -> Iterator[Finding]:
        """What no longer runs: anywhere in the file, and in other files' functions that count."""
        readings = self.readings + [r for r in self.forward if r.subject.named(PREDICTOR)]
        code = [(file, syntax.nodes_in(file)) for file in sorted(self.program.own)]
        code += [(r.subject.function.__code__.co_filename, r.subject.nodes) for r in readings]
        defined = {name for name, x in self.program.definitions if syntax.library(x) != "numpy"}
        uses = self.program.outdated + [u for part in code for u in removed_names(*part, defined)]
        uses += [use for r in readings for use in r.probe.outdated]
        is_model = self.known or self.relevant.doubts
        for use in {use.old: use for use in reversed(uses) if is_model}.values():
            at, note = (use.filename, use.line), f"It has {use.old}: write {use.new}."
            owners = ((r.kind, r.subject) for r in readings if at in r.subject.lines)
            kind, subject = next(owners, (None, None))
            yield Finding("outdated-code", note=note, affects=kind, subject=subject, line=at)


def _claims_probabilities(reading: Reading) -> bool:
    """Whether a wrong forward pass is meant to give probabilities, rather than logits or a part."""
    if reading.fault == "missing-sigmoid":
        return reading.subject.named(PROBABILITIES)
    is_named = reading.subject.named(f"{SIGMOID_FUNCTION}|{SOFTMAX_FUNCTION}|softmax.*")
    return is_named or reading.probe.has_features


def _urgency(finding: Finding) -> tuple[int, ...]:
    """The mathematics first, named before unnamed, and a helper before those that call it."""
    later = ["predict", "unfinished", None, "crash", "saturation"]
    depth = len(finding.subject.reach) if finding.subject else 0
    return (
        finding.name == "outdated-code" or finding.fault == "saturation",
        later.index(finding.fault) if finding.fault in later else -1,
        bool(finding.reading and finding.reading.inner),
        finding.fault != "sigmoid-formula",
        finding.where != "cost" if finding.fault == "saturation" else depth,
    )


def _echoes(finding: Finding, earlier: Finding) -> bool:
    """Whether a finding only repeats one in the same function, or in one that it calls."""
    subject, other = finding.subject, earlier.subject
    alike = (finding.fault == "saturation") == (earlier.fault == "saturation")
    if finding.name == "outdated-code" or not (subject and other and alike):
        return False
    if subject.name == other.name:
        return finding.fault == earlier.fault or finding.where == earlier.where
    return subject.calls(other) or (other.calls(subject) and finding.fault == earlier.fault)
