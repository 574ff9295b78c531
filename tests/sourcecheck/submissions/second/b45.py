import numpy as np
from scipy.stats import logistic


def pierdere(beta, X, y):
    eta = X @ beta
    return -np.mean(y * logistic.logcdf(eta) + (1 - y) * logistic.logsf(eta))


def eroare(beta, X, y):
    return np.abs(logistic.cdf(X @ beta) - y)


def derivata(beta, X, y):
    return X.T @ eroare(beta, X, y) / len(y)


def antreneaza(X, y, pas=0.1):
    beta = np.zeros(X.shape[1])
    for _ in range(300):
        beta -= pas * derivata(beta, X, y)
    return beta
