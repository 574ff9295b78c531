import numpy as np


class Exercise3:
    """Answers to sheet 3."""

    def part_a(self, z):
        return 1 / (1 + np.exp(-z))

    def part_b(self, theta, X, y):
        z = X @ theta
        return np.sum(np.logaddexp(0, z) - y * z)

    def part_c(self, theta, X, y):
        answer = np.full(theta.shape, 0)
        for j, feature in enumerate(X.T):
            answer[j] = feature @ (self.part_a(X @ theta) - y)
        return answer
