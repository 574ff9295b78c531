"""The mathematical conventions: mean or sum, descent or ascent, and the form of a penalty."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..._types import Array
from .cases import L2, SIZES, Case
from .expectations import PENALTIES
from .quantities import right


def penalty_basis(case: Case, kind: str) -> Array:
    """‖w‖²/2, b²/2, ‖w‖₁ and |b|, or their gradients with the bias last, as rows."""
    parts = np.array([np.append(case.w, 0 * case.b), np.append(0 * case.w, case.b)])
    if kind == "cost":
        return np.vstack([parts**2 / 2, np.abs(parts)]).sum(axis=1, keepdims=True)
    return np.vstack([parts, np.sign(parts)])


@dataclass(frozen=True, eq=False)
class Penalty:
    """What is added to the mean loss: a multiple of each basis function, at each of two sizes m."""

    terms: Array = field(default_factory=lambda: np.zeros((len(SIZES), 4)))
    noise: float = 0.0  # What the basis leaves unexplained.
    adjustable: bool = False  # Whether an input is its λ.

    def __bool__(self) -> bool:
        return bool(self.terms.any())

    @property
    def power(self) -> int:
        """The p in 1/mᵖ."""
        small, large = np.abs(self.terms).sum(axis=1)
        return round(np.log(small / large) / np.log(SIZES[1] / SIZES[0])) if small and large else 0

    @property
    def intercept(self) -> bool:
        return bool(self.terms[:, 1::2].any())

    @property
    def on_weights(self) -> Penalty:
        """The same, less what it does to the bias."""
        return replace(self, terms=self.terms * [1, 0, 1, 0])

    @property
    def is_sound(self) -> bool:
        """Whether it shrinks the weights, and treats the bias as one of them or not at all."""
        weights, bias = self.terms[:, ::2], self.terms[:, 1::2]
        return bool((weights >= 0).all()) and (not bias.any() or np.allclose(bias, weights, 0.03))

    def agrees(self, other: Penalty) -> bool:
        return np.allclose(self.terms, other.terms, 0.03, 30 * (self.noise + other.noise) + 1e-7)

    def at(self, case: Case) -> Array:
        share = case.l2 / L2 if self.adjustable else 1.0
        terms: Array = self.terms[0] * (SIZES[0] / case.m) ** self.power * share
        return terms


@dataclass(frozen=True)
class Convention:
    """Which of the equally good costs a function computes, or differentiates."""

    sign: int = 1  # −1 for the log-likelihood.
    summed: bool | None = False  # None for one sample at a time.
    penalty: Penalty = field(default_factory=Penalty)

    def factor(self, m: int) -> int:
        return self.sign * (m if self.summed else 1)

    def expected(self, case: Case, kind: str) -> Array:
        """The right answer: [J], or dw and then db."""
        values = right(case)
        data = values["cost"] if kind == "cost" else np.append(values["dw"], values["db"])
        result: Array = data + self.penalty.at(case) @ penalty_basis(case, kind)
        return self.factor(case.m) * result

    def with_penalty(self, name: str, *, intercept: bool) -> Convention:
        """The same, with one of the `PENALTIES`."""
        k, p = PENALTIES[name]
        terms = np.outer(k * L2 / np.power(SIZES, p + bool(self.summed)), [1, intercept, 0, 0])
        return replace(self, penalty=Penalty(terms, adjustable=True))

    @property
    def words(self) -> list[str]:
        """The convention, in the words that a teacher can pin."""
        words = [] if self.summed is None else ["sum" if self.summed else "mean"]
        words.append("descent" if self.sign > 0 else "ascent")
        if penalty := self.penalty:
            for name in PENALTIES if penalty.adjustable else ():
                if penalty.agrees(self.with_penalty(name, intercept=penalty.intercept).penalty):
                    words.append(name)
            words.append("penalised-intercept" if penalty.intercept else "free-intercept")
        return words
