"""Check an objective before handing it to `scipy.optimize.minimize`, and again at the optimum."""

import numpy as np
from scipy.optimize import minimize

from logitproof import assert_gradient


def poisson_regression(w, X, counts):
    """The negative log-likelihood and its gradient, as `minimize(..., jac=True)` wants them."""
    Z = w @ X
    return np.sum(np.exp(Z) - counts * Z), X @ (np.exp(Z) - counts)


rng = np.random.default_rng(0)
X = rng.normal(size=(3, 200))
counts = rng.poisson(np.exp([0.5, -0.3, 0.1] @ X))
start = [0, 0, 0]

print(assert_gradient(poisson_regression, True, start, args=(X, counts)), end="\n\n")
best = minimize(poisson_regression, start, args=(X, counts), jac=True)
print(f"The optimum is at {best.x.round(3)}, where the gradient is nearly 0.")
print(assert_gradient(poisson_regression, True, best.x, args=(X, counts)))
