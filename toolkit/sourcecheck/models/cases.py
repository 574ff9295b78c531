"""The inputs that functions are tried on, in `manual`'s notation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, Self

import numpy as np

from ..._types import Array
from ...manual import gradient, hessian

L2 = 0.75
SIZES = (5, 7)  # Two values of m tell a mean from a sum. Neither is n, n + 1 or k.
Size = tuple[int, int]  # n features and k logits for each sample: 1, or for a softmax, more.


@dataclass(frozen=True, eq=False)
class Case:
    """One input. For a softmax, w is (n, k), b is (k,) and Y holds class numbers."""

    w: Array
    b: Any
    X: Array
    Y: Array
    l2: float = L2

    @property
    def Z(self) -> Array:
        return np.asarray(self.w.T @ self.X + np.asarray(self.b)[..., None])

    @property
    def m(self) -> int:
        return len(self.Y)

    @property
    def theta(self) -> Array:
        """All the parameters, with the bias last."""
        return np.append(self.w, self.b)

    def at(self, theta: Array) -> Self:
        w, b = theta[: self.w.size], theta[self.w.size :]
        return replace(self, w=w.reshape(self.w.shape), b=b if self.w.ndim > 1 else b.item())

    def samples(self, which: Any) -> Self:
        return replace(self, X=self.X[:, which], Y=self.Y[which])


def _case(w: Array, b: float, Z: Any, Y: Sequence[int], k: int, seed: int) -> Case:
    """Random features, moved along w until the logits are Z. Those are a softmax's first row."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(len(w), len(Y)))
    X += np.outer(w, Z - (w @ X + b)) / (w @ w)
    if k == 1:
        return Case(w, b, X, np.array(Y, dtype=float))
    W = np.column_stack([w, np.outer(w, np.cos(np.arange(1, k))) + np.sin(np.arange(1, k)) / 3])
    return Case(W, b * np.cos(2.0 * np.arange(k)), X, (rng.permutation(len(Y)) + Y[2]) % float(k))


def _weights(n: int) -> Array:
    return np.resize([0.8, -0.55, 0.35], n)


@cache
def gentle(size: Size) -> tuple[Case, ...]:
    """Logits between 0 and 1, where even a cost that lacks its sigmoid is finite."""
    rows = [
        ([0.9, 0.2, 0.7, 0.85, 0.4], [1, 0, 1, 1, 1]),
        ([0.8, 0.95, 0.1, 0.6, 0.75], [0, 0, 1, 0, 0]),
        ([0.15, 0.5, 0.3, 0.05, 0.9], [1, 1, 0, 0, 0]),
        ([0.45, 0.65, 0.92, 0.35, 0.12], [0, 1, 0, 1, 1]),
    ]
    return tuple(_case(_weights(size[0]), 0.4, *row, size[1], i) for i, row in enumerate(rows))


@cache
def wide(size: Size) -> tuple[Case, ...]:
    """Logits of both signs, and more samples."""
    rows = [
        ([2.1, -1.3, 0.4, -2.2, 1.6, -0.7, 1.1], [1, 0, 1, 0, 1, 1, 1]),
        ([-1.9, 1.4, 2.2, -0.3, -1.2, 0.8, 1.8], [1, 0, 0, 0, 1, 0, 0]),
        ([-0.6, -2.0, -1.5, 0.9, -1.1, 2.0, -1.7], [0, 1, 1, 1, 0, 0, 1]),
        ([1.2, 0.3, -2.1, 1.9, -0.9, -1.6, -0.2], [0, 1, 0, 1, 0, 0, 0]),
    ]
    w = -1.5 * _weights(size[0])
    return tuple(_case(w, -0.7, *row, size[1], i) for i, row in enumerate(rows))


@cache
def varied_weights(size: Size, m: int) -> tuple[Case, ...]:
    """Weights and biases of many sizes, which show the form of a penalty."""
    rng, (n, k), Y = np.random.default_rng(m), size, [1, 0, 0, 1, 0, 1, 1][:m]
    pairs = [(0.3, 1.9), (0.7, -0.4), (1.2, 3.1), (2.0, -1.3), (3.1, 0.2), (4.4, -2.4), (1.6, 0.9)]
    return tuple(
        _case(scale / k * rng.normal(size=n), b / k, rng.uniform(-1, 1, m), Y, k, seed)
        for seed, (scale, b) in enumerate(pairs)
    )


@cache
def borderline(size: Size) -> Case:
    """Logits on both sides of 0 and of 0.5, which show where a prediction changes class."""
    Z = [0.49, -3.0, 0.02, 6.0, -0.02, 0.51, -0.45]
    return _case(_weights(size[0]), -0.7, Z, [0] * len(Z), size[1], seed=0)


def at_optimum(n: int) -> Case:
    """A case whose gradient is zero, though no residual is."""
    case = wide((n, 1))[2]  # With some labels given both ways, no line separates the classes.
    case = Case(0 * case.w, 0.0, np.tile(case.X, 3), np.r_[case.Y, case.Y, 1 - case.Y], l2=0.0)
    for _ in range(10):
        arguments = case.w, case.b, case.X, case.Y
        step = np.linalg.lstsq(hessian(*arguments), np.append(*gradient(*arguments)))[0]
        case = case.at(case.theta - step)
    return case


@cache
def saturated(size: Size) -> tuple[Case, ...]:
    """Cases with one large logit, confidently wrong or confidently right."""
    w = (25 if size[1] == 1 else 1) * _weights(size[0])
    return tuple(
        _case(w, 0.4, [0.5, -1, z, 1.5, -0.3, 0.8, -0.6], [1, 0, y, 0, 1, 1, 0], size[1], seed=0)
        for z, y in product([12, -12, 40, -40, 1000, -1000], [0, 1])
    )


def by_hand(size: Size, logits: Sequence[int] = ()) -> Iterator[Case]:
    """Round numbers, simplest first: with the weights 0 and 1, or with the given logits."""
    n, k = size
    weights: list[tuple[float, int, int]] = [(z, 0, 0) for z in logits] or [
        (w, b, l2) for l2 in (0, 1) for b in (0, 1) for w in (0, 1, -1, 0.5, 2)
    ]
    labels = [[0], [1], [1, 0], [1, 1], [1, 0, 0]] if k == 1 else [[1], [*range(k), 0]]
    for (w, b, l2), Y in product(weights, labels):
        X = np.arange(1.0, len(Y) + 1) + np.arange(n)[:, None]
        theta = np.append(np.eye(1, n * k) * w, np.eye(1, k) * b) + 0.0
        yield Case(np.zeros(size if k > 1 else n), 0, X, np.array(Y, dtype=float), l2).at(theta)
