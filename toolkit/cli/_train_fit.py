"""Run the optimiser that `train` was asked for, and decide what to do where there is no optimum."""

import argparse
import sys
import textwrap
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from logitproof import training
from logitproof._types import Array
from logitproof.data import Dataset
from logitproof.data._messages import listing, quoted
from logitproof.training import CollinearityError, NoFitError, SeparationError

from ._data_options import given
from ._output import printable, progress

DESCENT_OPTIONS = (
    *("learning_rate", "iterations", "tolerance", "batch_size"),
    *("loss", "start", "restarts"),
)


@dataclass(frozen=True)
class Outcome:
    """A fit or a descent, in the terms that the report needs. NaN stands for no value."""

    w: Array
    b: float
    cost: float
    costs: list[float]
    l2: float
    converged: bool
    near_optimum: bool
    mean: Array | None = None
    scale: Array | None = None
    inference: training.Inference | None = None
    separated: bool = False
    redundant: tuple[int, ...] = ()
    learning_rate: float | str | None = None
    path: Array | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def failed(cls, error: NoFitError, args: argparse.Namespace) -> Outcome:
        nothing = cls(np.empty(0), np.nan, np.nan, [], args.l2 or 0.0, False, False)
        return replace(nothing, separated=isinstance(error, SeparationError), warnings=[str(error)])


def newton(data: Dataset, args: argparse.Namespace) -> Outcome:
    """The optimum. With no --l2, data that has none, or many, is mended, and the user told so."""
    obstacle, options = None, {"standardize": args.standardize, "feature_names": data.feature_names}
    with progress(None, "step") as advance:
        options["on_step"] = lambda *_: advance()
        try:
            if args.l2 is None:
                result, obstacle = training.fit_or_fall_back(*_samples(data), **options)
            else:
                result = training.fit(*_samples(data), l2=args.l2, **options)
        except SeparationError as error:
            raise SeparationError(_cause(error, data), error.remedy) from None
    outcome = _outcome(result, l2=result.l2, near_optimum=True, inference=result.inference)
    if obstacle is None:
        return outcome
    if isinstance(obstacle, CollinearityError):
        outcome = replace(outcome, redundant=obstacle.redundant)
        dropped = listing([data.feature_names[j] for j in obstacle.redundant])
        cause, remedy = obstacle.cause, f"drops {dropped}, at no loss"
    else:
        outcome, cause = replace(outcome, separated=True), _cause(obstacle, data)
        remedy = f"uses l2 = 1/m = {result.l2:.6g} on standardized features"
        remedy += ", and has no standard errors"
    warning = f"{cause[0].upper()}{cause[1:]}. This fit {remedy}."
    lines = textwrap.fill(printable(warning), 100, break_long_words=False, break_on_hyphens=False)
    print(f"{lines}\n", file=sys.stderr if args.json else sys.stdout)
    return replace(outcome, warnings=[warning])


def _cause(error: NoFitError, data: Dataset) -> str:
    """Why the classes are separated. A baseline category has no feature for `fit` to blame."""
    stop = 0
    for column in data.schema.columns:
        start, stop = stop, stop + len(column.feature_names)
        if len(column.categories) > 2 and np.ptp(data.Y[~data.X[start:stop].any(axis=0)]) == 0:
            pure = quoted(f"{column.name}[{column.categories[0]}]")
            return f"every sample with {pure} has the same label, so {error.cause}"
    return error.cause


def descend(data: Dataset, args: argparse.Namespace) -> Outcome:
    """A descent, exactly as asked."""
    options = given(args, [*DESCENT_OPTIONS, "method", "l2", "seed", "standardize"])
    total = options.get("iterations", 1000) * (1 + options.get("restarts", 0))
    quiet = warnings.catch_warnings(action="ignore", category=training.ConvergenceWarning)
    with progress(total, "pass") as advance, quiet:
        result = training.gradient_descent(
            *_samples(data), keep_path=bool(args.path), on_step=lambda *_: advance(), **options
        )
    return _outcome(
        result,
        l2=args.l2 or 0.0,
        near_optimum=result.near_optimum,
        learning_rate=result.learning_rate,
        path=result.path,
        warnings=[result.warning] if result.warning else [],
    )


def _outcome(result: training.Fit | training.Descent, **more: Any) -> Outcome:
    more |= {name: getattr(result, name) for name in ("converged", "mean", "scale")}
    return Outcome(result.w, result.b, result.cost, result.costs.tolist(), **more)


def _samples(data: Dataset) -> tuple[Any, Any]:
    """X and Y, as arrays or as a Source."""
    return (data, None) if data.streamed else (data.X, data.Y)
