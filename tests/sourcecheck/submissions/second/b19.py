from math import exp, log1p
from typing import List

Vector = List[float]


def inner(u: Vector, v: Vector) -> float:
    return sum(a * b for a, b in zip(u, v))


def squash(t: float) -> float:
    if t < 0:
        return exp(t) / (1 + exp(t))
    return 1 / (1 + exp(-t))


def log_squash(t: float) -> float:
    return t - log1p(exp(t)) if t < 0 else -log1p(exp(-t))


def plausibility(xs: List[Vector], ys: List[int], beta: Vector) -> float:
    return sum(log_squash(inner(x, beta) if y == 1 else -inner(x, beta))
               for x, y in zip(xs, ys))


def uphill(xs: List[Vector], ys: List[int], beta: Vector) -> Vector:
    misses = [y - squash(inner(x, beta)) for x, y in zip(xs, ys)]
    return [inner(misses, column) for column in zip(*xs)]


assert squash(0) == 0.5
hours = [[1, 0.5], [1, 1.5], [1, 2.0], [1, 3.5], [1, 4.0]]
passed = [0, 1, 0, 1, 1]
beta = [0.0, 0.0]
for _ in range(2000):
    beta = [b + 0.02 * d for b, d in zip(beta, uphill(hours, passed, beta))]
print(beta, plausibility(hours, passed, beta))
