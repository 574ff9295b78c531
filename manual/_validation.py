"""Turn what callers pass into flat float64 arrays, or say what is wrong with it.

Shapes and small arguments are checked up front. The values of X are not: a NaN or inf in X always
shows in Z, so `check_logits` finds it without a second pass over the largest array.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Gradient = tuple[Array, float]

MAX_HESSIAN_FEATURES = 16_384  # A dense Hessian of this order takes 2 GiB.


def real(name: str, value: ArrayLike) -> NDArray[Any]:
    """`value` as an array of real numbers, in its own dtype and not copied."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub":
        return value
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them in or drop those samples")
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a dense, rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype.name}; convert it")
    return array


def finite(name: str, value: ArrayLike) -> Array:
    """`value` as float64, with no NaN or inf."""
    array = real(name, value).astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or inf; every value must be finite")
    return array


def scalar(name: str, value: ArrayLike) -> float:
    """`value` as one finite float."""
    if isinstance(value, float) and math.isfinite(value):
        return value
    array = finite(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be a scalar, but has shape {array.shape}")
    return array.item()


def strength(l2: float) -> float:
    """The penalty's strength, which may be zero."""
    l2 = scalar("l2", l2)
    if l2 < 0:
        raise ValueError(f"l2 is negative ({l2}); use 0 for no penalty, or a positive number")
    return l2


def features(X: ArrayLike) -> NDArray[Any]:
    """X as (n, m), in its own dtype."""
    X = real("X", X)
    if X.ndim != 2:
        raise ValueError(f"X must have shape (n features, m samples), but has shape {X.shape}")
    if X.shape[1] == 0:
        raise ValueError(f"X has shape {X.shape}: there are no samples; at least one is needed")
    return X


def weights(w: ArrayLike, X: NDArray[Any]) -> Array:
    """w as (n,), given (n,) or (n, 1)."""
    w, (n, m) = real("w", w), X.shape
    if w.shape != (n,):
        if w.shape != (n, 1):
            raise _mismatch("w", w.shape, f"({n},) or ({n}, 1)", X, transposed=w.size == m != n)
        w = w[:, 0]
    return w.astype(np.float64, copy=False)


def targets(Y: ArrayLike, X: NDArray[Any]) -> NDArray[Any]:
    """Y as (m,), given (m,) or (1, m), in its own dtype."""
    Y, (n, m) = real("Y", Y), X.shape
    if Y.shape == (m,):
        return Y
    if Y.shape != (1, m):
        raise _mismatch("Y", Y.shape, f"({m},) or (1, {m})", X, transposed=Y.size == n != m)
    return Y.reshape(m)


def direction(v: ArrayLike, X: NDArray[Any]) -> Array:
    """A direction in (w, b), as (n + 1,)."""
    v = finite("v", v)
    if v.shape != (len(X) + 1,):
        raise _mismatch("v", v.shape, f"({len(X) + 1},), bias last", X, transposed=False)
    return v


def _mismatch(
    name: str, shape: tuple[int, ...], wanted: str, X: NDArray[Any], *, transposed: bool
) -> ValueError:
    hint = "X looks transposed: samples are columns, so pass X.T" if transposed else "reshape it"
    return ValueError(
        f"{name} has shape {shape}, but X of shape {X.shape} (features, samples) "
        f"needs {wanted}; {hint}"
    )


def arguments(
    w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, l2: float
) -> tuple[Array, float, NDArray[Any], NDArray[Any], float]:
    """A cost's arguments with their shapes checked. The values of w, X and Y are left for later."""
    X = features(X)
    return weights(w, X), scalar("b", b), X, targets(Y, X), strength(l2)


def check_targets(Y: NDArray[Any], *, binary: bool) -> None:
    """Labels must be 0 or 1; a regression's targets must be finite."""
    if not binary:
        finite("Y", Y)
    elif np.count_nonzero(stray := Y != Y.astype(bool)):
        label = finite("Y", Y)[stray][0]
        raise ValueError(f"Y holds the label {label:g}, but labels must be 0 or 1; recode them")


def check_logits(Z: Array, w: Array, X: NDArray[Any]) -> None:
    """Z must be finite. If it is not, blame the argument that is at fault."""
    if np.count_nonzero(np.isfinite(Z)) < Z.size:
        finite("w", w)
        finite("X", X)
        raise ValueError("the logits wᵀX + b overflow float64; scale X or w down")


def check_hessian_size(n: int) -> None:
    """Refuse a dense Hessian that would not fit in memory."""
    if n > MAX_HESSIAN_FEATURES:
        raise ValueError(
            f"a dense Hessian is limited to {MAX_HESSIAN_FEATURES:,} features and X has {n:,}; "
            "use hessian_vector_product"
        )


def validated(
    propagate: Callable[[Array, float, Array, Array], tuple[float, Gradient]],
) -> Callable[[ArrayLike, float, ArrayLike, ArrayLike], tuple[float, Gradient]]:
    """Put every check in front of a bare `propagate`, and give dw the shape of w."""

    @functools.wraps(propagate)
    def checked(w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike) -> tuple[float, Gradient]:
        flat, b, X, Y, _ = arguments(w, b, X, Y, 0.0)
        check_targets(Y, binary=True)
        J, (dw, db) = propagate(finite("w", flat), b, finite("X", X), finite("Y", Y))
        return float(J), (dw.reshape(np.shape(w)), float(db))

    return checked
