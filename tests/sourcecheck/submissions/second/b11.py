import numpy as np


def probabilidades(X, w, b):
    return (1 / (1 + np.exp(-(X @ w + b)))).reshape(-1, 1)


def perdida(X, y, w, b):
    p = probabilidades(X, w, b).ravel()
    y = np.ravel(y)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def derivadas(X, y, w, b):
    y = np.ravel(y)
    error = probabilidades(X, w, b) - y
    dw = np.mean(X.T @ error, axis=1) / len(X)
    return dw, np.mean(error)


def exactitud(X, y, w, b):
    return np.mean((probabilidades(X, w, b).ravel() >= 0.5) == np.ravel(y))
