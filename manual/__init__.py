"""Logistic regression differentiated by hand, in NumPy.

    Z = w.T @ X + b          X is (n, m): n features, m samples
    A = sigmoid(Z)
    dZ = A - Y
    dw = X @ dZ.T / m
    db = dZ.sum() / m

Read in this order:

    textbook.py         the formulas as courses print them
    cross_entropy.py    one sample's loss, slope and curvature, exact in the tails too
    chain_rule.py       from those to the cost, the gradient and the Hessian
    mse.py, linear.py   two other losses through the same chain rule
    prediction.py       probabilities and classes

Names that begin with an underscore are about validation and speed.
"""

from . import linear, mse, textbook
from .cross_entropy import LOSS as _CROSS_ENTROPY
from .prediction import predict, predict_proba, sigmoid

cost = _CROSS_ENTROPY.cost
gradient = _CROSS_ENTROPY.gradient
cost_and_gradient = _CROSS_ENTROPY.cost_and_gradient
hessian = _CROSS_ENTROPY.hessian
hessian_vector_product = _CROSS_ENTROPY.hessian_vector_product

__all__ = [
    "cost",
    "cost_and_gradient",
    "gradient",
    "hessian",
    "hessian_vector_product",
    "linear",
    "mse",
    "predict",
    "predict_proba",
    "sigmoid",
    "textbook",
]
