"""Squared error on the sigmoid, (a − y)²: the loss that logistic regression does not use."""

from jax import Array

from ._interface import Loss
from .cross_entropy import sigmoid


def loss(Z: Array, Y: Array) -> Array:
    """|a − y| is the probability of the wrong class, σ((1 − 2y)·z), which does not cancel."""
    return sigmoid((1 - 2 * Y) * Z) ** 2


LOSS = Loss(loss, binary=True)
cost, gradient, hessian = LOSS.cost, LOSS.gradient, LOSS.hessian
