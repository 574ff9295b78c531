"""Chapter 5: learning rates, normalising and stochastic steps, on the students of chapter 1."""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof.manual import cross_entropy
from logitproof.manual._validation import Array
from logitproof.training import Descent, Fit, fit, gradient_descent, smoothness

from . import cats
from ._canvas import BLUE, GREEN, MUTED, ORANGE, label, logarithmic, star, surface, trail
from ._slider import Control, Slider, frame
from ._text import fixed, scientific, table
from .classifier import HOURS, PASSED

NORMALISED = (HOURS - HOURS.mean()) / HOURS.std()
START = ([5.5], 1.5)
RATES = {"too small": (0.05, GREEN), "1/L": (1.0, BLUE), "too large": (8.0, ORANGE)}  # Times 1/L.


def descend(X: Array, Y: Array, learning_rate: float, iterations: int) -> tuple[Array, float]:
    """Batch descent with nothing added."""
    w, b = np.zeros(len(X)), 0.0
    for _ in range(iterations):
        dw, db = manual.gradient(w, b, X, Y)
        w = w - learning_rate * dw
        b = b - learning_rate * db
    return w, b


@functools.cache
def _best(*, raw: bool = False) -> Fit:
    return fit(HOURS if raw else NORMALISED, PASSED)


def _run(X: Array, rate: float, steps: int, start: Any = START, **more: Any) -> Descent:
    """A descent at `rate` times 1/L."""
    rate /= smoothness(X)
    return gradient_descent(X, PASSED, rate, steps, start=start, keep_path=True, **more)


def quoted() -> dict[str, str]:
    return {"regression": _regression(), "newton": _newton(), **_valleys(), **cats.quoted()}


def _regression() -> str:
    run = gradient_descent([[1, 2, 3]], [1, 2, 2], 0.1, 501, loss="linear", keep_path=True)
    steps = (0, 1, 2, 10, 100, 500)
    rows = [[k, *(fixed(value, 4) for value in (*run.path[k], run.costs[k]))] for k in steps]
    return table(["Step", "w", "b", "Cost"], rows, ">>>>")


def _newton() -> str:
    costs, least = _best(raw=True).costs, _best(raw=True).cost
    rows = [
        [k, fixed(J, 10), scientific(J - least)] for k, J in enumerate(costs) if J - least > 1e-13
    ]
    return table(["Step", "Cost", "Above the least by"], rows, ">>>")


def _valleys() -> dict[str, str]:
    numbers = {}
    for name, X, best in ("raw", HOURS, _best(raw=True)), ("normal", NORMALISED, _best()):
        low, high = np.linalg.eigvalsh(manual.hessian(best.w, best.b, X, PASSED))
        numbers[f"ratio_{name}"] = fixed(high / low, 0 if name == "raw" else 1)
        numbers[f"steps_{name}"] = fixed(
            np.argmax(_run(X, 1, 5000, "zeros").costs < best.cost + 1e-3), 0
        )
    return numbers


def _bowl(ax: Axes, title: str) -> None:
    surface(ax, cross_entropy.LOSS, NORMALISED, PASSED, (1.5, 7), (-3.8, 3.8))
    star(ax, np.append(_best().w, _best().b))
    ax.set(title=title)


def _cost_axes(ax: Axes) -> None:
    ax.axhline(_best().cost, color=MUTED, lw=0.8, ls=":")
    ax.set(title="The cost at each step", xlabel="step", ylabel="cost", ylim=(0.3, 1.0))


def rates_paths(ax: Axes) -> None:
    _bowl(ax, "30 steps at three rates")
    for rate, color in reversed(RATES.values()):
        trail(ax, _run(NORMALISED, rate, 30).path, color, steps=True)


def rates_costs(ax: Axes) -> None:
    _cost_axes(ax)
    for k, (name, (rate, color)) in enumerate(RATES.items()):
        ax.plot(_run(NORMALISED, rate, 31).costs, color=color, lw=1.5)
        label(
            ax, 30, 0.98 - 0.055 * k, name if rate == 1 else f"{name}, {rate:g}/L", color, "right"
        )


def rate() -> Slider:
    rates = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8]
    runs = [_run(NORMALISED, rate, 31) for rate in rates]
    colors = [BLUE if rate <= 2 else ORANGE for rate in rates]

    def paths(ax: Axes) -> None:
        _bowl(ax, "The path")
        for k, run in enumerate(runs):
            trail(ax, run.path[:-1], colors[k], steps=True, gid=frame(k))

    def costs(ax: Axes) -> None:
        _cost_axes(ax)
        for k, run in enumerate(runs):
            ax.plot(run.costs, "o-", color=colors[k], lw=1.3, ms=2.4, mew=0, gid=frame(k))

    return Slider(
        "Choose the learning rate",
        [Control("rate α", [f"{rate:g}/L" for rate in rates], rates.index(1))],
        [paths, costs],
        [
            f"The cost rose on {np.sum(np.diff(run.costs) > 1e-12)} of the 30 steps and ended at "
            f"{run.costs[-1]:.4f}. The least is {_best().cost:.4f}."
            for run in runs
        ],
    )


def zig_zag(ax: Axes) -> None:
    best = _best(raw=True)
    surface(ax, cross_entropy.LOSS, HOURS, PASSED, (-0.3, 1.3), (-5.2, 0.6))
    trail(ax, _run(HOURS, 3.5, 30, "zeros").path, ORANGE, steps=True)
    star(ax, np.append(best.w, best.b))
    ax.set(title="Raw hours: 30 steps at 3.5/L")


def normalised(ax: Axes) -> None:
    surface(ax, cross_entropy.LOSS, NORMALISED, PASSED, (-0.5, 4.5), (-2.2, 2))
    trail(ax, _run(NORMALISED, 1, 30, "zeros").path, BLUE, steps=True)
    star(ax, np.append(_best().w, _best().b))
    ax.set(title="Normalised: 30 steps at 1/L")


METHODS = {
    "batch": ("batch", BLUE),
    "minibatch": ("mini-batch of 10", GREEN),
    "sgd": ("stochastic", ORANGE),
}


def _stochastic(method: str) -> Descent:
    return _run(NORMALISED, 0.1, 40, ([0.8], 1.6), method=method, batch_size=10)


def stochastic_paths(ax: Axes) -> None:
    surface(ax, cross_entropy.LOSS, NORMALISED, PASSED, (0.5, 3.8), (-1, 1.9))
    for method, (_, color) in reversed(METHODS.items()):
        trail(ax, _stochastic(method).path, color, steps=True)
    star(ax, np.append(_best().w, _best().b))
    ax.set(title="40 epochs at one rate")


def stochastic_costs(ax: Axes) -> None:
    for k, (method, (name, color)) in enumerate(METHODS.items()):
        ax.plot(_stochastic(method).costs - _best().cost, color=color, lw=1.5)
        label(ax, 0, 1e-4 / 2.4**k, name, color)
    logarithmic(ax.yaxis, range(-5, 1))
    ax.set(title="Fast at first, noisy at the end", xlabel="epoch", ylabel="cost above the least")


FIGURES = [
    rates_paths,
    rates_costs,
    zig_zag,
    normalised,
    stochastic_paths,
    stochastic_costs,
    cats.cats,
]
SLIDERS = [rate]
