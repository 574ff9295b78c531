import numpy as np


class LogitGD:
    def __init__(self, eta=0.01, epochs=50):
        self.eta, self.epochs = eta, epochs

    def net_input(self, X):
        return np.dot(X, self.w_) + self.b_

    def activation(self, z):
        return 1. / (1. + np.exp(-z))

    def _loss(self, X, y):
        out = self.activation(self.net_input(X))
        return (-y.dot(np.log(out)) - (1 - y).dot(np.log(1 - out))) / X.shape[0]

    def _updates(self, X, y):
        errors = self.net_input(X) - y
        return X.T.dot(errors) / X.shape[0], errors.mean()

    def fit(self, X, y):
        self.w_, self.b_, self.losses_ = np.zeros(X.shape[1]), 0., []
        for _ in range(self.epochs):
            gw, gb = self._updates(X, y)
            self.w_ -= self.eta * gw
            self.b_ -= self.eta * gb
            self.losses_.append(self._loss(X, y))
        return self
