"""Decide which functions are the file's logistic regression, and which are helpers or decoys."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ._cases import gentle
from ._names import COST, DRAFT, GRADIENT, LINEAR, OTHER
from ._reading import Reading
from ._subjects import Subject
from ._suspects import Doubt
from ._unlisted import SHAPE, UNKNOWN

SQUARED = {"squared-error", "squared-error-of-logit", "squared-prediction"}


@dataclass
class Cast:
    """The readings that count, the doubts that stand, and why each of the rest was left out."""

    readings: list[Reading]
    doubts: list[Doubt]
    mentions: Sequence[set[str]]  # The names in each statement of the file.
    chosen: Sequence[Subject]  # Those that the user named.
    left_out: dict[Subject, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.everything = list(self.readings)
        self._drop(lambda r: self._estimate(r))
        self._drop(lambda r: self._other_model(r))
        self._drop(lambda r: self._superseded(r))
        self.doubts = [doubt for doubt in self.doubts if self._stands(doubt)]

    def _drop(self, why_not) -> None:  # type: ignore[no-untyped-def]
        reasons = {r: why_not(r) for r in self.readings if r.subject not in self.chosen}
        self.left_out |= {r.subject: reason for r, reason in reasons.items() if reason}
        self.readings = [r for r in self.readings if not reasons.get(r)]

    def rivals(self, reading: Reading | Doubt) -> list[Reading]:
        """The other functions' right readings of the same kind."""
        return [
            r
            for r in self.readings
            if r.kind == reading.kind and r.right and r.subject is not reading.subject
        ]

    def is_used(self, subject: Subject) -> bool:
        return any(subject.name.rpartition(".")[2] in names for names in self.mentions)

    def used_together(self, one: Subject, other: Subject) -> bool:
        names = {subject.name.rpartition(".")[2] for subject in (one, other)}
        return (
            one is other
            or one.calls(other)
            or other.calls(one)
            or any(names <= m for m in self.mentions)
        )

    def _estimate(self, reading: Reading) -> str | None:
        if reading.kind != "gradient" or reading.inner:
            return None
        costs = [
            r.subject
            for r in self.everything
            if r.kind == "cost" and reading.subject.calls(r.subject)
        ]
        if (
            costs
            and reading.mistake is not SHAPE
            and reading.probe.tracer.calls[costs[0].function.__code__] > 2
            and not reading.probe.layout.per_sample
        ):
            return "it estimates the gradient from the cost"
        return None

    def _other_model(self, reading: Reading) -> str | None:
        """Linear regression and the squared error give the same numbers as some mistakes do."""
        subject, mistake = reading.subject, reading.mistake
        if mistake is None:
            return None
        if reading.kind == "probability":
            return (
                "it gives logits"
                if mistake.fault == "missing-sigmoid" and not subject.named(".*proba.*")
                else None
            )
        if subject.named(OTHER) and (
            mistake in (UNKNOWN, SHAPE) or mistake.fault in ("scale", "log-base", "crash")
        ):
            return "it seems to be something else"
        named = lambda name: [r for r in self.everything if r.mistake and r.mistake.name == name]  # noqa: E731
        linear_costs = named("squared-error-of-logit")
        linear = [r for r in named("missing-sigmoid") if r.kind == "gradient"]
        logistic = [
            r for r in self.everything if r not in linear + linear_costs and r.kind != "probability"
        ]
        with_logistic = any(
            self.used_together(subject, r.subject) and r.kind != reading.kind for r in logistic
        )
        if mistake.name in SQUARED:
            is_metric = subject.named(LINEAR) or not (subject.named(COST) or with_logistic)
            belongs_to_linear = mistake.name == "squared-error-of-logit" and (
                linear or not logistic
            )
            in_loop = reading.inner and not reading.views[0].name.lower().startswith(
                ("cost", "loss", "j")
            )
            if self.rivals(reading) or is_metric or belongs_to_linear or in_loop:
                return "it is a squared error"
        if (
            mistake.fault == "extra-sigmoid-derivative"
            and self.rivals(reading)
            and (named("squared-error") or subject.named(LINEAR))
        ):
            return "it is the gradient of a squared error"
        if reading in linear and not any(
            r.right and subject.calls(r.subject) and r.kind == "gradient" for r in logistic
        ):
            if any(subject.calls(r.subject) for r in linear):
                return "it only passes on another function's result"
            rivals = [r for r in self.rivals(reading) if r.takes_l2 or not reading.takes_l2]
            own = [r for r in linear if not any(r.subject.calls(other.subject) for other in linear)]
            has_sigmoid = (
                any(r.kind == "probability" and r.right for r in self.everything)
                or subject.uses_exp
            )
            if (
                rivals
                or subject.named(LINEAR)
                or not (
                    logistic
                    or has_sigmoid
                    or any("logistic" in n.lower() or "sigm" in n for m in self.mentions for n in m)
                )
            ):
                return "it is linear regression"
            if linear_costs and not with_logistic and len(own) <= len(linear_costs):
                if not any(self.used_together(subject, r.subject) for r in linear_costs):
                    self.doubts.append(
                        Doubt(
                            subject,
                            "gradient",
                            "it is linear regression's gradient, or lacks its sigmoid",
                        )
                    )
                return "it is linear regression"
        return None

    def _superseded(self, reading: Reading) -> str | None:
        """Whether a reading can be passed over because another function does its job rightly."""
        subject, rivals = reading.subject, self.rivals(reading)
        if reading.kind == "probability" or not rivals:
            return None
        if subject.named(DRAFT) or (subject.named(OTHER) and not reading.right):
            return "its name sets it aside"
        if reading.right:
            return None
        guessed = reading.mistake in (UNKNOWN, SHAPE) or (
            reading.mistake and reading.mistake.fault == "crash" and not reading.inner
        )
        for caller in (r for r in rivals if r.subject.calls(subject)):
            if not caller.inner or guessed:
                return f"it is a part of {caller.subject.name}"
        if reading.inner:
            return "it is only watched" if reading.kind == "cost" and guessed else None
        named = subject.named(COST if reading.kind == "cost" else GRADIENT) or any(
            r.subject is subject and r.right for r in self.readings
        )
        if reading.takes_l2 and not any(r.takes_l2 for r in rivals) and (named or not guessed):
            return None
        if not named and (guessed or any(subject.calls(r.subject) for r in rivals)):
            return "it seems to be something else"
        outer = [r for r in rivals if not r.subject.calls(subject)]
        idle = not self.is_used(subject) and any(self.is_used(r.subject) or r.inner for r in outer)
        if idle and guessed:
            return "nothing uses it"
        if idle or (
            guessed
            and reading.mistake is not None
            and reading.mistake.fault != "crash"
            and not self.is_used(subject)
        ):
            option = "--cost" if reading.kind == "cost" else "--gradient"
            self.doubts.append(
                Doubt(
                    subject,
                    reading.kind,
                    f"it is wrong but unused, and {rivals[0].subject.name} is right; say which counts with {option}",
                    firm=True,
                )
            )
            return "nothing uses it"
        return None

    def _stands(self, doubt: Doubt) -> bool:
        """A doubt matters unless something else settles what it is about."""
        subject = doubt.subject
        if doubt.firm or subject in self.chosen:
            return True
        if subject.named(f"{OTHER}|{DRAFT}|{LINEAR}"):
            return False
        others = [r for r in self.readings if r.kind == doubt.kind]
        if any(
            r.subject.calls(subject) for r in self.readings if r.kind in (doubt.kind, "gradient")
        ):
            return not others
        if not others:
            return True
        return (
            doubt.takes_l2
            and not any(r.takes_l2 for r in others)
            and subject.named(f"{COST}|{GRADIENT}")
            and not subject.loops
        )
