"""Assertions against a rounding-error bound, which remember how much of the bound was used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import ArrayLike

_shares: ContextVar[list[float] | None] = ContextVar("shares", default=None)


@contextmanager
def recording() -> Iterator[list[float]]:
    """Collect error ÷ bound for every assertion made inside the block."""
    shares: list[float] = []
    token = _shares.set(shares)
    try:
        yield shares
    finally:
        _shares.reset(token)


def assert_within(got: ArrayLike, expected: ArrayLike, bound: ArrayLike, what: str = "") -> None:
    """Assert that the shapes match and |got − expected| ≤ bound in every entry. NaN fails."""
    __tracebackhide__ = True
    _judge(got, expected, bound, what, at_most=False)


def assert_at_most(got: ArrayLike, limit: ArrayLike, bound: ArrayLike, what: str = "") -> None:
    """Assert that the shapes match and got ≤ limit + bound in every entry. NaN fails."""
    __tracebackhide__ = True
    _judge(got, limit, bound, what, at_most=True)


def _judge(
    got: ArrayLike, expected: ArrayLike, bound: ArrayLike, what: str, *, at_most: bool
) -> None:
    __tracebackhide__ = True
    got, expected = np.asarray(got, dtype=np.float64), np.asarray(expected, dtype=np.float64)
    name = what or "the result"
    if got.shape != expected.shape:
        raise AssertionError(f"{name} has shape {got.shape}, expected {expected.shape}")
    bounds = np.broadcast_to(np.asarray(bound, dtype=np.float64), got.shape)
    with np.errstate(all="ignore"):
        error = np.maximum(got - expected, 0) if at_most else np.abs(got - expected)
        share = np.where(error == 0, 0.0, error / bounds)
    worst = np.unravel_index(np.argmax(share), share.shape)  # argmax picks a NaN first.
    if (shares := _shares.get()) is not None:
        shares.append(float(share[worst]))
    if not 0 <= share[worst] <= 1:
        entry = f" at {[int(i) for i in worst]}" if worst else ""
        raise AssertionError(
            f"{name}{entry} is {got[worst]}, expected {'at most ' * at_most}{expected[worst]}: "
            f"off by {error[worst]:.3g}, where rounding explains {bounds[worst]:.3g}"
        )
