import numpy as np


def model(X, vahy):
    return 1 / (1 + np.exp(-X @ vahy))


def chyba(y, p):
    """Křížová entropie."""
    return np.mean(-y * np.log(p) + (1 - y) * np.log(1 - p))


def smer(X, y, p):
    return X.T @ (p - y) / len(y)


def uceni(X, y, krok=0.05):
    vahy = np.zeros(X.shape[1])
    for epocha in range(400):
        p = model(X, vahy)
        vahy -= krok * smer(X, y, p)
        print(epocha, chyba(y, p))
    return vahy
