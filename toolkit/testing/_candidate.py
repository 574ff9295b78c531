"""A user's cost or gradient: how it takes a penalty and labels, and its precision."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from logitproof import manual
from logitproof._types import Array

from ._case import Case, SoftmaxCase


class Candidate:
    """One function under test. `quantity` is "cost" or "gradient"."""

    def __init__(self, function: Callable[..., Any], quantity: str, penalty: str | None) -> None:
        if not callable(function):
            raise ValueError(f"{quantity} is {function!r}; pass the function itself, or None")
        self.function, self.quantity = function, quantity
        self.one_hot = False  # Whether softmax's labels are passed one-hot, or as class numbers.
        self.dtype = "float64"

        signature = inspect.signature(function)
        takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
        if penalty and penalty not in signature.parameters and not takes_any:
            raise ValueError(
                f"penalty is {penalty!r}, but the {quantity} takes {signature}; "
                "give that parameter's name, or pass None for this function"
            )
        self.penalty = penalty or ("l2" if "l2" in signature.parameters else None)
        try:
            given = signature.bind(*"wbXY", **({self.penalty: 0} if self.penalty else {})).arguments
        except TypeError as error:
            remedy = "Wrap it" if self.penalty else "Name its penalty with penalty=, or wrap it"
            raise ValueError(
                f"the {quantity} cannot be given w, b, X and Y: {error}. {remedy} in a lambda"
            ) from None
        self.untested = [
            f"**{name}" if p.kind is p.VAR_KEYWORD else name
            for name, p in signature.parameters.items()
            if name not in given and p.kind is not p.VAR_POSITIONAL
            if not isinstance(p.default, bool | str)
        ]

    def learn_conventions(self, case: Case) -> None:
        """See, on one ordinary case, which labels the function takes, and its precision."""
        case = case if self.penalty else case.but(l2=0.0)
        if isinstance(case, SoftmaxCase):
            self.one_hot = min([False, True], key=lambda one_hot: self._error(case, one_hot))
        try:
            result = self(case)
        except Exception as error:
            error.add_note(f"The {self.quantity} was given {case!r}.")
            if not isinstance(case, SoftmaxCase):
                error.add_note("If it is for more than two classes, pass model='softmax'.")
            raise
        parts = [result] if self.quantity == "cost" else [result[:-1], result[-1]]
        # By chance, a float64 result is also a float32 once in 2²⁹. A wrong 0 or 1 always is.
        with np.errstate(over="ignore"):
            if any(np.all(p == np.float32(p)) and np.any(p != np.float16(p)) for p in parts):
                self.dtype = "float32"

    def _error(self, case: Case, one_hot: bool) -> float:
        self.one_hot = one_hot
        try:
            return float(np.nan_to_num(np.abs(self(case) - self.expected(case)).max(), nan=1e308))
        except Exception:  # Whatever code does with labels in the other form.
            return np.inf

    def expected(self, case: Case) -> Any:
        """The reference's result."""
        model = manual.softmax if isinstance(case, SoftmaxCase) else manual
        return case.apply(getattr(model, self.quantity))

    def __call__(self, case: Case) -> Any:
        """The function's result on a copy of the case: J, or the gradient laid out as θ."""
        __tracebackhide__ = True
        given = {"w": case.w, "b": case.b, "X": case.X, "Y": case.Y}
        if isinstance(case, SoftmaxCase):
            given["Y"] = case.one_hot if self.one_hot else case.Y.astype(np.int64)
        copies = [value.copy() if np.ndim(value) else value for value in given.values()]
        with np.errstate(all="ignore"):  # An overflow matters only if it reaches the result.
            result = self.function(*copies, **({self.penalty: case.l2} if self.penalty else {}))
        for (name, before), after in zip(given.items(), copies, strict=True):
            if not np.array_equal(after, before):
                raise AssertionError(f"the call changed its argument {name}; work on a copy")
        if self.quantity == "cost":
            return np.squeeze(_numbers(result))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise AssertionError("the gradient must be returned as a pair, (dw, db)")
        dw, db = map(_numbers, result)
        if (dw.size, db.size) != (case.w.size, np.size(case.b)) or (
            case.w.ndim == 2 and dw.shape != case.w.shape
        ):
            raise AssertionError(
                f"(dw, db) has shapes {dw.shape} and {db.shape}, "
                f"expected {case.w.shape} and {np.shape(case.b)}"
            )
        return case.joined(dw, db)


def _numbers(value: Any) -> Array:
    """A result as a float64 array, even if it is a tensor that tracks gradients."""
    if value is None:
        raise AssertionError("expected numbers, but got None; is a `return` missing?")
    if hasattr(value, "detach"):
        value = value.detach().cpu().double()
    try:
        return np.asarray(value, dtype=np.float64)
    except TypeError, ValueError:
        raise AssertionError(f"expected numbers, but got a {type(value).__name__}") from None
