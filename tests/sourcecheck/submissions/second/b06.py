import numpy as np
from scipy.special import expit


def risk(w, X, y):
    return np.logaddexp(0, -y * X.dot(w)).mean()


def risk_grad(w, X, y):
    pull = y * expit(-y * X.dot(w))
    return (X * pull[:, None]).mean(axis=0)


def hinge(w, X, y):
    return np.maximum(0, 1 - y * X.dot(w)).mean()


def descend(X, y, T=200):
    w = np.zeros(X.shape[1])
    for t in range(T):
        w = w - 0.5 * risk_grad(w, X, y)
        yield risk(w, X, y)
