"""Chapter 1: a line, a step and a sigmoid, on a class of made-up students."""

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof.training import fit

from ._canvas import BLUE, INK, MUTED, ORANGE, RULE, dots, label
from ._text import fixed

_rng = np.random.default_rng(5)
HOURS = _rng.uniform(0, 10, (1, 60))
SLEEP = _rng.uniform(4, 10, (1, 60))
_CHANCE = manual.predict_proba([1.3, 1.0], -13.5, [*HOURS, *SLEEP])
PASSED = (_rng.random(60) < _CHANCE).astype(np.float64)

_LINE = np.polynomial.Polynomial.fit(HOURS[0], PASSED, 1)


def quoted() -> dict[str, str]:
    (weight,) = fit(HOURS, PASSED).w
    return {
        "students": str(PASSED.size),
        "line_high": fixed(_LINE(HOURS.max()), 2),
        "line_low": fixed(_LINE(HOURS.min()), 2),
        "weight": fixed(weight, 3),
        "odds_ratio": fixed(np.exp(weight), 2),
    }


def line_or_curve(ax: Axes) -> None:
    hours, best = np.linspace(0, 10, 80), fit(HOURS, PASSED)
    ax.hlines([0, 1], 0, 10, RULE, lw=0.8)
    ax.plot(hours, _LINE(hours), color=ORANGE)
    ax.plot(hours, manual.predict_proba(best.w, best.b, [hours]), color=BLUE)
    dots(ax, (HOURS[0], PASSED), MUTED)
    label(ax, 8.6, 1.16, "linear", ORANGE, "right")
    label(ax, 5.6, 0.8, "logistic", BLUE, "right")
    ax.set(title="A line leaves the range", xlabel="hours of study", ylabel="passed")
    ax.set(yticks=[0, 0.5, 1], ylim=(-0.25, 1.25))


def sigmoid_and_step(ax: Axes) -> None:
    z = np.linspace(-7, 7, 100)
    ax.plot([-7, 0, 0, 7], [0, 0, 1, 1], color=ORANGE)
    ax.plot(z, manual.sigmoid(z), color=BLUE)
    dots(ax, (0, 0.5), BLUE, size=6)
    label(ax, -0.4, 0.92, "step", ORANGE, "right")
    label(ax, 1.6, 0.72, "sigmoid σ(z)", BLUE)
    ax.set(title="The sigmoid is a smooth step", xlabel="logit z", ylabel="output")
    ax.set(yticks=[0, 0.5, 1], ylim=(-0.25, 1.25))


def decision_boundary(ax: Axes) -> None:
    X = np.vstack([HOURS, SLEEP])
    best = fit(X, PASSED)
    hours, sleep = np.meshgrid([-0.4, 10.4], [3.6, 10.4])
    Z = best.w[0] * hours + best.w[1] * sleep + best.b
    odds = np.log([1 / 99, 1 / 9, 1, 9, 99])
    tints = [(ORANGE, a) for a in (0.2, 0.13, 0.06)] + [(BLUE, a) for a in (0.06, 0.13, 0.2)]
    ax.contourf(hours, sleep, Z, [Z.min(), *odds, Z.max()], colors=tints)
    ax.contour(hours, sleep, Z, [0], colors=INK, linewidths=1.4)
    for z in odds[1:4]:
        top = (z - best.b - best.w[1] * 10.4) / best.w[0]
        ax.text(top, 10.5, f"{manual.sigmoid(z):.1f}", ha="center", size=8, color=MUTED)
    dots(ax, X[:, PASSED == 1], BLUE, name="passed")
    dots(ax, X[:, PASSED == 0], ORANGE, "s", 4.5, "failed")
    ax.set(title="The boundary, where a = 0.5", xlabel="hours of study", ylabel="hours of sleep")
    ax.set(ylim=(3.6, 11), yticks=[4, 6, 8, 10])
