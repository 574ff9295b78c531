"""Chapter 4: nine samples on which the squared error has two valleys."""

import functools
import warnings
from collections import Counter
from itertools import product

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof._types import Array
from logitproof.manual import cross_entropy, mse
from logitproof.training import ConvergenceWarning, Descent, gradient_descent

from ._canvas import BLUE, MUTED, ORANGE, RULE, Loss, dots, label, star, surface, trail
from ._slider import Control, Slider, frame
from ._text import fixed, table

X = np.array([[-1.0, -1, -1, -1, 1, 1, 1, 1, 12]])
Y = np.array([0.0, 0, 0, 1, 1, 1, 1, 0, 0])

W_RANGE, B_RANGE = (-1.25, 3.25), (-2.9, 2.9)
GRID = np.linspace(-1, 2.5, 15), np.linspace(-2.5, 2.5, 9)
SIX_STARTS = [(-1.0, 2.5), (-1.0, -1.875), (0.0, -2.5), (0.5, 2.5), (2.25, 1.875), (1.5, -2.5)]
STEPS = 3000  # Enough for every start to arrive.
OUTCOMES = [("true minimum", BLUE), ("false minimum", ORANGE)]


@functools.cache
def descent(w: float, b: float, loss: str = "mse", tolerance: float | None = 1e-9) -> Descent:
    """At the safe rate, 1/L. To end in the false valley is the point here, so needs no warning."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return gradient_descent(
            X, Y, None, STEPS, loss=loss, start=([w], b), tolerance=tolerance, keep_path=True
        )


@functools.cache
def minima() -> Array:
    """The true minimum and the false one, each a row (w, b)."""
    runs = (descent(w, 0, tolerance=None) for w in (0, 1))
    return np.array([[*run.w, run.b] for run in runs])


def _outcome(run: Descent) -> int:
    """The one minimum at which the run ended: 0 or 1."""
    (arrived,) = np.flatnonzero(np.linalg.norm(minima() - [*run.w, run.b], axis=1) < 0.01)
    return int(arrived)


def quoted() -> dict[str, str]:
    runs = [descent(*start) for start in product(*GRID)]
    counts = np.bincount([_outcome(run) for run in runs])
    share = counts[0] / counts.sum()
    slopes = [loss.slope(np.array(10.0), np.array(0.0)) for loss in (cross_entropy, mse)]
    columns = [["w", "b", "Cost", "Eigenvalues"]]
    for w, b in minima():
        low, high = np.linalg.eigvalsh(mse.hessian([w], b, X, Y))
        cost = fixed(mse.cost([w], b, X, Y), 6)
        columns.append([fixed(w, 5), fixed(b, 5), cost, f"{low:.3f}, {high:.3f}"])
    return {
        "slope_ce": fixed(slopes[0], 5),
        "slope_mse": fixed(slopes[1], 5),
        "samples": table(["x", *(fixed(x, 0) for x in X[0])], [["y", *Y.astype(int)]], ">" * 10),
        "minima": table(["", "True minimum", "False minimum"], zip(*columns, strict=True), "<>>"),
        "abandoned": fixed(manual.predict_proba(minima()[1, :1], minima()[1, 1], X)[-1], 6),
        "starts": str(counts.sum()),
        "to_best": str(counts[0]),
        "to_false": str(counts[1]),
        "slowest": f"{round(max(len(run.costs) for run in runs), -2):,}",
        "share": fixed(share, 2),
        **{f"miss_{k}": f"{(1 - share) ** k:.1%}" for k in (2, 10)},
    }


def _chord(ax: Axes, loss: Loss, ends: list[float], title: str) -> None:
    """The cost of the nine samples along w, with b = 0, and its chord between two values of w."""
    w = np.linspace(ends[0] - 0.4, ends[1] + 0.8, 120)
    ax.plot(w, loss(np.outer(w, X), Y).mean(axis=1), color=BLUE, label="curve")
    ax.plot(ends, loss(np.outer(ends, X), Y).mean(axis=1), "o-", color=ORANGE, label="chord")
    ax.set(title=title, xlabel="weight w", ylabel="cost")


def chord_above(ax: Axes) -> None:
    _chord(ax, cross_entropy.loss, [-1.6, 0.4], "Convex: no chord passes below")


def chord_below(ax: Axes) -> None:
    _chord(ax, mse.loss, [-0.05, 1.1], "Not convex: a chord passes below")


def _compare(ax: Axes, order: int) -> None:
    z = np.linspace(-5, 5, 120)
    ax.axvspan(np.log(2), 5, color=ORANGE, alpha=0.1, lw=0, label="the squared error curves down")
    for loss, color in (cross_entropy, BLUE), (mse, ORANGE):
        ax.plot(z, (loss.loss, loss.slope)[order](z, np.zeros_like(z)), color=color)
    ax.set(xlabel="logit z, for a sample of class 0", xlim=(-5, 5))


def two_losses(ax: Axes) -> None:
    _compare(ax, 0)
    label(ax, 0.4, 1.7, "cross-entropy", BLUE, "right")
    label(ax, 4.9, 1.35, "squared error", ORANGE, "right")
    ax.set(title="The two losses", ylabel="loss")


def two_slopes(ax: Axes) -> None:
    _compare(ax, 1)
    label(ax, 0.3, 0.75, "cross-entropy", BLUE, "right")
    label(ax, 4.9, 0.36, "squared error", ORANGE, "right")
    ax.set(title="Their slopes", ylabel="slope", ylim=(-0.04, 1.05), yticks=[0, 0.5, 1])


def surface_cross_entropy(ax: Axes) -> None:
    surface(ax, cross_entropy.loss, X, Y, W_RANGE, B_RANGE)
    for start in SIX_STARTS:
        trail(ax, run := descent(*start, "cross-entropy"), BLUE)
    star(ax, run.w, run.b, BLUE)
    ax.set(title="Cross-entropy: one valley")


def _two_valleys(ax: Axes, title: str) -> None:
    surface(ax, mse.loss, X, Y, W_RANGE, B_RANGE)
    for (w, b), (name, color) in zip(minima(), OUTCOMES, strict=True):
        star(ax, w, b, color, name)
    ax.set(title=title)


def surface_mse(ax: Axes) -> None:
    _two_valleys(ax, "Squared error: two valleys")
    for start in SIX_STARTS:
        trail(ax, descent(*start), OUTCOMES[_outcome(descent(*start))][1])


def basins(ax: Axes) -> None:
    _two_valleys(ax, "Each start, by where it ends")
    starts = np.array(list(product(*GRID)))
    outcomes = np.array([_outcome(descent(*start)) for start in starts])
    dots(ax, starts[outcomes == 0].T, BLUE, "o", 5, "ends at the true one")
    dots(ax, starts[outcomes == 1].T, ORANGE, "D", 4.2, "ends at the false one")


def start() -> Slider:
    runs = [descent(*start) for start in product(*GRID)]

    def paths(ax: Axes) -> None:
        _two_valleys(ax, "The path on the squared error")
        for k, run in enumerate(runs):
            trail(ax, run, OUTCOMES[_outcome(run)][1], gid=frame(k))

    def models(ax: Axes) -> None:
        line = np.linspace(-4, 13, 70)
        ax.hlines([0, 1], -4, 13, RULE, lw=0.8)
        for k, run in enumerate(runs):
            color = OUTCOMES[_outcome(run)][1]
            ax.plot(line, manual.predict_proba(run.w, run.b, [line]), color=color, gid=frame(k))
        for (x, y), count in Counter(zip(X[0], Y, strict=True)).items():
            dots(ax, (x, y), MUTED, size=6 * count**0.5, name="samples; a large dot is three")
        ax.set(title="The model that it ends with", xlabel="x", ylabel="probability a")
        ax.set(yticks=[0, 0.5, 1], xticks=[-1, 1, 12])

    return Slider(
        "Choose where the descent starts",
        [
            Control("weight w", [fixed(w, 2) for w in GRID[0]], 8),
            Control("bias b", [fixed(b, 2) for b in GRID[1]], 8),
        ],
        [paths, models],
        [f"It ends at the {OUTCOMES[_outcome(run)][0]}: cost {run.cost:.4f}." for run in runs],
    )
