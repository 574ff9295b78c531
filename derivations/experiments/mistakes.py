"""Chapter 8: three loops gone wrong, and every known mistake put through five checks."""

from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof._types import Array
from logitproof.gradcheck import GradientReport, check_gradient
from logitproof.testing import Case, bounds
from logitproof.testing.mistakes import CATALOGUE, MISTAKES, Mistake, Recipe

from ._canvas import BLUE, ORANGE, label
from ._text import fixed

CASE = Case(
    [0.5, -1], 0.25, [[1, 2, -1, 0.5, -2], [0.5, -1, 2, 1.5, -0.5]], [1, 0, 0, 1, 1], l2=0.5
)
EPOCHS, CUT_OFF = 400, 100_000


def gradient_from_empty(dZ: Array, X: Array) -> Array:
    n, m = len(X), len(dZ)
    dw = np.empty(n)  # Should be np.zeros(n).
    for i in range(m):
        dw += dZ[i] * X[:, i]
    return dw / m


def steps_with_rising_limit(limit: int) -> Iterator[int]:
    step = 0
    while step < limit:
        yield step
        limit += 1  # Should be step += 1.


def epoch_by_position(m: int, rng: np.random.Generator) -> Iterator[int]:
    remaining = list(range(m))
    while remaining:
        position = int(rng.integers(len(remaining)))
        yield position  # Should be remaining[position].
        del remaining[position]


def _visits() -> Array:
    """How often each of 100 samples is drawn, in each epoch."""
    rng = np.random.default_rng(0)
    epochs = ([*epoch_by_position(100, rng)] for _ in range(EPOCHS))
    return np.array([np.bincount(epoch, minlength=100) for epoch in epochs])


def _fresh(case: Case) -> Case:
    return case.at(case.theta)  # One of the mistakes writes into w.


def _zero_weights(recipe: Recipe) -> bool:
    zero = CASE.at(np.zeros(3))
    return bool(abs(zero.apply(recipe.cost) - np.log(2)) <= 2 * bounds.cost(zero))


def _call_it_twice(recipe: Recipe) -> bool:
    case = _fresh(CASE)
    return np.array_equal(case.apply(recipe.gradient), case.apply(recipe.gradient))


def _checked(recipe: Recipe, case: Case) -> GradientReport:
    return check_gradient(
        lambda theta: case.at(theta).apply(recipe.cost),
        lambda theta: case.at(theta).apply(recipe.gradient),
        case.theta,
    )


def _reference(recipe: Recipe, case: Case = CASE) -> bool:
    gap = case.apply(recipe.cost) - case.apply(manual.cost)
    return bool(abs(gap) <= 2 * bounds.cost(case, form="textbook" if case is CASE else "exact"))


def _extreme_logits(recipe: Recipe) -> bool:
    def agrees(case: Case) -> bool:
        gap = np.abs(case.apply(recipe.gradient) - case.apply(manual.gradient))
        return _reference(recipe, case) and bool(np.all(gap <= 2 * bounds.gradient(case)))

    return all(agrees(Case([z], 0, [[1]], [y])) for z, y in product((-800, -40, 40, 800), (0, 1)))


CHECKS: dict[str, Callable[[Recipe], bool]] = {
    "zero weights": _zero_weights,
    "call it twice": _call_it_twice,
    "gradient check": lambda recipe: _checked(recipe, CASE).verdict == "pass",
    "reference": _reference,
    "extreme logits": _extreme_logits,
}


def exposed_by(recipe: Recipe) -> str | None:
    """The first check that the recipe fails."""
    for name, passes in CHECKS.items():
        try:
            if not passes(recipe):
                return name
        except ValueError:
            return "any call with m ≠ n"
    return None


def _entry(mistake: Mistake) -> str:
    """A section whose heading, and so whose anchor, is the mistake's name."""
    items = [f"**Symptom:** {mistake.symptom}", f"**Fix:** {mistake.fix}"]
    if mistake.steps:
        items.append(f"**Check:** {exposed_by(mistake)}.")
    if mistake.chapter:
        items.append(f"See [chapter {int(mistake.chapter[:2])}]({mistake.chapter}).")
    return f"#### {mistake.name}\n\n{mistake.description}\n\n- " + "\n- ".join(items)


def _catalogue() -> str:
    parts = []
    for fault in dict.fromkeys(mistake.fault for mistake in CATALOGUE.values()):
        parts.append(f"### Fault: {fault}" if fault else "### Of no known kind")
        parts += [_entry(mistake) for mistake in CATALOGUE.values() if mistake.fault == fault]
    return "\n\n".join(parts)


def quoted() -> dict[str, str]:
    summed = CATALOGUE["gradient-not-averaged"]
    *_, counter = islice(steps_with_rising_limit(10), CUT_OFF)
    return {
        "samples": str(CASE.m),
        "report": f"> {_checked(summed, CASE.but(l2=0)).pattern}",
        "cut_off": f"{CUT_OFF:,}",
        "counter": str(counter),
        "epochs": str(EPOCHS),
        "seen": fixed(np.count_nonzero(_visits(), axis=1).mean(), 1),
        "count": str(len(CATALOGUE)),
        "runnable": str(len(MISTAKES)),
        "catalogue": _catalogue(),
    }


def shrinking_list(ax: Axes) -> None:
    ax.stairs(_visits().mean(axis=0), fill=True, color=ORANGE, alpha=0.75, lw=0)
    ax.plot([0, 100], [1, 1], color=BLUE)
    label(ax, 10, 3.2, "by position in a shrinking list", ORANGE)
    label(ax, 100, 1.3, "shuffled", BLUE, "right")
    ax.set(title="The late samples go unseen", xlabel="sample", ylabel="mean visits in an epoch")
