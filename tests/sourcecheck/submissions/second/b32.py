import numpy as np
import scipy.special


class Quadratic:
    def __init__(self, H, c):
        self.H, self.c = H, c

    def value(self, x):
        return 0.5 * x @ self.H @ x - self.c @ x

    def jac(self, x):
        return self.H @ x - self.c


class Logistic:
    def __init__(self, design, signs, mu):
        self.design = design
        self.signs = signs
        self.mu = mu

    def value(self, x):
        отступы = self.signs * (self.design @ x)
        return np.logaddexp(0, -отступы).mean() + self.mu / 2 * (x @ x)

    def jac(self, x):
        отступы = self.signs * (self.design @ x)
        веса = self.signs * scipy.special.expit(-отступы)
        return self.mu * x - self.design.T @ веса / self.signs.size


def спуск(oracle, x, шаг=0.1, итераций=100):
    for _ in range(итераций):
        x = x - шаг * oracle.jac(x)
    return x
