import numpy as np
from scipy.special import expit


def penalty(w, reg):
    return reg * np.sum(w * w)


def total_loss(X, y, w, b, reg=1e-3):
    scores = X.dot(w) + b
    return np.mean(np.logaddexp(0, scores) - y * scores) + penalty(w, reg)


def total_grad(X, y, w, b, reg=1e-3):
    dscores = (expit(X.dot(w) + b) - y) / X.shape[0]
    dw = X.T.dot(dscores)
    dw += reg * w
    return dw, np.sum(dscores)


def numeric_grad(f, x, h=1e-5):
    return np.array([(f(x + h * e) - f(x - h * e)) / (2 * h) for e in np.eye(len(x))])
