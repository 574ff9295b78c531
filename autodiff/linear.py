"""Linear regression's squared error, (z − y)², for any real y."""

from jax import Array

from ._interface import Loss


def loss(Z: Array, Y: Array) -> Array:
    """(z − y)²."""
    return (Z - Y) ** 2


LOSS = Loss(loss, binary=False)
cost, gradient, hessian = LOSS.cost, LOSS.gradient, LOSS.hessian
