"""Chapter 5: learning rates, normalising and stochastic steps, on the students of chapter 1."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof._types import Array
from logitproof.manual import cross_entropy
from logitproof.training import Descent, fit, gradient_descent, smoothness

from ._canvas import BLUE, GREEN, MUTED, ORANGE, Limits, label, logarithmic, star, surface, trail
from ._slider import Control, Slider, frame
from ._text import fixed, scientific, table
from .cats import DRAWN, stored
from .classifier import HOURS, PASSED, SLEEP

NORMALISED: Array = (HOURS - float(HOURS.mean())) / float(HOURS.std())
RESTED: Array = (SLEEP - 7) / 3  # A weak predictor: a stays near 1/2, so 2/L is nearly sharp.

RATES = {"too large": (2.6, ORANGE), "safe": (1.0, BLUE), "too small": (0.05, GREEN)}  # Times 1/L.
METHODS = {
    "batch": ("batch", BLUE),
    "minibatch": ("mini-batch of 10", GREEN),
    "sgd": ("stochastic", ORANGE),
}


def descend(X: Array, Y: Array, rate: float, steps: int) -> tuple[Array, float]:
    """Batch descent with nothing added."""
    w, b = np.zeros(len(X)), 0.0
    for _ in range(steps):
        dw, db = manual.gradient(w, b, X, Y)
        w = w - rate * dw
        b = b - rate * db
    return w, b


def _run(X: Array, rate: float, steps: int, **more: Any) -> Descent:
    """A descent at `rate` times 1/L."""
    return gradient_descent(X, PASSED, rate / smoothness(X), steps, keep_path=True, **more)


def _map(ax: Axes, X: Array, w: Limits, b: Limits, title: str) -> None:
    surface(ax, cross_entropy.loss, X, PASSED, w, b)
    best = fit(X, PASSED)
    star(ax, best.w, best.b)
    ax.set(title=title)


def quoted() -> dict[str, str]:
    on_cats = {f"cats_{name}": text for name, text in stored()["numbers"].items()}
    return {"regression": _regression(), "newton": _newton(), **_valleys(), **on_cats}


def _regression() -> str:
    rows = []
    for steps in (0, 1, 2, 10, 100, 500):
        run = gradient_descent([[1, 2, 3]], [1, 2, 2], 0.1, steps, loss="linear")
        rows.append([steps, *(fixed(value, 4) for value in (*run.w, run.b, run.cost))])
    return table(["Step", "w", "b", "Cost"], rows, ">>>>")


def _newton() -> str:
    theta, least, rows = np.zeros(2), fit(HOURS, PASSED).cost, []
    for step in range(5):
        point = theta[:1], theta[1], HOURS, PASSED
        rows.append([step, *(fixed(u, 4) for u in theta), scientific(manual.cost(*point) - least)])
        theta = theta - np.linalg.solve(manual.hessian(*point), np.append(*manual.gradient(*point)))
    return table(["Step", "w", "b", "Cost above the least"], rows, ">>>>")


def _valleys() -> dict[str, str]:
    numbers = {}
    for name, X, decimals in ("raw", HOURS, 0), ("normal", NORMALISED, 1):
        best = fit(X, PASSED)
        low, high = np.linalg.eigvalsh(manual.hessian(best.w, best.b, X, PASSED))
        numbers[f"ratio_{name}"] = fixed(high / low, decimals)
        numbers[f"steps_{name}"] = f"{np.sum(_run(X, 1, 2000).costs > best.cost + 1e-3):,}"
    return numbers


def _at_rate(rate: float) -> Descent:
    return _run(RESTED, rate, 20, start=([-2.0], 2.6))


def _rate_map(ax: Axes, title: str) -> None:
    _map(ax, RESTED, (-2.5, 3.5), (-3.8, 3.8), title)


def _rate_costs(ax: Axes) -> None:
    ax.axhline(fit(RESTED, PASSED).cost, color=MUTED, lw=0.8, ls=":", label="least cost")
    ax.set(title="The cost at each step", xlabel="step", ylabel="cost")
    ax.set(ylim=(0.6, 1.7), xticks=range(0, 21, 5))


def _costs(ax: Axes, run: Descent, color: str, **more: Any) -> None:
    ax.plot([*run.costs, run.cost], "o-", color=color, lw=1.3, ms=2.4, mew=0, **more)


def rates_paths(ax: Axes) -> None:
    _rate_map(ax, "20 steps at three rates")
    for name, (rate, color) in RATES.items():
        trail(ax, _at_rate(rate), color, steps=True, label=f"{name}, {rate:g}/L")


def rates_costs(ax: Axes) -> None:
    _rate_costs(ax)
    for name, (rate, color) in RATES.items():
        _costs(ax, _at_rate(rate), color, label=f"{name}, {rate:g}/L")


def rate() -> Slider:
    rates = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.2, 2.4, 2.6, 3, 3.5]
    runs = [(_at_rate(rate), BLUE if rate <= 2 else ORANGE) for rate in rates]
    least = fit(RESTED, PASSED).cost

    def paths(ax: Axes) -> None:
        _rate_map(ax, "The path")
        for k, (run, color) in enumerate(runs):
            trail(ax, run, color, steps=True, gid=frame(k))

    def costs(ax: Axes) -> None:
        _rate_costs(ax)
        for k, (run, color) in enumerate(runs):
            _costs(ax, run, color, gid=frame(k))

    def caption(run: Descent) -> str:
        rises = np.sum(np.diff([*run.costs, run.cost]) > 1e-12)
        gap = run.cost - least
        return f"The cost rose on {rises} of the 20 steps, and ended {gap:z.4f} above the least."

    control = Control("rate α", [f"{rate:g}/L" for rate in rates], rates.index(1))
    captions = [caption(run) for run, _ in runs]
    return Slider("Choose the learning rate", [control], [paths, costs], captions)


def zig_zag(ax: Axes) -> None:
    _map(ax, HOURS, (-0.3, 1.3), (-5.2, 0.6), "Raw hours: 30 steps at 3.5/L")
    trail(ax, _run(HOURS, 3.5, 30), ORANGE, steps=True)


def normalised(ax: Axes) -> None:
    _map(ax, NORMALISED, (-0.5, 4.5), (-2.2, 2), "Normalised: 30 steps at 1/L")
    trail(ax, _run(NORMALISED, 1, 30), BLUE, steps=True)


def _stochastic(method: str) -> Descent:
    size = {"batch_size": 10} if method == "minibatch" else {}
    return _run(NORMALISED, 0.1, 40, start=([0.8], 1.6), method=method, **size)


def stochastic_paths(ax: Axes) -> None:
    _map(ax, NORMALISED, (0.5, 3.8), (-1, 1.9), "40 epochs at one rate")
    for method, (name, color) in reversed(METHODS.items()):
        trail(ax, _stochastic(method), color, steps=True, label=name)


def stochastic_costs(ax: Axes) -> None:
    least = fit(NORMALISED, PASSED).cost
    for method, (name, color) in METHODS.items():
        ax.plot(_stochastic(method).costs - least, color=color, lw=1.5, label=name)
    logarithmic(ax.yaxis, range(-5, 1))
    ax.set(title="Fast at first, noisy at the end", xlabel="epoch", ylabel="cost above the least")


def cats(ax: Axes) -> None:
    costs = stored()["costs"]
    ax.plot(costs, color=ORANGE, lw=0.45)
    ax.plot(range(0, DRAWN + 1, 100), costs[::100], "o-", color=BLUE, ms=4.5, mew=0, lw=1.3)
    label(ax, 70, 0.8, "every step", ORANGE)
    label(ax, 0, 0.4, "every hundredth", BLUE)
    ax.set(title="What the printout hides", xlabel="step", ylabel="cost")
