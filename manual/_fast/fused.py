"""An elementwise function as one compiled loop, where NumPy would make a pass per operation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._validation import Array
from . import can_compile, compiled

if TYPE_CHECKING:
    from .jit.memory import Memory

Elementwise = Callable[[Array, Array], tuple[Array, Array]]

LONG_ROW = 500  # Samples. With fewer, the time goes on calling and not on arithmetic.


@dataclass(frozen=True)
class Fused:
    """A function from two float64 arrays to two, like `loss_and_slope`, compiled for long rows."""

    plain: Elementwise

    def __call__(self, a: Array, b: Array) -> tuple[Array, Array]:
        long = type(a) is np.ndarray and a.size >= LONG_ROW and a.shape == b.shape == (a.size,)
        if not (long and can_compile()):
            return self.plain(a, b)
        results = np.empty_like(a), np.empty_like(a)
        compiled(_loop, (self.plain,), a, b, *results)()
        return results


def _loop(function: Any, a: "Memory", b: "Memory", first: "Memory", second: "Memory") -> None:
    for i in a.indices(vectors=2):
        first[i], second[i] = function(a[i], b[i])
