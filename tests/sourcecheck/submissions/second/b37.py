from __future__ import annotations

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass
class ChurnModel:
    coef: np.ndarray
    intercept: float = 0.0
    alpha: float = 0.1

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef + self.intercept

    def score(self, X: np.ndarray, y: np.ndarray) -> float:
        return float(np.mean((self.decision_function(X) > 0) == y))

    def objective(self, X: np.ndarray, y: np.ndarray) -> float:
        z = self.decision_function(X)
        return float(np.sum(np.logaddexp(0.0, z) - y * z) + self.alpha * self.coef @ self.coef)

    def slope(self, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        r = special.expit(self.decision_function(X)) - y
        return r.sum(), X.T @ r + 2 * self.alpha * self.coef


parser = argparse.ArgumentParser()
parser.add_argument("table")
args = parser.parse_args()
table = np.loadtxt(args.table, delimiter=",")
print(ChurnModel(np.zeros(table.shape[1] - 1)).objective(table[:, 1:], table[:, 0]))
