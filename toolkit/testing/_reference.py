"""Hold anyone's cost and gradient to the reference, on generated cases."""

import inspect
from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings

from logitproof import manual

from . import bounds
from ._case import Case
from ._compare import assert_within
from .strategies import cases

TEXTBOOK_LOGIT = 30.0  # log(1 − A) is finite up to about 36.7.


def assert_matches_reference(
    cost: Callable[..., Any] | None,
    gradient: Callable[..., Any] | None,
    *,
    form: bounds.Form = "stable",
    examples: int = 200,
) -> None:
    """Assert that `cost(w, b, X, Y)` and `gradient(w, b, X, Y) -> (dw, db)` are right.

    They get float64 arrays: w as (n,), X as (n, m) and Y as (m,), and `l2=` if they have a
    parameter of that name. Either may be None. A failure shows the smallest case found.

    `form` says how much rounding error is allowed in the tails:

    - "stable": as much as `logaddexp(0, z) − y·z` and `A − Y` have;
    - "textbook": as much as `log(1 − A)` has, and only logits up to 30 are tried;
    - "exact": no more than the reference itself has.
    """
    __tracebackhide__ = True
    if form not in get_args(bounds.Form):
        raise ValueError(f"form is {form!r}; choose from {', '.join(get_args(bounds.Form))}")
    if cost is None and gradient is None:
        raise ValueError("cost and gradient are both None; give at least one function")

    @settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases().map(_tamed) if form == "textbook" else cases())
    def matches_reference(case: Case) -> None:
        __tracebackhide__ = True
        try:
            if cost is not None:
                J, posed = _call(cost, case)
                bound = bounds.cost(posed, form=form) + bounds.cost(posed)
                assert_within(np.squeeze(J), posed.apply(manual.cost), bound, "the cost")
            if gradient is not None:
                pair, posed = _call(gradient, case)
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise AssertionError("the gradient must be returned as a pair, (dw, db)")
                each = bounds.gradient(posed, form=form) + bounds.gradient(posed)
                assert_within(np.append(*pair), posed.apply(manual.gradient), each, "(dw, db)")
        except AssertionError as error:
            raise AssertionError(f"{error}\non {case!r}{_advice(case)}") from None

    matches_reference()


def _tamed(case: Case) -> Case:
    largest = np.abs(case.Z).max()
    return case.at(case.theta * (TEXTBOOK_LOGIT / largest)) if largest > TEXTBOOK_LOGIT else case


def _call(function: Callable[..., Any], case: Case) -> tuple[Any, Case]:
    """The function's result on a copy of the case, and the case as it was posed."""
    __tracebackhide__ = True
    penalised = "l2" in inspect.signature(function).parameters
    w, X, Y = case.w.copy(), case.X.copy(), case.Y.copy()
    with np.errstate(all="ignore"):  # An overflow matters only if it reaches the result.
        result = function(w, case.b, X, Y, **({"l2": case.l2} if penalised else {}))
    for name, after, before in (("w", w, case.w), ("X", X, case.X), ("Y", Y, case.Y)):
        if not np.array_equal(after, before):
            raise AssertionError(f"the call changed its argument {name}; work on a copy")
    return result, case if penalised else case.but(l2=0.0)


def _advice(case: Case) -> str:
    largest = np.abs(case.Z).max()
    if largest < 5:
        return ""
    return (
        f"\nThe logits reach {largest:.3g} here, where log(1 − A) and clipping lose accuracy. "
        "Use np.logaddexp(0, Z) - Y * Z, or pass form='textbook' to allow for log(1 − A)."
    )
