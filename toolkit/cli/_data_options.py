"""The options that say how to read a data file."""

import argparse
import csv
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import logitproof

from ._output import printable

# Arrow's own allocator reserves a gigabyte at once, which starves the fit under a limit on memory.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

# The options of each group, which are keywords of `load`.
COLUMNS = "target", "positive", "features", "ignore", "categorical"
MISSING = "missing", "drop_incomplete"
FORMAT = "encoding", "delimiter", "decimal", "date_format", "header", "samples"


def add_column_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns (by name, or by number from 1)").add_argument
    add("--target", metavar="COLUMN", help="the labels (default: the last column)")
    add("--positive", metavar="LABEL", help="class 1 (default: the larger number or later word)")
    for option, text in {
        "--features": "use only these columns or HDF5 datasets (default: all but the target)",
        "--ignore": "leave these out, such as an identifier",
        "--categorical": "take these columns' cells as categories, exactly as written",
    }.items():
        add(option, metavar="A,B", type=names, action="extend", help=text)


def add_format_arguments(parser: argparse.ArgumentParser) -> None:
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # So that -9,-99 is a value.
    add = parser.add_argument_group("missing values").add_argument
    add("--missing", metavar="CODE,...", type=names, action="extend", help="codes such as -999")
    add("--drop-incomplete", action="store_true", help="leave out the rows that lack a value")
    add = parser.add_argument_group("how a file is written (worked out unless given)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1250")
    add("--delimiter", metavar="CHAR", type=_delimiter, help="one character, or tab or space")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark: . or ,")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the columns are named")
    add("--samples", choices=("rows", "columns"), help="in a square HDF5 matrix")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of these options that have a value."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def read(path: Path, args: argparse.Namespace, **options: Any) -> logitproof.data.Dataset:
    """Load a file, written as `add_format_arguments` says, and print the reader's notes."""
    data = logitproof.load(path, **given(args, (*MISSING, *FORMAT)), **options)
    print_notes(path, data.notes)
    return data


def print_notes(path: Path, notes: Iterable[str]) -> None:
    """Tell what the reader left out or interpreted, where it cannot mix with the results."""
    for note in notes:
        print(printable(f"{path.name}: {note}"), file=sys.stderr)


def names(text: str) -> list[str]:
    """Names or codes between commas. One that contains a comma goes in double quotes, as in CSV."""
    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _delimiter(text: str) -> str:
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)
