import numpy as np
from scipy.special import expit


def mean_nll(w, X, y):
    z = X @ w
    return (np.logaddexp(0, z) - y * z).mean()


def mean_nll_jac(w, X, y):
    y -= expit(X @ w)
    return -(y @ X) / len(X)


def main():
    table = np.loadtxt("clicks.tsv")
    X, y = table[:, 1:], table[:, 0]
    w = np.zeros(X.shape[1])
    for _ in range(100):
        w -= 0.2 * mean_nll_jac(w, X, y)
    print(mean_nll(w, X, y))


main()
