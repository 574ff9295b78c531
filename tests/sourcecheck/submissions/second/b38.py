import numpy as np
from scipy.special import expit


def load(path="sonar.data"):
    raw = np.genfromtxt(path, delimiter=",", dtype=str)
    return raw[:, :-1].astype(float), np.where(raw[:, -1] == "M", 1, -1)


def F(w, X, y):
    return sum(np.logaddexp(0, -yi * xi.dot(w)) for xi, yi in zip(X, y))


def gradF(w, X, y):
    return sum((expit(xi.dot(w)) - yi) * xi for xi, yi in zip(X, y))


def armijo(w, X, y, t=1.0):
    g = gradF(w, X, y)
    while F(w - t * g, X, y) > F(w, X, y) - 0.3 * t * g.dot(g):
        t /= 2
    return t


X, y = load()
print(armijo(np.zeros(60), X, y))
