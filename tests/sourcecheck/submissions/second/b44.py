import numpy as np

def LossValue(X, y, w, b, *unused):
    total = 0.
    for k in range(X.shape[0]):
        z = np.dot(w, X[k]) + b
        total += np.logaddexp(0, z) - y[k] * z
    return total / X.shape[0]

def LossSlopes(X, y, w, b, *unused):
    slopeW = np.zeros(X.shape[1])
    slopeB = 0.
    for k in range(X.shape[0]):
        miss = 1 / (1 + np.exp(-np.dot(w, X[k]) - b)) - y[k]
        slopeW = slopeW + miss * X[k]
        slopeB =+ miss
    return slopeB / X.shape[0], slopeW / X.shape[0]
