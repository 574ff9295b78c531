import numpy as np


class LojistikRegresyon(object):
    SINIR = 30

    def __init__(self, boyut):
        self.W = np.random.randn(boyut, 1) * 0.01
        self.b = 0.0

    def __call__(self, X):
        z = np.clip(X.dot(self.W) + self.b, -self.SINIR, self.SINIR)
        return 1 / (1 + np.exp(-z))

    def kayip(self, X, y):
        y = y.reshape(-1, 1)
        p = self(X)
        return -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean()

    def turev(self, X, y):
        fark = self(X) - y.reshape(-1, 1)
        return X.T.dot(fark) / len(X), fark.mean()

    def egit(self, X, y, hiz=0.1, tur=100):
        for _ in range(tur):
            dW, db = self.turev(X, y)
            self.W, self.b = self.W - hiz * dW, self.b - hiz * db
