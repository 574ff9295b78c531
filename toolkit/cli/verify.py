"""`logitproof verify`: run every claim and print the table."""

import argparse
import secrets
import warnings
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from . import _data_options as reading
from ._output import print_json, print_table, printable
from ._verify_run import Row, run_claims

if TYPE_CHECKING:
    from logitproof.testing import Case

EXAMPLES = 100
STOPS = (0, 1, 10, 100)  # The steps of a descent at which real data is checked.
MAX_SCALE = 1e60  # Of a feature in real data, and of its reciprocal.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="FILE", help="check on this data set, along a descent")
    add(
        "--examples",
        type=int,
        default=EXAMPLES,
        metavar="N",
        help="cases that Hypothesis draws for each claim (default: %(default)s)",
    )
    add("--seed", type=int, metavar="S", help="draw the cases from this seed (default: a new one)")
    add("--json", action="store_true", help="print one JSON document")
    reading.add_column_arguments(parser)
    reading.add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.examples < 1:
        raise ValueError(f"--examples is {args.examples}; give 1 or more")
    if args.seed is not None and args.seed < 0:
        raise ValueError(f"--seed is {args.seed}; give 0 or more")
    if not args.data and (columns := reading.given(args, reading.COLUMNS)):
        raise ValueError(f"--{next(iter(columns))} describes a data set; name one with --data")
    seed = secrets.randbelow(1_000_000) if args.seed is None else args.seed
    started = perf_counter()
    points = _along_a_descent(args) if args.data else []
    rows, device = run_claims(args.examples, seed, points), _device()
    ok = all(row.ok for row in rows)
    if args.json:
        print_json({"ok": ok, "seed": seed, "device": device, "claims": list(map(asdict, rows))})
    else:
        if points:
            print(
                f"{printable(args.data.name)}: {points[0].n:,} features, {points[0].m:,} samples, "
                f"at steps {', '.join(map(str, STOPS))} of a descent, with and without L2.\n"
            )
        _print_report(rows)
        seconds = perf_counter() - started
        print(f"\n{_verdict(rows)} (seed {seed}, JAX on {device}, {seconds:.1f} s).")
    return 0 if ok else 1


def _along_a_descent(args: argparse.Namespace) -> list[Case]:
    from logitproof.testing import Case
    from logitproof.training import ConvergenceWarning, gradient_descent

    data = reading.read(args.data, args, **reading.given(args, reading.COLUMNS))
    for name, size in zip(data.feature_names, abs(data.X).max(axis=1), strict=True):
        if size and not 1 / MAX_SCALE < size < MAX_SCALE:
            raise ValueError(
                f"{name!r} is of size {size:.0e}, too extreme for the claims to square; "
                f"rescale it to between {1 / MAX_SCALE:.0e} and {MAX_SCALE:.0e}"
            )
    # Standardised steps make headway whatever the units; the points are in the file's own.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        descents = [gradient_descent(data.X, data.Y, iterations=k, standardize=True) for k in STOPS]
    points = [Case(descent.w, descent.b, data.X, data.Y) for descent in descents]
    return [*points, points[-1].but(l2=1 / points[-1].m)]


def _device() -> str:
    import jax

    return str(jax.devices()[0].device_kind)


def _print_report(rows: list[Row]) -> None:
    table: list[list[str]] = []
    for group, members in groupby(rows, key=lambda row: row.group):
        table += [["", "", ""], [group, "", ""]]
        for row in members:
            worst = "-" if row.worst is None else f"{row.worst:{'.2f' if row.worst < 9 else '.0e'}}"
            table.append(
                [f"{'  ok' if row.ok else 'FAIL'}  {row.statement}", f"{row.cases:,}", worst]
            )
    print_table(["Claim", "Cases", "Error/bound"], table, "<>>")
    for row in rows:
        if not row.ok:
            print(f"\nFAIL {row.statement}\n{row.note}\n\n{row.reproduce}")
        elif row.note:
            print(f"\n{row.note}")


def _verdict(rows: list[Row]) -> str:
    failures, count = sum(not row.ok for row in rows), len(rows)
    verdict = f"{failures} of {count} claims FAILED" if failures else f"All {count} claims hold"
    return f"{verdict} on {sum(row.cases for row in rows):,} cases"
