"""`logitproof predict`: a saved model's probability and label for each row, as CSV."""

import argparse
import io
import operator
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from logitproof.data import Dataset, Model, load_model

from ._data_options import add_format_arguments, given, names, print_notes, read
from ._output import printable, progress, spreadsheet_text

HEADER = ("probability", "label")

_NO_FORMULA = re.compile(r"[-+]?[\d.,]*([eE][-+]?\d+)?")  # A number, or a lone sign.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a file written by train --save")
    add("data", metavar="DATA", type=Path, help="text or HDF5, with the training data's features")
    add("--keep", metavar="A,B", type=names, action="extend", help="columns to copy, such as an id")
    add("--features", metavar="A,B", type=names, help="which datasets to read, of an HDF5 file")
    add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    model = load_model(args.model)
    schema, options = model.schema, given(args, ["keep", "features"])
    data = read(args.data, args, like=schema, target_kind="none", stream=True, **options)
    print_notes(args.model, [f"the probability is that of {schema.target} = {schema.classes[1]}"])
    if isinstance(sys.stdout, io.TextIOWrapper):  # This is a data file, whatever the console is.
        sys.stdout.reconfigure(encoding="utf-8")
    kept = [_cell(f"input_{name}" if name in HEADER else name) for name in data.kept]
    print(*kept, *HEADER, sep=",")
    lines = _lines(model, data)
    with progress(None, "block") as advance:
        while block := list(islice(lines, 2**16)):
            print("\n".join(block))
            advance()
    return 0


def _lines(model: Model, data: Dataset) -> Iterator[str]:
    """A line for each row of the file, with empty cells where the row was left out."""
    import pyarrow as pa

    endings = np.array([f",{_cell(printable(label))}" for label in model.schema.classes], object)

    def predictions(A: np.ndarray) -> Iterator[str]:
        # Arrow writes the shortest digits that give back each float, much faster than Python.
        floats = pa.Array.from_buffers(pa.float64(), len(A), [None, pa.py_buffer(A)])
        digits, labels = floats.cast("string").to_pylist(), endings.take(A > 0.5).tolist()
        return map(operator.add, digits, labels, strict=True)

    lines = predicted = chain.from_iterable(map(predictions, model.stream_proba(data)))
    if not data.complete.all():
        lines = chain(next(predicted) if complete else "," for complete in data.complete)
    kept = [map(_cell, cells) for cells in data.kept.values()]
    return map(",".join, zip(*kept, lines, strict=True)) if kept else lines


def _cell(text: str) -> str:
    """The user's text as a cell of CSV that a spreadsheet will not run."""
    text = text if _NO_FORMULA.fullmatch(text.strip()) else spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if re.search('[",\r\n]', text) else text
