import numpy as np
from sklearn.datasets import make_blobs


def sigm(z):
    return 1 / (1 + np.exp(-z))


def hasara(X, y, w, b):
    p = sigm(np.dot(X, w) + b)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def mteremko(X, y, w, b):
    kosa = sigm(np.dot(X, w) + b) - y
    return np.dot(X, kosa) / len(y), np.sum(kosa) / len(y)


X, y = make_blobs(n_samples=80, centers=2, random_state=3)
print(hasara(X, y, np.zeros(2), 0))
