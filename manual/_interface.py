"""The public functions of a loss: validate, then run the chain rule over blocks of samples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _validation as valid
from . import chain_rule
from ._fast import one_pass
from ._fast.blocks import Terms, map_blocks, sum_blocks
from ._fast.products import quick
from ._validation import Array, Gradient


def logits(w: ArrayLike, b: float, X: ArrayLike) -> Array:
    """Z = wᵀX + b from unchecked arguments: (m,), or (1, m) if w is a column."""
    X = valid.features(X)
    flat, b = valid.weights(w, X), valid.scalar("b", b)
    Z = np.concatenate(map_blocks(lambda block, _: _checked_logits(flat, b, block), X))
    return Z[np.newaxis] if np.ndim(w) == 2 else Z


def _checked_logits(w: Array, b: float, X: Array) -> Array:
    Z = chain_rule.logits(w, b, quick(X))
    valid.check_logits(Z, w, X)
    return Z


@dataclass(frozen=True, repr=False)
class Loss:
    """One sample's loss, and the cost J = mean loss + l2/2 · ‖w‖² that it defines.

    The methods take X as (n, m), Y as (m,) or (1, m), w as (n,) or (n, 1), and a scalar b.
    """

    loss_and_slope: Callable[[Array, Array], tuple[Array, Array]]
    curvature: Callable[[Array, Array], Array]
    max_curvature: float  # The c in L = c·‖[X; 1]‖₂²/m + l2.
    binary: bool  # Whether Y holds labels, 0 or 1, or any real numbers.

    def cost(self, w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, *, l2: float = 0.0) -> float:
        """J, the mean loss plus l2/2 · ‖w‖²."""
        w, b, X, Y, l2 = valid.arguments(w, b, X, Y, l2)

        def share(block: Array, columns: slice) -> tuple[float]:
            loss, _ = self.loss_and_slope(*self._forward(w, b, block, Y[columns]))
            return (loss.sum() / len(Y),)

        J, *_ = self.compiled_pass(w, b, X, Y) or sum_blocks(share, X)
        return float(J + chain_rule.penalty(w, l2)[0])

    def gradient(
        self, w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, *, l2: float = 0.0
    ) -> Gradient:
        """`(dw, db)`, the derivatives of J. dw has the shape of w."""
        return self.cost_and_gradient(w, b, X, Y, l2=l2)[1]

    def cost_and_gradient(
        self, w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, *, l2: float = 0.0
    ) -> tuple[float, Gradient]:
        """`(J, (dw, db))`, from one pass over X."""
        flat, b, X, Y, l2 = valid.arguments(w, b, X, Y, l2)

        def share(block: Array, columns: slice) -> tuple[float, Array, float]:
            loss, dZ = self.loss_and_slope(*self._forward(flat, b, block, Y[columns]))
            return loss.sum() / len(Y), *chain_rule.gradient(dZ, quick(block), len(Y))

        J, dw, db = self.compiled_pass(flat, b, X, Y) or sum_blocks(share, X)
        if l2:
            penalty, slope = chain_rule.penalty(flat, l2)
            J, dw = J + penalty, dw + slope
        return float(J), (dw if flat is w else dw.reshape(np.shape(w)), float(db))

    def hessian(
        self, w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, *, l2: float = 0.0
    ) -> Array:
        """The second derivatives of J: (n + 1, n + 1), bias last."""
        w, b, X, Y, l2 = valid.arguments(w, b, X, Y, l2)
        valid.check_hessian_size(len(w))

        def share(block: Array, columns: slice) -> tuple[Array]:
            h = self.curvature(*self._forward(w, b, block, Y[columns]))
            return (chain_rule.hessian(h, block, len(Y)),)

        H: Array = sum_blocks(share, X, square=True)[0]
        H[np.diag_indices(len(w))] += l2
        return H

    def hessian_vector_product(
        self, w: ArrayLike, b: float, X: ArrayLike, Y: ArrayLike, v: ArrayLike, *, l2: float = 0.0
    ) -> Array:
        """The Hessian times v, without forming the Hessian: (n + 1,), bias last."""
        w, b, X, Y, l2 = valid.arguments(w, b, X, Y, l2)
        v = valid.direction(v, X)

        def share(block: Array, columns: slice) -> tuple[Array]:
            h = self.curvature(*self._forward(w, b, block, Y[columns]))
            return (chain_rule.hessian_vector_product(h, block, v, len(Y)),)

        Hv: Array = sum_blocks(share, X)[0]
        Hv[:-1] += l2 * v[:-1]
        return Hv

    def compiled_pass(self, w: Array, b: float, X: NDArray[Any], Y: NDArray[Any]) -> Terms | None:
        """J, dw and db with no penalty; or None, if X does not suit or a value is bad."""
        return one_pass.means(self.loss_and_slope, w, b, X, Y) if self.binary else None

    def _forward(self, w: Array, b: float, X: Array, Y: NDArray[Any]) -> tuple[Array, Array]:
        """One block's Z and Y, checked and in float64."""
        valid.check_targets(Y, binary=self.binary)
        return _checked_logits(w, b, X), Y.astype(np.float64, copy=False)
