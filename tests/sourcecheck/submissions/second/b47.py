import numpy as np


class RégressionLogistique:
    def __init__(self, nb_variables, lam=1.0):
        self.beta = np.zeros(nb_variables)
        self.lam = lam

    def proba(self, X):
        return 1 / (1 + np.exp(-X @ self.beta))

    def coût(self, X, y):
        n, p = len(y), self.proba(X)
        entropie = -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p)) / n
        return entropie + self.lam / (2 * n) * np.sum(self.beta[1:] ** 2)

    def pente(self, X, y):
        n = len(y)
        rappel = np.concatenate(([0], self.beta[1:]))
        return X.T @ (self.proba(X) - y) / n - self.lam / n * rappel

    def entraîner(self, X, y, pas=0.1):
        for _ in range(1000):
            self.beta = self.beta - pas * self.pente(X, y)
