"""The mathematical conventions: mean or sum, descent or ascent, and the form of a penalty."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..manual._validation import Array
from ..testing.mistakes import CORRECT
from ._cases import L2, SIZES, Case

# What `--expect` can pin, each group with the fault that another member of the group then is.
GROUPS = {
    ("mean", "sum"): "scale",
    ("descent", "ascent"): "sign",
    ("labels-01", "labels-pm1"): "label-coding",
    ("lambda/2", "lambda/2m", "lambda", "lambda/m"): "regularisation",
    ("free-intercept", "penalised-intercept"): "regularisation",
}
# A penalty's name, as (k, p) in k·λ/mᵖ · ‖w‖²/2.
PENALTIES = {"lambda/2": (1, 0), "lambda/2m": (1, 1), "lambda": (2, 0), "lambda/m": (2, 1)}


def expectations(words: str | Iterable[str]) -> list[str]:
    """Words for `--expect`, checked."""
    words = [w.strip().lower() for w in (words.split(",") if isinstance(words, str) else words)]
    for word in filter(None, words):
        group = next((group for group in GROUPS if word in group), None)
        if group is None:
            choices = "; ".join(" or ".join(group) for group in GROUPS)
            raise ValueError(f"{word!r} is not a convention; choose from: {choices}")
        if len(set(group) & set(words)) > 1:
            raise ValueError(f"expect only one of {', '.join(group)}")
    return list(filter(None, words))


def penalty_basis(case: Case, kind: str) -> Array:
    """‖w‖²/2, b²/2, ‖w‖₁ and |b|, or their gradients with the bias last, as rows."""
    w, b, zeros = case.w, case.b, 0 * case.w
    if kind == "cost":
        return np.array([[w @ w / 2], [b * b / 2], [np.abs(w).sum()], [abs(b)]])
    return np.array([[*w, 0], [*zeros, b], [*np.sign(w), 0], [*zeros, np.sign(b)]])


@dataclass(frozen=True, eq=False)
class Penalty:
    """What is added to the mean loss: a multiple of each basis function, at each of two sizes m."""

    terms: Array = field(default_factory=lambda: np.zeros((len(SIZES), 4)))
    noise: float = 0.0  # What the basis leaves unexplained.
    adjustable: bool = False  # Whether an input is its λ.

    @classmethod
    def of(cls, strength: float, power: int, intercept: bool, adjustable: bool) -> "Penalty":
        terms = [strength / m**power * np.array([1, intercept, 0, 0]) for m in SIZES]
        return cls(np.array(terms), adjustable=adjustable)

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
    def is_sound(self) -> bool:
        """Whether it draws the weights towards zero, and treats the bias as a weight or not at all."""
        weights, bias = self.terms[:, ::2], self.terms[:, 1::2]
        return bool((weights >= 0).all()) and (not bias.any() or np.allclose(bias, weights, 0.03))

    def agrees(self, other: "Penalty") -> bool:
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
        """The right answer: [J], or dw and then db, or the mean probability."""
        if kind == "probability":
            return np.array([CORRECT.slope(case.Z, 0 * case.Y).mean()])
        J, gradient = CORRECT.cost_and_gradient(case.w, case.b, case.X, case.Y)
        data = J if kind == "cost" else np.append(*gradient)
        result: Array = data + self.penalty.at(case) @ penalty_basis(case, kind)
        return self.factor(case.m) * result

    def named_penalty(self, name: str, *, intercept: bool) -> Penalty:
        k, p = PENALTIES[name]
        return Penalty.of(k * L2, p + bool(self.summed), intercept, adjustable=True)

    @property
    def words(self) -> list[str]:
        """The convention in the words of `GROUPS`."""
        words = [] if self.summed is None else ["sum" if self.summed else "mean"]
        words.append("descent" if self.sign > 0 else "ascent")
        if penalty := self.penalty:
            words += [
                name
                for name in PENALTIES
                if penalty.adjustable
                and penalty.agrees(self.named_penalty(name, intercept=penalty.intercept))
            ]
            words.append("penalised-intercept" if penalty.intercept else "free-intercept")
        return words
