"""A cost and a gradient that are each right in some convention must be right in the same one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ._conventions import GROUPS, PENALTIES, Convention, Penalty
from ._audits import has_unusual_penalty
from ._findings import Finding
from ._layouts import BATCHES
from ._names import LIKELIHOOD, Role, suggests
from ._reading import Reading
from ._unlisted import BIAS, FACTOR, KNOWN, PENALTY, SHAPES


def disagreements(readings: Sequence[Reading]) -> Iterator[Finding]:
    """Findings among right readings. Each gradient needs a cost, if there are any, that it fits."""
    outer = [r for r in readings if not _is_wrapped(r, readings, same_sign=True)]
    costs = [r for r in outer if r.kind == "cost"]
    gradients = [r for r in outer if r.kind == "gradient"]
    own = [
        g for g in gradients if not (g.inner and any(g.subject.calls(h.subject) for h in gradients))
    ]
    for gradient in own:
        # An update may supply the 1/m, the sign or the penalty that its gradient leaves out.
        forms = [gradient] + [
            g
            for g in gradients
            if g.inner and (g.subject.calls(gradient.subject) or g.subject is gradient.subject)
        ]
        partners = _partners(gradient, costs)
        clashes = [_clash(cost, form, forms, gradients) for cost in partners for form in forms]
        if clashes and all(clashes):
            yield next(filter(None, clashes))
        elif not any(cost.convention.penalty for cost in partners) and has_unusual_penalty(
            gradient
        ):
            yield _unusual(gradient)
        yield from _bias(gradient, outer)
    for cost in (cost for cost in costs if cost.convention.penalty and not cost.inner):
        partners = [g for g in gradients if g.takes_l2]
        clashes = [_clash(cost, g, partners, gradients) for g in partners]
        if clashes and all(clashes):
            yield next(filter(None, clashes))
        elif not partners and has_unusual_penalty(cost):
            yield _unusual(cost)


def _is_wrapped(reading: Reading, readings: Sequence[Reading], *, same_sign: bool) -> bool:
    """Whether it only serves another function of its kind, as a sum serves a mean."""
    return any(
        other.kind == reading.kind
        and other.subject.calls(reading.subject)
        and not other.inner
        and (other.convention.sign == reading.convention.sign or not same_sign)
        and (reading.convention.penalty or not other.convention.penalty)
        for other in readings
    )


def _partners(gradient: Reading, costs: list[Reading]) -> list[Reading]:
    """The costs that a gradient is meant to go with."""
    for related in (
        lambda cost: cost.subject is gradient.subject,
        lambda cost: type(cost.subject.instance) is type(gradient.subject.instance),
        lambda cost: cost.takes_l2 == gradient.takes_l2,
    ):
        costs = [cost for cost in costs if related(cost)] or costs  # type: ignore[no-untyped-call]
    return sorted(costs, key=lambda cost: cost.inner)


def _clash(
    cost: Reading, gradient: Reading, forms: list[Reading], gradients: list[Reading]
) -> Finding | None:
    """The first way in which the gradient is not that of the cost."""
    c, g = cost.convention, gradient.convention
    summed = None if gradient.is_stochastic else g.summed
    for one, other in ((cost, gradient), (gradient, cost)):
        labels = other.probe.layout.labels
        if (
            one.probe.layout.labels == "±1" != labels
            and not one.holds(labels=labels)
            and not other.holds(labels="±1")
            and not _recodes(cost, gradient)
        ):
            name = "margin-loss-on-0-1" if one is cost else "margin-gradient-on-0-1"
            return Finding(one.relaid(labels=labels), KNOWN[name])
    if c.sign != g.sign:
        descends = any(form.is_step and form.convention.sign > 0 for form in forms)
        says_so = cost.subject.named(LIKELIHOOD) or suggests(LIKELIHOOD, cost.views[0].name)
        if c.sign > 0 and not descends:
            return Finding(gradient, KNOWN["gradient-sign"], replace(g, sign=1))
        if c.sign < 0 and says_so and not descends:
            return Finding(gradient, KNOWN["gradient-sign"], replace(g, sign=-1))
        if (
            c.sign < 0
            and not says_so
            and not (descends and any(f.convention.sign < 0 for f in forms))
            and not (
                gradient.is_step and cost.subject is not gradient.subject and _ascends_inline(cost)
            )
        ):
            return Finding(cost, KNOWN["cost-sign"], replace(c, sign=1))
    if None not in (c.summed, summed) and c.summed != summed:
        if summed:
            return Finding(
                gradient,
                KNOWN["gradient-not-averaged"],
                replace(g, summed=False, penalty=c.penalty),
            )
        return Finding(
            cost, KNOWN["cost-not-averaged"], replace(c, summed=False, penalty=g.penalty)
        )
    return _penalty_clash(
        cost, gradient, gradients, loosely=None in (c.summed, summed)
    ) or _shape_clash(cost, gradient)


def _ascends_inline(cost: Reading) -> bool:
    return not cost.subject.named(r".*(cost|loss|entrop).*")


def _recodes(cost: Reading, gradient: Reading) -> bool:
    """Whether a loop stands between the two, and so may convert the labels for one of them."""
    return (
        cost.subject is not gradient.subject
        and (cost.inner or gradient.inner)
        and gradient.subject.calls(cost.subject)
        and cost.probe.layout.labels == "±1"
        and "where" in gradient.subject.words
    )


def _penalty_clash(
    cost: Reading, gradient: Reading, gradients: list[Reading], *, loosely: bool
) -> Finding | None:
    ours, theirs = cost.convention.penalty, gradient.convention.penalty
    if ours.agrees(theirs) or (loosely and ours and theirs and ours.intercept == theirs.intercept):
        return None
    if not ours:
        # A cost that is only watched may leave the penalty out, if it is never told of it.
        apart = (
            cost.subject is not gradient.subject
            and cost.subject.instance is None
            and theirs.adjustable
        )
        plain = any(not g.convention.penalty for g in gradients)
        if (apart and not cost.takes_l2) or (plain and cost.subject is gradient.subject):
            return None
        return Finding(cost, KNOWN["penalty-not-in-cost"], replace(cost.convention, penalty=theirs))
    if ours.intercept and not theirs.intercept and theirs:
        return Finding(
            cost, KNOWN["penalised-bias-in-cost"], replace(cost.convention, penalty=theirs)
        )
    mistake = PENALTY
    if not theirs:
        mistake = KNOWN["penalty-not-differentiated"]
    elif theirs.intercept and not ours.intercept:
        mistake = KNOWN["penalised-bias"]
    elif ours.agrees(Penalty(2 * theirs.terms)):
        mistake = KNOWN["penalty-factor-2"]
    if has_unusual_penalty(cost) and theirs and not has_unusual_penalty(gradient):
        return Finding(cost, PENALTY, replace(cost.convention, penalty=theirs))
    return Finding(gradient, mistake, replace(gradient.convention, penalty=ours))


def _shape_clash(cost: Reading, gradient: Reading) -> Finding | None:
    """Two functions of the same arrays must both be right for some one shape of them."""
    ours, theirs = cost.probe.layout, gradient.probe.layout
    shapes = [(layout.samples, layout.w, layout.y) for layout in (ours, theirs)]
    if cost.inner or gradient.inner or shapes[0] == shapes[1] or not set(shapes) <= set(BATCHES):
        return None
    if not all(r.probe.has(Role.W) and r.probe.has(Role.X) for r in (cost, gradient)):
        return None
    for samples, w, y in BATCHES:
        if all(r.holds(samples=samples, w=w, y=y) for r in (cost, gradient)):
            return None
    one, other = sorted((cost, gradient), key=lambda r: -BATCHES[shapes[r is gradient]])
    layout = other.probe.layout
    return Finding(one.relaid(samples=layout.samples, w=layout.w, y=layout.y), SHAPES)


def _bias(gradient: Reading, readings: Sequence[Reading]) -> Iterator[Finding]:
    """Where db has a function of its own, it must follow dw's convention."""
    if len(gradient.views) == 1 and gradient.probe.has(Role.B):
        g = gradient.convention
        biases = [
            r for r in readings if r.kind == "bias gradient" and r.convention.summed is not None
        ]
        if (
            biases
            and g.summed is not None
            and not any(
                (r.convention.sign, r.convention.summed) == (g.sign, g.summed)
                and abs(r.scaled - 1) < 0.02
                for r in biases
            )
        ):
            yield Finding(replace(biases[0], scaled=1.0), BIAS, g)


def _unusual(reading: Reading) -> Finding:
    c = reading.convention
    usual = c.named_penalty("lambda/2" if c.summed else "lambda/2m", intercept=c.penalty.intercept)
    return Finding(reading, PENALTY, replace(c, penalty=usual))


def unexpected(readings: Sequence[Reading], expect: Sequence[str]) -> Iterator[Finding]:
    """Findings against the convention that a teacher has pinned."""
    for reading in readings:
        serves = _is_wrapped(reading, readings, same_sign=False)
        has_own = any(r.kind == reading.kind and not r.inner for r in readings)
        if reading.kind == "probability" or serves or (reading.inner and has_own):
            continue
        if (
            reading.inner
            and reading.kind == "gradient"
            and (not reading.is_step or reading.is_stochastic)
        ):
            continue
        for word in expect:
            group = next(group for group in GROUPS if word in group)
            found = set(group) & {*reading.convention.words, labels_word(reading)}
            unnamed = (
                word in PENALTIES
                and reading.convention.penalty.adjustable
                and reading.convention.penalty
            )
            if word not in found and (found or unnamed) and (finding := _pinned(reading, word)):
                yield replace(finding, note=f"The assignment expects: {word}.")


def labels_word(reading: Reading) -> str:
    return "labels-pm1" if reading.probe.layout.labels == "±1" else "labels-01"


def _pinned(reading: Reading, word: str) -> Finding | None:
    c: Convention = reading.convention
    part = "cost" if reading.kind == "cost" else "gradient"
    if word in ("mean", "sum"):
        mistake = (
            KNOWN[f"{part}-not-averaged"]
            if word == "mean"
            else replace(
                FACTOR,
                description="The result is the mean over the samples, not their sum.",
                fix="Do not divide by m.",
            )
        )
        return Finding(reading, mistake, replace(c, summed=word == "sum"))
    if word in ("descent", "ascent"):
        flipped = (
            KNOWN[f"{part}-sign"]
            if word == "descent"
            else replace(
                KNOWN["gradient-sign"],
                description="The result has the sign of a cost, not of the log-likelihood.",
                fix="Negate it.",
            )
        )
        return None if reading.is_step else Finding(reading, flipped, replace(c, sign=-c.sign))
    if word.startswith("labels"):
        labels = "±1" if word == "labels-pm1" else "0/1"
        name = (
            "signed-labels" if labels == "±1" else f"margin-{part.replace('cost', 'loss')}-on-0-1"
        )
        return (
            None
            if reading.holds(labels=labels)
            else Finding(reading.relaid(labels=labels), KNOWN[name])
        )
    if word in PENALTIES:
        return Finding(
            reading,
            PENALTY,
            replace(c, penalty=c.named_penalty(word, intercept=c.penalty.intercept)),
        )
    terms = c.penalty.terms.copy()
    terms[:, 1::2] = terms[:, ::2] * (word == "penalised-intercept")
    return Finding(reading, PENALTY, replace(c, penalty=replace(c.penalty, terms=terms)))
