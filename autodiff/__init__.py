"""The same costs as `manual`, stated in JAX and differentiated by it.

No derivative is written here, and no mathematics comes from `manual`: that independence is what
makes their agreement a proof. The functions take and return NumPy, and compute in float64 on
whatever device JAX finds.

    cross_entropy.py    one sample's loss
    chain_rule.py       the cost, and JAX's derivatives of it
    mse.py, linear.py   two other losses
"""

from . import linear, mse
from ._interface import elementwise as _elementwise
from .cross_entropy import LOSS as _CROSS_ENTROPY
from .cross_entropy import sigmoid as _sigmoid

sigmoid = _elementwise(_sigmoid)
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
    "sigmoid",
]
