"""From each sample's loss to the cost and its derivatives, whatever the loss.

A loss supplies three numbers per sample: its value, its slope dZ = ∂loss/∂z and its curvature
h = ∂²loss/∂z². Since ∂z/∂w = x and ∂z/∂b = 1, the chain rule does the rest.

m counts all the samples, so where X is one block of them, the blocks' results add up.
"""

import numpy as np

from ._validation import Array


def logits(w: Array, b: float, X: Array) -> Array:
    """Z = wᵀX + b."""
    return w @ X + b


def gradient(dZ: Array, X: Array, m: int) -> tuple[Array, float]:
    """∂J/∂w and ∂J/∂b. For the cross-entropy, dZ = A − Y."""
    dw = X @ dZ.T / m
    db = dZ.sum() / m
    return dw, db


def hessian(h: Array, X: Array, m: int) -> Array:
    """H = [X; 1] diag(h) [X; 1]ᵀ / m, with the bias last."""
    X1 = np.vstack([X, np.ones_like(h)])
    H: Array = (X1 * h) @ X1.T / m
    return H


def hessian_vector_product(h: Array, X: Array, v: Array, m: int) -> Array:
    """Hv without H: a step v moves Z by [X; 1]ᵀv, and so moves dZ by h times that."""
    return np.append(*gradient(h * logits(v[:-1], v[-1], X), X, m))


def penalty(w: Array, l2: float) -> tuple[float, Array]:
    """l2/2 · ‖w‖² and its gradient. Its curvature is l2 along each weight; b is never touched."""
    dw = l2 * w
    return float(dw @ w) / 2, dw
