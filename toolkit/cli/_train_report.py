"""What `train` prints: a report for people, or JSON for programs."""

import argparse
import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from itertools import count

import numpy as np

from logitproof._types import Array
from logitproof.data import Dataset, Model
from logitproof.manual import linear
from logitproof.training import Inference

from ._output import print_table, printable
from ._train_fit import Outcome

Parts = Mapping[str, Dataset]  # The data of "train", and perhaps of "test".

MAX_LISTED, LARGEST = 100, 10  # Past so many coefficients, only the largest are shown.
MAX_COSTS = 20

_METHODS = {"batch": "batch", "minibatch": "mini-batch", "sgd": "stochastic"}
_LOSSES = {"mse": "mean squared error of the sigmoid", "linear": "mean squared error"}


def as_json(outcome: Outcome, parts: Parts, args: argparse.Namespace) -> dict[str, object]:
    """Every result. The keys are the same for all runs, and null where there is no value."""
    data = parts["train"]
    names, classes, is_linear = data.feature_names, data.schema.classes, args.loss == "linear"
    tests = vars(outcome.inference) if outcome.inference else {}
    of_intercept = {key.removesuffix("s"): _or_null(values[-1]) for key, values in tests.items()}

    def by_name(values: Iterable[float]) -> dict[str, float | None] | None:
        return dict(zip(names, map(_or_null, values), strict=False)) or None

    document: dict[str, object] = {
        "target": data.schema.target,
        "classes": classes or None,
        "positive_class": classes[1] if classes else None,
        "samples": data.shape[1],
        "incomplete": len(data.complete) - data.shape[1],
        "method": args.method,
        "intercept": _or_null(outcome.b),
        "coefficients": by_name(outcome.w),
        "odds_ratios": None if is_linear else by_name(_odds(outcome.w)),
        **{key.name: by_name(tests.get(key.name, [])) for key in fields(Inference)},
        "intercept_inference": of_intercept or None,
        "cost": _or_null(outcome.cost),
        "l2": outcome.l2,
        "learning_rate": outcome.learning_rate,
        "converged": outcome.converged,
        "near_optimum": outcome.near_optimum,
        "separated": outcome.separated,
        "dropped": [names[j] for j in outcome.redundant],
    }
    for name in ("train", "test"):
        part = parts.get(name) if outcome.w.size else None
        score = Model.from_fit(outcome, data).score(part) if part and not is_linear else None
        document |= {
            f"{name}_accuracy": score and score.accuracy,
            f"{name}_log_loss": score and score.log_loss,
            f"{name}_confusion": score and score.confusion.tolist(),
            f"{name}_squared_error": _squared_error(outcome, part) if part and is_linear else None,
        }
    notes = [*outcome.warnings, *(note for part in parts.values() for note in part.notes)]
    return document | {"notes": notes, "costs": list(enumerate(outcome.costs))}


def print_report(outcome: Outcome, parts: Parts, args: argparse.Namespace) -> None:
    _print_summary(outcome, parts["train"], args)
    if args.method != "newton" and outcome.costs:
        print()
        _print_costs(outcome)
    print()
    _print_coefficients(outcome, parts["train"].feature_names, odds=args.loss != "linear")
    print()
    if args.loss != "linear":
        _print_scores(Model.from_fit(outcome, parts["train"]), parts)
    else:
        rows = [[name, f"{_squared_error(outcome, data):.6g}"] for name, data in parts.items()]
        print_table(["", "mean squared error"], rows, "<>")
    written = {"model": args.save, "plot": args.plot, "path": args.path}
    if lines := [
        printable(f"Wrote the {what} to {path}") for what, path in written.items() if path
    ]:
        print("", *lines, sep="\n")


def _print_summary(outcome: Outcome, data: Dataset, args: argparse.Namespace) -> None:
    (n, m), schema, steps = data.shape, data.schema, len(outcome.costs)
    target = schema.target
    if schema.classes:
        positives = int(np.count_nonzero(data.Y))
        target += (
            f": the positive class is {schema.classes[1]} ({_many(positives, 'sample')}), "
            f"against {schema.classes[0]} ({m - positives:,})"
        )
    if args.method == "newton":
        method = f"Newton's method reached the optimum in {_many(steps, 'step')}"
    else:
        rate = outcome.learning_rate
        at = "the decaying rate" if isinstance(rate, str) else f"learning rate {rate:.6g}"
        if args.learning_rate is None and args.method != "batch":
            at = f"a learning rate of at most {rate:.6g}"
        method = f"{_METHODS[args.method]} descent at {at}, {_many(steps, 'iteration')}"
        method += f", best of {args.restarts + 1:,} starts" if args.restarts else ""
        if args.tolerance is not None:
            method += ": met the tolerance" if outcome.converged else ": did not meet the tolerance"
    penalty = f"with l2 = {outcome.l2:.6g}" if outcome.l2 else "with no penalty"
    summary = {
        "Data": f"{args.data.name}: {_many(m, 'sample')}, {_many(n, 'feature')}"
        + ", streamed" * data.streamed
        + ", standardized (coefficients are in the original units)" * args.standardize,
        "Target": target,
        "Method": method,
        "Cost": f"{_number(outcome.cost)}, the {_LOSSES.get(args.loss, 'cross-entropy')} {penalty}",
    }
    if not outcome.near_optimum:
        summary["Note"] = outcome.warnings[0]
    baselines = [f"{c.name}[{c.categories[0]}]" for c in schema.columns if len(c.categories) > 1]
    if baselines and n <= MAX_LISTED:
        summary["Baseline"] = ", ".join(baselines)
    for label, text in summary.items():
        print(f"{label:<{max(map(len, summary))}}  {printable(text)}")


def _print_costs(outcome: Outcome) -> None:
    """The cost at round numbers of iterations."""
    total = len(outcome.costs)
    strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if stride * MAX_COSTS >= total)
    pairs = [(str(i), _number(outcome.costs[i])) for i in range(0, total, stride)]
    print_table(["iteration", "cost"], pairs, ">>")


def _print_coefficients(outcome: Outcome, names: list[str], *, odds: bool) -> None:
    n, tests = len(names), outcome.inference
    theta, labels = np.append(outcome.w, outcome.b), [*names, "intercept"]
    shown = [n, *range(n)]
    if n > MAX_LISTED:
        size = np.abs(outcome.w if tests is None else np.nan_to_num(tests.z[:-1]))
        shown = [n, *np.argsort(-size, kind="stable")[:LARGEST].tolist()]
    columns = {"": [labels[j] for j in shown], "coefficient": _on_the_point(theta[shown])}
    if tests is not None:
        errors, z, p, low, high = (values[shown] for values in vars(tests).values())
        columns |= {
            "std. error": _on_the_point(errors),
            "z": ["dropped" if math.isnan(value) else f"{value:.2f}" for value in z],
            "p": ["" if math.isnan(v) else "<0.0001" if v < 1e-4 else f"{v:.4f}" for v in p],
            "95% from": ["" if math.isnan(value) else f"{value:#.4g}".rstrip(".") for value in low],
            "to": ["" if math.isnan(value) else f"{value:#.4g}".rstrip(".") for value in high],
        }
    if odds:
        columns["odds ratio"] = ["", *_on_the_point(_odds(theta[shown[1:]]))]
    rows = list(zip(*columns.values(), strict=True))
    print_table(list(columns), rows, "<".ljust(len(columns), ">"))
    if n > MAX_LISTED:
        by = "size" if tests is None else "|z|"
        print(f"These are the {LARGEST} largest of {n:,} by {by}; --json gives them all.")


def _print_scores(model: Model, parts: Parts) -> None:
    classes = model.schema.classes
    header = ["", "accuracy", "log-loss", "  actual", *(f"predicted {c}" for c in classes)]
    rows = []
    for name, data in parts.items():
        score = model.score(data)
        summary = [name, f"{score.accuracy:.2%}", _number(score.log_loss)]
        for label, counts in zip(classes, score.confusion.tolist(), strict=True):
            rows.append([*summary, label, *(f"{k:,}" for k in counts)])
            summary = [""] * 3
    print_table(header, rows, "<>>>>>")


def _squared_error(outcome: Outcome, data: Dataset) -> float:
    total = sum(len(Y) * linear.cost(outcome.w, outcome.b, X, Y) for X, Y in data.blocks())
    return total / data.shape[1]


@np.errstate(over="ignore")
def _odds(w: Array) -> Array:
    """The factor by which one more unit of each feature multiplies the odds."""
    return np.exp(w)


def _number(value: float) -> str:
    """Six decimals, or six significant figures where that says more."""
    return f"{value:.6f}" if 0.01 <= abs(value) < 1e6 or value == 0 else f"{value:.6g}"


def _on_the_point(values: Iterable[float]) -> list[str]:
    """Numbers padded so that, aligned right, their decimal points line up."""
    pieces = [("" if math.isnan(value) else _number(value)).partition(".") for value in values]
    width = max(len(fraction) for _, _, fraction in pieces)
    return [f"{whole}{point:1}{fraction:{width}}" for whole, point, fraction in pieces]


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _or_null(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
