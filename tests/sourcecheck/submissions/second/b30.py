import numpy as np
from scipy.special import expit


def häviö(X, y, w, b):
    z = X @ w + b
    return float(np.mean(np.logaddexp(0, z) - y * z))


def gradientti(X, y, w, b):
    otoksia, piirteitä = X.shape
    virhe = expit(X @ w + b) - y
    dw = np.empty_like(w, dtype=float)
    for i in range(otoksia):
        for j in range(piirteitä):
            dw[j] += virhe[i] * X[i, j] / otoksia
    return dw, virhe.mean()
