"""The user's function and claimed gradient, as a function of one flat vector."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._layout import Array, Layout, Mask, numbers, precision


@contextmanager
def silence() -> Iterator[None]:
    """Steps out of the domain of f are part of the method, so its warnings mean nothing."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


class Problem:
    """f, the point `x`, the value `f0` there, and the gradient `claimed` for it."""

    def __init__(self, f: Callable[..., Any], grad: Any, x0: Any, args: tuple[Any, ...]) -> None:
        if not callable(f):
            raise ValueError(f"f must be a function, not {type(f).__name__}; pass f, not f(x0)")
        if grad is None or grad is False:
            raise ValueError(
                "grad must be a function, the gradient at x0, or True if f returns both"
            )
        self._f, self._args, self._returns_both = f, args, grad is True
        self.layout = Layout(x0)
        self.x, _ = self.layout.flatten("x0", x0)
        if not np.isfinite(self.x).all():
            name = self.layout.name(int(np.argmin(np.isfinite(self.x))))
            raise ValueError(f"x0 is NaN or inf at {name}; check at a finite point")
        _, self.x_precision = self.layout.flatten("x0", self.layout.rebuild(self.x))

        self.evaluations = 1
        self.last_error = ""  # Why f last refused a point, if it raised.
        value = f(self.layout.rebuild(self.x), *args)
        if grad is True:
            if not isinstance(value, tuple | list) or len(value) != 2:
                raise ValueError("with grad=True, f must return a pair: (value, gradient)")
            value, grad = value
        self.f0, self.f_precision = _first_value(value), precision(value)
        if callable(grad):
            grad = grad(self.layout.rebuild(self.x), *args)
        self.claimed, self.claimed_precision = self.layout.flatten("the gradient", grad)
        # Gradients worked out in float32 are often handed over as float64. Their digits tell.
        is_single = _fits(self.claimed, np.float32) & ~_fits(self.claimed, np.float16)
        self.largest_shift = math.inf  # The most that rounding x can have moved an entry.
        if 2 * is_single.sum() > np.count_nonzero(self.claimed):
            self.claimed_precision[:] = np.finfo(np.float32).eps
            # Cancellation in float64, as in x − 1.7e9, leaves few digits too. Such entries are
            # far smaller than the error that float32 would have put in them.
            self.largest_shift = 30 * float(np.median(np.abs(self.claimed[is_single])))

    def __call__(self, x: Array) -> float:
        """f(x), or NaN where x is outside the domain of f, however f says so."""
        self.evaluations += 1
        point = self.layout.rebuild(x)
        try:
            value = self._f(point, *self._args)
            if self._returns_both:
                value = value[0]
            value = float(value) if isinstance(value, float) else numbers("f", value).item()
        except Exception as error:  # f ran at x0, so the step is to blame.
            self.last_error = f"{type(error).__name__}: {error}"
            return math.nan
        return value if math.isfinite(value) else math.nan

    def randomness(self, repeats: int) -> float:
        """How far repeated calls at x0 stray from the first, or 0 if rounding explains it."""
        values = np.array([self.f0, *(self(self.x) for _ in range(repeats))])
        spread = float(np.ptp(values))
        # Threads may add in any order. Values that fit in float32 were most likely added in it.
        allowed = 1e-6 if _fits(values, np.float32).all() else 1e-10
        return 0.0 if spread <= allowed * abs(self.f0) else spread


def _fits(values: Array, dtype: type) -> Mask:
    return np.asarray(values == values.astype(dtype))


def _first_value(value: Any) -> float:
    if isinstance(value, tuple):
        raise ValueError(
            "f must return a scalar, but returned a tuple; if that is (value, gradient), "
            "pass grad=True"
        )
    array = numbers("the value of f", value)
    if array.size != 1:
        raise ValueError(
            f"f must return a scalar, but returned shape {array.shape}; sum or average it"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"f(x0) is {array.item()}; check at a point where f is finite")
    return float(array.item())
