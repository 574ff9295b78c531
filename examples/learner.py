"""A learner's logistic regression with one mistake, for `logitproof check examples/learner.py`."""

import numpy as np


def cost(X, y, w, b):
    z = X @ w + b
    return np.mean(np.logaddexp(0, z) - y * z)


def gradient(X, y, w, b):
    error = 1 / (1 + np.exp(-(X @ w + b))) - y
    return X.T @ error / len(y), np.sum(error)


X, y = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([0, 1, 0, 1])
w, b = np.zeros(1), 0.0
for _ in range(100):
    dw, db = gradient(X, y, w, b)
    w, b = w - 0.1 * dw, b - 0.1 * db
print("cost:", cost(X, y, w, b))
