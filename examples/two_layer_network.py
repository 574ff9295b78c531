"""Check backpropagation through a ReLU network of 20,201 parameters in under 200 forward passes."""

import numpy as np
from scipy.special import expit

from logitproof import assert_gradient, check_gradient

rng = np.random.default_rng(0)
n, hidden, m = 200, 100, 64
X, Y = rng.normal(size=(n, m)), rng.integers(2, size=(1, m))
parameters = {
    "W1": rng.normal(size=(hidden, n)) / np.sqrt(n),
    "b1": np.zeros((hidden, 1)),
    "W2": rng.normal(size=(1, hidden)) / np.sqrt(hidden),
    "b2": 0.0,
}


def forward(p):
    A1 = np.maximum(p["W1"] @ X + p["b1"], 0)
    return A1, p["W2"] @ A1 + p["b2"]


def cost(p):
    _, Z2 = forward(p)
    return np.mean(np.logaddexp(0, (1 - 2 * Y) * Z2))


def backward(p):
    A1, Z2 = forward(p)
    dZ2 = (expit(Z2) - Y) / m
    dZ1 = p["W2"].T @ dZ2 * (A1 > 0)
    return {
        "W1": dZ1 @ X.T,
        "b1": dZ1.sum(axis=1, keepdims=True),
        "W2": dZ2 @ A1.T,
        "b2": dZ2.sum(),
    }


print(assert_gradient(cost, backward, parameters), end="\n\n")

spoiled = backward(parameters)
spoiled["W1"][42, 7] *= 1.01
print(check_gradient(cost, spoiled, parameters))
