"""From each sample's loss to the cost. JAX applies the chain rule."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

PerSample = Callable[[Array, Array], Array]


def cost(theta: Array, loss: PerSample, X: Array, Y: Array, l2: float, real: Array) -> Array:
    """J at θ = (w, b). `real` tells the samples from the padding that spares JAX a compile."""
    w, b = theta[:-1], theta[-1]
    Z = w @ X + b
    return jnp.mean(loss(Z, Y), where=real) + (l2 * w) @ w / 2


gradient = jax.grad(cost)
cost_and_gradient = jax.value_and_grad(cost)
hessian = jax.hessian(cost)


def hessian_vector_product(theta: Array, *data: Any, v: Array) -> Any:
    """Hv without H: the derivative of the gradient along v."""
    return jax.jvp(lambda theta: gradient(theta, *data), (theta,), (v,))[1]
