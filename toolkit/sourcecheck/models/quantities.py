"""The models, each as one table: its named quantities, computed rightly and with each mistake."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from ..._types import Array
from ...manual.softmax import cost_and_gradient, softmax
from ...testing.mistakes import CATALOGUE, CORRECT, MISTAKES, Mistake, Recipe
from .cases import Case

NAMES = ("probability", "residual", "cost", "dw", "db")
Quantities = dict[str, Array]
Model = dict[Mistake | None, Callable[[Case], Quantities]]  # The first row, None, is the right one.


def _logistic(recipe: Recipe, case: Case) -> Quantities:
    J, dw, db = np.nan, np.nan * case.w, np.nan
    with suppress(ValueError):
        J, (dw, db) = recipe.cost_and_gradient(case.w.copy(), case.b, case.X, case.Y)
    Z = recipe.logits(case.w, case.b, case.X)
    values = recipe.slope(Z, 0 * case.Y), recipe.slope(Z, case.Y), J, dw, db
    return {name: np.ravel(np.array(x)) for name, x in zip(NAMES, values, strict=True)}


def _softmax(case: Case) -> Quantities:
    J, (dW, db) = cost_and_gradient(case.w, case.b, case.X, case.Y.astype(int))
    return _with_activation(softmax, case) | {"cost": np.ravel(J), "dw": dW.ravel(), "db": db}


def _with_activation(activation: Callable[[Array], Array], case: Case) -> Quantities:
    """Softmax regression as courses print it, with some function in place of the softmax."""
    A, Y = activation(case.Z), np.eye(len(case.b))[:, case.Y.astype(int)]
    J, dZ = -np.log((A * Y).sum(axis=0)).mean(), A - Y
    values = A, dZ, J, case.X @ dZ.T / case.m, dZ.mean(axis=1)
    return dict(zip(NAMES, map(np.ravel, values), strict=True))


def _scaled(name: str, factor: Callable[[int], float], case: Case) -> Quantities:
    return right(case) | {name: right(case)[name] * factor(case.m)}


# Where a mistake in the cost alone gives the same numbers as one in the sigmoid, it comes first.
LOGISTIC: Model = {None: partial(_logistic, CORRECT)} | {
    mistake: partial(_logistic, mistake)
    for mistake in sorted(MISTAKES, key=lambda m: m.fault == "sigmoid-formula")
    if mistake.fault != "uninitialised"  # One call cannot show that. A rule makes two.
}
SOFTMAX: Model = {
    None: _softmax,
    CATALOGUE["missing-sigmoid"]: partial(_with_activation, lambda Z: Z),
    CATALOGUE["double-sigmoid"]: partial(_with_activation, lambda Z: softmax(softmax(Z))),
    CATALOGUE["softmax-axis"]: partial(_with_activation, lambda Z: softmax(Z.T).T),
    CATALOGUE["softmax-total"]: partial(
        _with_activation, lambda Z: softmax(Z.ravel()).reshape(Z.shape)
    ),
    CATALOGUE["softmax-shift"]: partial(_with_activation, lambda Z: softmax(Z - Z.max(1)[:, None])),
    CATALOGUE["log10"]: partial(_scaled, "cost", lambda m: 1 / np.log(10)),
    CATALOGUE["log2"]: partial(_scaled, "cost", lambda m: 1 / np.log(2)),
    CATALOGUE["bias-summed"]: partial(_scaled, "db", lambda m: m),
    CATALOGUE["bias-forgotten"]: partial(_scaled, "db", lambda m: 0),
}
# Linear regression's cost and gradient are logistic regression's with these mistakes.
LINEAR = {"cost": CATALOGUE["squared-error-of-logit"], "gradient": CATALOGUE["missing-sigmoid"]}


def model_for(case: Case) -> Model:
    return LOGISTIC if case.w.ndim == 1 else SOFTMAX


@lru_cache(maxsize=256)
def right(case: Case) -> Quantities:
    """The right values, for the mean loss with no penalty."""
    return model_for(case)[None](case)
