"""Chapter 2: what a prediction costs."""

from itertools import count

import numpy as np
from matplotlib.axes import Axes

from logitproof.manual import sigmoid
from logitproof.manual.cross_entropy import loss

from ._canvas import BLUE, ORANGE, label
from ._text import fixed


def quoted() -> dict[str, str]:
    losses = loss(np.log([99, 1, 1 / 99]), np.ones(3))
    return {
        "halves": f"{next(k for k in count() if 0.5**k == 0):,}",
        "loss_99": fixed(losses[0], 3),
        "loss_50": fixed(losses[1], 3),
        "loss_01": fixed(losses[2], 3),
    }


def loss_by_probability(ax: Axes) -> None:
    z = np.linspace(-5, 5, 120)
    for y, color in (0, ORANGE), (1, BLUE):
        ax.plot(sigmoid(z), loss(z, np.full_like(z, y)), color=color)
    label(ax, 0.09, 3.2, "y = 1:  −log a", BLUE)
    label(ax, 0.93, 4.1, "y = 0:  −log(1 − a)", ORANGE, "right")
    ax.set(title="Sure and wrong costs most", xlabel="predicted probability a", ylabel="loss")
