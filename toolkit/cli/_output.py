"""What the commands share: tables, strict JSON, progress bars and spreadsheet-safe text."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager


def printable(text: str) -> str:
    """Users' text with its control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def spreadsheet_text(text: str) -> str:
    """Users' text for a CSV cell, marked as text where a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> None:
    """Print aligned columns. `align` has one character, < or >, for each."""
    lines = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, align, widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())


def print_json(document: object) -> None:
    """Print one strict JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def progress(total: int | None, unit: str) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each step. A bar shows on a terminal if the work is long."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, delay=0.5, leave=False) as bar:
        yield bar.update
