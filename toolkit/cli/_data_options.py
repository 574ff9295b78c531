"""The options that say how to read a data file, and the checks on where results are written."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._output import printable


def add_column_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns (by name, or by number from 1)").add_argument
    add("--target", metavar="COLUMN", help="the labels (default: the last column)")
    for option, text in {
        "--features": "use only these columns or HDF5 datasets (default: all but the target)",
        "--ignore": "leave these out, such as an identifier",
        "--categorical": "take these columns' cells as categories, exactly as written",
    }.items():
        add(option, metavar="A,B", type=_names, action="extend", help=text)


def add_format_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("text files (worked out unless given)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1250")
    add("--delimiter", metavar="CHAR", type=_delimiter, help="one character, or tab or space")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark: . or ,")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the columns are named")


def column_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `load`, from `add_column_arguments`."""
    names = ("target", "features", "ignore", "categorical")
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def format_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `load`, from `add_format_arguments`."""
    return {name: getattr(args, name) for name in ("encoding", "delimiter", "decimal", "header")}


def print_notes(path: Path, notes: Iterable[str]) -> None:
    """Tell what the reader left out or interpreted, where it cannot mix with the results."""
    for note in notes:
        print(printable(f"{path.name}: {note}"), file=sys.stderr)


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work, make sure that each option's file can be written and destroys no other."""
    taken = {path: "an input" for path in inputs if path}
    for option, path in outputs.items():
        if path is None:
            continue
        for other, role in taken.items():
            both_exist = path.exists() and other.exists()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise ValueError(f"{option} {path} would overwrite {role}; choose another name")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise ValueError(f"{option} {path} is not a file that can be written; name another")
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise ValueError(
                f"{option} {path}: cannot write in the folder {path.parent} ({error.strerror})"
            ) from None
        taken[path] = f"the file of {option}"


def _names(text: str) -> list[str]:
    """Names between commas. One that contains a comma goes in double quotes, as in CSV."""
    import csv

    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _delimiter(text: str) -> str:
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)
