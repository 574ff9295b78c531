import logging

import numpy as np
from scipy.special import expit, xlogy

log = logging.getLogger("reviews")


class Maths:
    @staticmethod
    def error(weights, X, y, l2):
        p = expit(X @ weights)
        return np.sum(xlogy(y, p) + xlogy(1 - y, 1 - p)) - l2 * np.sum(weights[1:] ** 2)

    @staticmethod
    def change(weights, X, y, l2):
        out = X.T @ (y - expit(X @ weights))
        out[1:] -= 2 * l2 * weights[1:]
        return out


def maximise(X, y, l2, step=1e-5):
    weights = np.zeros(X.shape[1])
    for i in range(501):
        weights += step * Maths.change(weights, X, y, l2)
        log.info("%d %f", i, Maths.error(weights, X, y, l2))
    return weights
