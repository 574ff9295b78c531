"""`logitproof check`: say what is wrong with a learner's own logistic regression."""

import argparse
import csv
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from ..sourcecheck import Report, check_files, find_files
from ..sourcecheck.models.expectations import CHOICES
from ..sourcecheck.report.folders import per_folder
from ..sourcecheck.run.files import MEMORY, SUFFIXES, TIMEOUT
from ._output import print_json, print_table, printable, progress, spreadsheet_text

COLUMNS = ("file", "verdict", "fault", "where", "function", "place", "message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Find the cost and the gradient in each file, and name the mistake in them. "
        "The code is executed, with your permissions, and this is no sandbox: "
        "check only files that you would run yourself."
    )
    parser.epilog = (
        "Verdicts: correct, unstable, wrong, unclear. The exit status is 0 only if all are correct."
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a .py file, an .ipynb notebook, or a folder of them",
    )
    add("--cost", metavar="NAME", help="the function or method that is the cost")
    add("--gradient", metavar="NAME", help="the function or method that is the gradient")
    add(
        "--expect",
        metavar="WORDS",
        default="",
        help=f"pin a convention, as in mean,descent: {CHOICES}",
    )
    add("--per-folder", action="store_true", help="one row for each student's folder in PATH")
    add("--details", action="store_true", help="print each file's message, as well as the table")
    add("--csv", metavar="FILE", type=Path, help="also write the results for a gradebook")
    add("--json", action="store_true", help="print the results as JSON")
    add(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=TIMEOUT,
        help="for each file (default %(default)g)",
    )
    add(
        "--memory",
        metavar="MIB",
        type=int,
        default=MEMORY,
        help="for each file, on Linux (default %(default)d)",
    )


def run(args: argparse.Namespace) -> int:
    files = find_files(args.paths)
    if args.csv and (
        args.csv.suffix.lower() in SUFFIXES or args.csv.is_dir() or not args.csv.parent.is_dir()
    ):
        raise ValueError(
            f"cannot write the gradebook to {args.csv}; name a .csv file in a folder that exists"
        )
    with progress(len(files), "file") as advance:
        reports = check_files(
            files,
            cost=args.cost,
            gradient=args.gradient,
            expect=args.expect,
            timeout=args.timeout,
            memory=args.memory,
            on_report=lambda _: advance(),
        )
    if args.per_folder:
        reports = per_folder(reports, [Path(path) for path in args.paths])
    if args.csv:
        _write_csv(reports, args.csv)
    if args.json:
        print_json([asdict(report) for report in reports])
    else:
        _print(reports, "students" if args.per_folder else "files", details=args.details)
    return 0 if all(reports) else 1


def _print(reports: list[Report], unit: str, *, details: bool) -> None:
    for report in reports if details or len(reports) == 1 else ():
        print(
            "\n".join(map(printable, str(report).split("\n"))),
            end="\n\n" if len(reports) > 1 else "\n",
        )
    if len(reports) > 1:
        rows = [[r.file or "", r.verdict, r.fault or "", _summary(r)] for r in reports]
        print_table(["file", "verdict", "fault", "where"], rows, "<<<<")
        counts = Counter(report.verdict for report in reports)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        hint = "" if details or all(reports) else " For the reasons, add --details."
        print(f"\n{len(reports)} {unit}: {tally}.{hint}")
        if counts["unstable"]:
            print("Unstable code has the right mathematics; --expect textbook accepts it.")


def _summary(report: Report) -> str:
    if report.verdict == "unclear":
        reason = report.message.partition("\n")[0]
        return reason if len(reason) <= 60 else f"{reason[:57]}..."
    return ", ".join(filter(None, [report.function, report.place]))


def _write_csv(reports: list[Report], path: Path) -> None:
    # The byte-order mark tells Excel that the text is UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for report in reports:
            writer.writerow(spreadsheet_text(getattr(report, column) or "") for column in COLUMNS)
