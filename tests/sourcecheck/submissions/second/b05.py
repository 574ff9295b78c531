import numpy as np


def proba(X, w, b):
    return 1 / (1 + np.exp(-(X.dot(w) + b)))


def predict(X, w, b):
    return (proba(X, w, b) >= 0.5).astype(float)


def logloss(X, y, w, b):
    p = proba(X, w, b)
    return -(np.log(p[y == 1]).sum() + np.log(1 - p[y == 0]).sum()) / len(y)


def get_grads(X, y, w, b):
    gap = predict(X, w, b) - y
    return X.T.dot(gap) / len(y), gap.mean()
