"""`logitproof vectors`: write test vectors, or judge a port's answers to them."""

import argparse
import json
from pathlib import Path

from ..testing import vectors
from ._output import print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--compare",
        type=Path,
        metavar="FILE",
        help='judge a JSON list of answers, each with "id", "cost", "dw" and "db"',
    )
    parser.add_argument(
        "--form",
        choices=["stable", "exact"],
        default="stable",
        help="stable (default) allows the rounding of logaddexp(0, z) - y*z and A - Y; "
        "exact asks for the reference's own accuracy in the tails",
    )


def run(args: argparse.Namespace) -> int:
    if not args.compare:
        print_json(vectors.generate(args.form))
        return 0
    try:
        answers = json.loads(args.compare.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{args.compare} is not JSON ({error}); write NaN as null") from None
    faults = vectors.compare(answers, args.form)
    wrong = [[name, fault] for name, fault in faults.items() if fault]
    if wrong:
        print_table(["Vector", "Fault"], wrong, "<<")
        print()
    print(f"{len(faults) - len(wrong)} of {len(faults)} answers are within their bounds.")
    return 1 if wrong else 0
