"""Stand-ins for NumPy's `@` and `log1p` that are faster on large blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._validation import Array

Elementwise = Callable[[Array], Array]

SHORT = 512  # Of a product's result.
LONG = 4096  # Of an array that repays a dozen more calls of NumPy.
POOL = 16  # Terms to a logarithm. Each is at most e⁴⁰, and e⁶⁴⁰ does not overflow.


class _Block(np.ndarray[Any, Any]):
    def __matmul__(self, other: Any) -> Any:
        """With a short result, `@` would keep the interpreter's lock from our other threads."""
        return np.asarray(self).dot(other)

    def __rmatmul__(self, other: Any) -> Any:
        """BLAS's threads would fight over a short result's cache lines, unless it has gaps."""
        gaps = np.empty(2 * self.shape[1])[::2] if self.shape[1] <= SHORT else None
        return np.matmul(other, np.asarray(self), out=gaps)


def quick(X: Array) -> Array:
    """X, for products with a vector. `dot` would copy a block that is not contiguous."""
    return X.view(_Block) if X.size > 10_000 and X.flags.forc else X


def pooled_log1p(x: Array) -> Array:
    """An array with the same sums as `np.log1p(x)` along the first axis, for 0 ≤ x ≤ e⁴⁰.

    Logarithms are dear, and log(1 + a) + log(1 + b) = log(1 + (a + b + ab)). Nothing in that
    cancels, so it is as accurate for tiny terms as for large ones.
    """
    if x.size < LONG:
        return np.log1p(x)
    result, pools = np.zeros_like(x), len(x) // POOL
    end = pools * POOL
    result[end:], x = np.log1p(x[end:]), x[:end]
    while (end := end // 2) >= max(pools, 1):
        a, b = x[:end], x[end:]
        x = a * b
        x += a
        x += b
    np.log1p(x, out=result[:pools])
    return result
