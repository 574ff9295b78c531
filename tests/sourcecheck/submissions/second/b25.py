import numpy as np
from scipy.special import expit


class Classifier:
    def __init__(self, theta):
        self.theta = np.array(theta, dtype=float).flatten()

    def logits(self, X):
        return X @ self.theta

    def loss(self, X, y):
        target = np.asarray(y).reshape(-1, 1)
        z = self.logits(X)
        return (target * np.logaddexp(0, -z) + (1 - target) * np.logaddexp(0, z)).mean()

    def grad(self, X, y):
        return (expit(self.logits(X)) - np.ravel(y)) @ X / len(X)

    def __repr__(self):
        return "Classifier(%s)" % self.theta
