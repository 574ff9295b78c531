"""Check a hand-derived logistic-regression gradient, then see what a classic slip looks like."""

import numpy as np
from scipy.special import expit

from logitproof import assert_gradient, check_gradient


def cost(p, X, Y):
    Z = p["w"].T @ X + p["b"]
    return np.mean(np.logaddexp(0, (1 - 2 * Y) * Z))


def gradient(p, X, Y):
    dZ = expit(p["w"].T @ X + p["b"]) - Y
    return {"w": X @ dZ.T / Y.size, "b": dZ.mean()}


def gradient_with_a_slip(p, X, Y):
    dZ = expit(p["w"].T @ X + p["b"]) - Y
    return {"w": X @ dZ.T, "b": dZ.mean()}  # dw has lost its 1/m.


rng = np.random.default_rng(0)
X, Y = rng.normal(size=(4, 50)), rng.integers(2, size=(1, 50))
start = {"w": rng.normal(size=(4, 1)), "b": 0.0}

print(assert_gradient(cost, gradient, start, args=(X, Y)), end="\n\n")
print(check_gradient(cost, gradient_with_a_slip, start, args=(X, Y)))
