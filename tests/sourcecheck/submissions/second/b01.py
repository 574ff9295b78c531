import numpy as np
import matplotlib.pyplot as plt


def kans(beta, X):
    return 1 / (1 + np.exp(-X @ beta))


def log_aannemelijkheid(beta, X, y):
    p = kans(beta, X)
    return np.log(np.prod(p ** y * (1 - p) ** (1 - y)))


X = np.array([[1, -2.0], [1, -0.5], [1, 0.3], [1, 1.8]])
y = np.array([0, 1, 0, 1])
hellingen = np.linspace(-3, 3, 61)
plt.plot(hellingen, [log_aannemelijkheid(np.array([0, h]), X, y) for h in hellingen])
plt.xlabel("helling")
plt.show()
