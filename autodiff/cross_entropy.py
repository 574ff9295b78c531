"""The cross-entropy of one sample: log(1 + eᵗ), where t = (1 − 2y)·z.

JAX differentiates the program, not the formula, so the program must be accurate in its derivatives
as well as its value. `softplus` and `logaddexp` lose the curvature from |z| ≈ 33, and `max` with
`abs` has the wrong slope at z = 0. One test that picks both the linear part and the sign of the
exponent has neither fault: each branch is the whole smooth function.
"""

import jax.numpy as jnp
from jax import Array

from ._interface import Loss


def sigmoid(Z: Array) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ) = eᶻ / (1 + eᶻ), whichever has the exponent that cannot overflow."""
    positive = Z > 0
    e = jnp.exp(jnp.where(positive, -Z, Z))
    return jnp.where(positive, 1, e) / (1 + e)


def loss(Z: Array, Y: Array) -> Array:
    """log(1 + eᵗ) = t + log(1 + e⁻ᵗ)."""
    t = (1 - 2 * Y) * Z
    wrong = t > 0
    return jnp.where(wrong, t, 0) + jnp.log1p(jnp.exp(jnp.where(wrong, -t, t)))


LOSS = Loss(loss, binary=True)
