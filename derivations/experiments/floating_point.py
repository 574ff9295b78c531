"""Chapter 7: where the usual forms fail, measured against 200-bit arithmetic."""

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof._types import Array
from logitproof.manual import cross_entropy
from logitproof.testing import bounds, exact

from ._canvas import BLUE, GREEN, ORANGE, label, logarithmic
from ._text import fixed, scientific, table
from .chain_rule import EXAMPLE

Z = np.linspace(0, 45, 136)


def _shown(value: float) -> str:
    if not np.isfinite(value):
        return "**NaN**" if np.isnan(value) else "**inf**"
    return fixed(value, 3) if value > 1e-3 else scientific(value, 3)


@np.errstate(all="ignore")
def quoted() -> dict[str, str]:
    rows = []
    for z, y in (10, 0), (35, 0), (37, 0), (35, 1), (37, 1):
        sample = [1.0], 0.0, [[z]], [y]
        textbook, stable = manual.textbook.propagate(*sample)[0], manual.cost(*sample)
        rows.append([z, y, _shown(textbook), _shown(stable)])
    logits = np.arange(30, 40, 0.001)
    bound, gradient = bounds.gradient(EXAMPLE)[0], EXAMPLE.apply(manual.gradient)[0]
    return {
        "eps": scientific(bounds.EPS),
        "saturation": fixed(logits[np.argmax(1 + np.exp(-logits) == 1)], 2),
        "failures": table(["z", "y", "Textbook loss", "True loss"], rows, ">>>>"),
        "overflow": fixed(np.log(np.finfo(np.float64).max), 2),
        "cap": fixed(cross_entropy.SATURATED, 0),
        "bound": scientific(bound),
        "digit": str(int(np.floor(np.log10(gradient)) - np.ceil(np.log10(2 * bound))) + 1),
    }


def _errors(ax: Axes, order: int, forms: dict[str, Array]) -> None:
    truth = np.array([exact.per_sample(z, 1)[order] for z in Z])
    forms[BLUE] = (cross_entropy.loss, cross_entropy.slope)[order](Z, np.ones_like(Z))
    for color, values in forms.items():
        error = np.maximum(np.abs(values / truth - 1), bounds.EPS / 2)
        ax.plot(Z, error, color=color, lw=1.4)
    label(ax, 45, 4e-15, "stable form", BLUE, "right")
    logarithmic(ax.yaxis, range(-16, 1, 4))
    ax.set(xlabel="logit z", ylabel="relative error", ylim=(2e-17, 30), xlim=(-1, 46))


@np.errstate(all="ignore")
def loss_error(ax: Axes) -> None:
    textbook = np.array([manual.textbook.propagate([1.0], 0.0, [[z]], [1])[0] for z in Z])
    _errors(ax, 0, {GREEN: np.logaddexp(0, Z) - Z, ORANGE: textbook})
    ax.axvspan(Z[np.isnan(textbook)].min(), 46, color=ORANGE, alpha=0.1, lw=0)
    label(ax, 41.5, 1e-6, "NaN", ORANGE, "center")
    label(ax, 24, 1e-2, "logaddexp(0, z) − yz", GREEN, "right")
    label(ax, 23, 1e-9, "textbook", ORANGE)
    ax.set(title="Digits lost in the loss")


def slope_error(ax: Axes) -> None:
    _errors(ax, 1, {ORANGE: 1 / (1 + np.exp(-Z)) - 1})
    label(ax, 25, 1e-9, "A − Y", ORANGE)
    ax.set(title="Digits lost in the slope")
