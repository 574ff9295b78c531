"""NumPy's `@` between a block and a vector, steered around its slow cases."""

from typing import Any

import numpy as np

from .._validation import Array

SHORT = 512  # Of a product's result.


class _Block(np.ndarray[Any, Any]):
    def __matmul__(self, v: Any) -> Any:
        """With a short result, `@` would keep the interpreter's lock from our other threads."""
        X = np.asarray(self)
        if X.flags.forc:
            return X.dot(v)  # It has no such rule, but would copy a block that is not contiguous.
        pieces = SHORT // len(X) + 1  # Of the samples: so many results together are not short.
        if pieces == 1 or len(v) < 64 * pieces:
            return X @ v
        end = len(v) - len(v) % pieces
        stack = X[:, :end].reshape(len(X), pieces, -1).swapaxes(0, 1)
        return (stack @ v[:end].reshape(pieces, -1, 1)).sum(axis=0)[:, 0] + X[:, end:] @ v[end:]

    def __rmatmul__(self, w: Any) -> Any:
        X = np.asarray(self)
        if X.flags.f_contiguous:
            return w.dot(X)
        # BLAS's threads would fight over a short result's cache lines, unless it has gaps.
        return np.matmul(w, X, out=np.empty(2 * X.shape[1])[::2] if X.shape[1] <= SHORT else None)


def quick(X: Array) -> Array:
    """X, for products with a vector."""
    return X.view(_Block) if X.size > 200_000 else X
