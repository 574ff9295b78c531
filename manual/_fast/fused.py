"""`loss_and_slope` as one compiled loop, where NumPy would make a pass per operation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validation import Array
from . import compiled

LossAndSlope = Callable[[Array, Array], tuple[Array, Array]]

MIN_SAMPLES = 500  # With fewer, the time goes on calling and not on arithmetic.


@dataclass(frozen=True)
class Fused:
    """The same function, for float64. It is compiled when it first meets a long row of samples."""

    plain: LossAndSlope

    def __call__(self, Z: Array, Y: Array) -> tuple[Array, Array]:
        if type(Z) is not np.ndarray or Z.size < MIN_SAMPLES or not Z.shape == Y.shape == (Z.size,):
            return self.plain(Z, Y)
        loss, dZ = np.empty_like(Z), np.empty_like(Z)
        compiled(_loop, (self.plain,), Z, Y, loss, dZ)()
        return loss, dZ


def _loop(loss_and_slope: Any, Z: Any, Y: Any, loss: Any, dZ: Any) -> None:
    for i in Z.indices(vectors=2):
        loss[i], dZ[i] = loss_and_slope(Z[i], Y[i])
