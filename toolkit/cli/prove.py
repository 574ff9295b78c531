"""`logitproof prove`: judge each step of a derivation in a Markdown, LaTeX or notebook file."""

import argparse
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from ..derivations.proofs._verdicts import judge
from ._output import print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a .md, .tex or .ipynb file with displayed equations",
    )
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")


def run(args: argparse.Namespace) -> int:
    steps = judge(args.file)
    counts = Counter(step.verdict for step in steps)
    ok = bool(counts["proven"]) and not (counts["wrong"] or counts["unclear"])
    if args.json:
        print_json({"ok": ok, "steps": [asdict(step) for step in steps]})
    elif not steps:
        print(r"No displayed equation was found. Put each between $$ and $$, or \[ and \].")
    else:
        rows = [(str(step.line), step.verdict, step.message) for step in steps]
        print_table(("Line", "Verdict", ""), rows, "><<")
        print(f"\n{counts['proven']} proven, {counts['wrong']} wrong, {counts['unclear']} unclear.")
        if counts["definition"] == len(steps):
            print("There is no step to check: the first equation for a symbol only defines it.")
    return 0 if ok else 1
