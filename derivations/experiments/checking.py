"""Chapter 6: three numerical derivatives of one cost, and JAX's trace of another."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitproof import manual
from logitproof.manual import cross_entropy
from logitproof.testing.bounds import EPS

from ._canvas import BLUE, GREEN, ORANGE, label, logarithmic
from ._text import scientific
from ._trace import POINT, VERSION, trace
from .chain_rule import EXAMPLE


def quoted() -> dict[str, str]:
    step = (3 * EPS) ** (1 / 3)
    point = ", ".join(f"{name} = {value:g}" for name, value in POINT.items())
    return {
        "eps": scientific(EPS),
        "best_step": scientific(step, 0),
        "best_error": scientific(step**2 / 6 + EPS / step, 0),
        "trace_point": point.replace("-", "−"),
        "trace": trace(),
        "jax": VERSION,
    }


def _cost(step: Any) -> Any:
    """J with its first weight moved. This is beneath validation, so the step may be complex."""
    Z = (EXAMPLE.w + np.array([step, 0])) @ EXAMPLE.X + EXAMPLE.b
    return cross_entropy.loss(Z, EXAMPLE.Y).mean()


def finite_differences(ax: Axes) -> None:
    steps, exact = np.logspace(-15, 0, 91), EXAMPLE.apply(manual.gradient)[0]
    estimates = {
        ORANGE: [(_cost(d) - _cost(0)) / d for d in steps],
        GREEN: [_cost(1j * d).imag / d for d in steps],
        BLUE: [(_cost(d) - _cost(-d)) / (2 * d) for d in steps],
    }
    for color, estimate in estimates.items():
        error = np.maximum(np.abs(np.array(estimate) - exact), EPS * exact)
        ax.plot(steps, error, color=color, lw=1.4)
    label(ax, 1e-5, 1e-4, "forward", ORANGE, "right")
    label(ax, 2e-8, 1e-11, "central", BLUE, "right")
    label(ax, 1e-5, 1e-14, "complex step", GREEN)
    logarithmic(ax.xaxis, range(-15, 1, 3))
    logarithmic(ax.yaxis, range(-16, 1, 4))
    ax.set(title="The error is a V", xlabel="step δ", ylabel="error")
