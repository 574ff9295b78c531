"""`logitproof train`: read the data, fit, write what was asked for, and report."""

import argparse
import sys
from pathlib import Path

from logitproof.training import NoFitError

from . import _data_options as reading
from ._output import print_json, printable
from ._train_fit import DESCENT_OPTIONS, Outcome, descend, newton
from ._train_outputs import check_outputs, write_outputs
from ._train_report import as_json, print_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA [options]"
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="delimited text or HDF5, with samples as rows")
    add("--test", metavar="DATA", type=Path, help="also score the model on this file")
    reading.add_column_arguments(parser)

    add = parser.add_argument_group("fitting").add_argument
    methods = ("newton", "batch", "minibatch", "sgd")
    add("--method", choices=methods, default="newton", help="default: newton, to the optimum")
    add("--l2", metavar="X", type=float, help="the penalty (default: 0, or 1/m if separated)")
    add("--standardize", action="store_true", help="fit on features of mean 0 and deviation 1")

    add = parser.add_argument_group("descent (--method batch, minibatch or sgd)").add_argument
    add("--learning-rate", metavar="X", type=_rate, help="a number, or decay (default: a safe one)")
    add("--iterations", metavar="N", type=int, help="passes over the data (default: 1000)")
    add("--tolerance", metavar="X", type=float, help="stop when the cost changes by no more")
    add("--batch-size", metavar="N", type=int, help="samples in a mini-batch (default: 32)")
    add("--loss", choices=("cross-entropy", "mse", "linear"), help="default: cross-entropy")
    add("--start", type=_start, help="zeros (default), ones, random, or w1,...,wn,b")
    add("--restarts", metavar="N", type=int, help="more runs from random starts; keep the best")
    add("--seed", metavar="S", type=int, default=0, help="for shuffles and starts (default: 0)")
    add("--path", metavar="FILE", type=Path, help="write each iteration's parameters as CSV")

    add = parser.add_argument_group("results").add_argument
    add("--plot", metavar="FILE", type=Path, help="draw the cost, and a boundary of two features")
    add("--save", metavar="MODEL", type=Path, help="write the model, for predict")
    add("--json", action="store_true", help="print one JSON document in place of the report")
    reading.add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    check_outputs(args)
    kind = "number" if args.loss == "linear" else "classes"
    columns = reading.given(args, reading.COLUMNS)
    train = reading.read(args.data, args, target_kind=kind, stream=True, **columns)
    parts = {"train": train}
    if args.test:
        parts["test"] = reading.read(args.test, args, like=train, stream=True)

    try:
        outcome = newton(train, args) if args.method == "newton" else descend(train, args)
    except NoFitError as error:
        print(printable(f"logitproof train: {error}"), file=sys.stderr)
        if args.json:
            print_json(as_json(Outcome.failed(error, args), parts, args))
        return 1

    write_outputs(outcome, train, args)
    if args.json:
        print_json(as_json(outcome, parts, args))
    else:
        print_report(outcome, parts, args)
    return 0


def _check_usage(args: argparse.Namespace) -> None:
    given = list(reading.given(args, [*DESCENT_OPTIONS, "path"]))
    if args.method == "newton" and given:
        raise ValueError(
            f"--{given[0].replace('_', '-')} is for a descent, and Newton's method has nothing to "
            "tune; add --method batch, minibatch or sgd"
        )
    if args.batch_size is not None and args.method != "minibatch":
        raise ValueError("--batch-size is for --method minibatch")
    if args.loss == "linear" and (args.save or args.positive):
        raise ValueError("--loss linear has no classes, so no --positive, and no model to --save")


def _rate(text: str) -> float | str:
    try:
        return text if text == "decay" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor decay") from None


def _start(text: str) -> str | tuple[list[float], float]:
    if text in ("zeros", "ones", "random"):
        return text
    try:
        *w, b = map(float, text.split(","))
    except ValueError:
        message = f"{text!r} is not zeros, ones, random, or numbers such as 0.5,2,-1 (bias last)"
        raise argparse.ArgumentTypeError(message) from None
    return w, b
