"""From a .py file or a notebook to Python statements."""

import ast
import json
import linecache
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 256 * 2**20  # A notebook carries its pictures.
MAX_CODE = 2 * 2**20

# IPython would bring 60 MB, and half a second for each file. These are its rules that matter here.
PYTHON_CELLS = ("time", "capture", "prun", "python", "python3")
OTHER_CELLS = r"(ba)?sh|script|html|markdown|latex|javascript|js|svg|sql|R|(write)?file|timeit|!"
# How a line that does not parse is rewritten. For Python 2, the old and new ways follow in words.
REWRITES = [
    (r"^%time\s+", ""),
    (r"^%pylab\b.*", "import numpy, numpy as np, pylab as plt; from pylab import *"),
    (r"^%run\s+(?:-\w\s+)*[\"']?(?:\./)?(\w+).*", r"from \1 import *"),
    (r"^(\w+)\s*=\s*[%!].*", r"\1 = input()"),
    (r"^([%!?].*|[\w.]+\?+\s*|(pip|conda|cd|ls|cat)\s+[^\s(=].*)$", "pass"),
    (r"^([\w.\[\], ]+[-+]?=)\s*(#.*)?$", r"\1 ..."),  # A template's `x = # Your code here`.
    (r"\bprint\b *(>>)?(?=[^\s=(]|\(.*\) *[^\s#])", "_ = ", "`print` as a statement", "`print()`"),
    (r"(except .*), *(\w+ *:)", r"\1 as \2", "`except E, e`", "`except E as e`"),
    (r"(raise \w+) *,", r"\1; ", "`raise E, text`", "`raise E(text)`"),
    (r"<>", "!=", "`<>`", "`!=`"),
]
CODE = re.compile(
    r"^\s*(?:(?:def|class)\s+(\w+)|(?:for|while)\b.*:|.*\b(?:lambda|exp|log)\b.*[(:])", re.MULTILINE
)


class Use(NamedTuple):
    """A place where something is used that no longer works."""

    old: str
    new: str
    filename: str
    line: int


def place(filename: str, line: int) -> str:
    """Such as "line 12", "cell 4, line 1" or "helpers.py, line 3"."""
    cell = re.fullmatch(r"<(.*cell \d+|.*\.py)>", filename)
    return f"{cell[1]}, line {line}" if cell else f"line {line}"


def read_cells(path: Path) -> dict[str, str]:
    """The code in a file, by the name of its place, such as "cell 3"."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), "replace")  # Only comments can suffer.
    cells = _notebook(text) if path.suffix.lower() == ".ipynb" else {"submission": text}
    if sum(map(len, cells.values())) > MAX_CODE:
        raise ValueError(f"the file holds more than the limit of {MAX_CODE >> 20} MiB of code")
    return cells


def _notebook(text: str) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        notebook = json.loads(text)
        cells = notebook.get("worksheets", [notebook])[0]["cells"]  # Format 3 has worksheets.
        return {
            f"cell {number}": "".join(cell["input" if "input" in cell else "source"])
            for number, cell in enumerate(cells, start=1)
            if cell["cell_type"] == "code"
        }
    raise ValueError("this is not a notebook, or it is damaged; save it again from Jupyter")


class Cell:
    """A cell read as IPython would, with Python 2 brought up to date and the rest dropped."""

    def __init__(self, name: str, text: str) -> None:
        self.filename, self.lines = f"<{name}>", re.split(r"\r\n?|\n", text)
        self.in_notebook = bool(re.fullmatch(r"(.* )?cell \d+", name))
        self.unread: dict[str, str] = {}  # Why, by the name of what was lost.
        self.outdated: list[Use] = []
        self._apply_first_line(name, text)
        self.statements = self._parse()
        source = [line + "\n" for line in self.lines]
        linecache.cache[self.filename] = (len(text), None, source, self.filename)

    def _apply_first_line(self, name: str, text: str) -> None:
        """Remove its indent from every line, and follow it if it is a cell magic."""
        index, first = next(((i, x) for i, x in enumerate(self.lines) if x.strip()), (0, ""))
        indent = first.removesuffix(first.lstrip()) if self.in_notebook else ""
        self.lines = [line.removeprefix(indent) for line in self.lines]
        magic = re.match(r"\s*%%(\S+)\s*(\w*)", first)
        if magic and magic[1] == "add_to":  # The cell holds more methods for a class.
            self.lines = [f" {line}" for line in self.lines]
            self.lines[index] = f"class {magic[2]}({magic[2]}):"
        elif magic and magic[1] not in PYTHON_CELLS:
            self.lines = [""]
            if not re.fullmatch(OTHER_CELLS, magic[1]) and CODE.search(text):
                self.unread[name] = f"its magic %%{magic[1]} is not known"

    def _parse(self) -> list[ast.stmt]:
        while True:
            try:
                return ast.parse("\n".join(self.lines)).body
            except (SyntaxError, ValueError) as error:
                number = min(getattr(error, "lineno", None) or 1, len(self.lines))
                if not (self._mend(number, error) or self._drop(number, error)):
                    return []

    def _mend(self, number: int, error: Exception) -> bool:
        """Rewrite a line, if it is of a known kind."""
        if isinstance(error, TabError) and "\t" in "".join(self.lines):
            self.lines = [line.expandtabs() for line in self.lines]
            self.outdated += [Use("a mix of tabs and spaces", "spaces only", self.filename, number)]
            return True
        code = self.lines[number - 1].lstrip()
        for pattern, python, *words in REWRITES:
            if (mended := re.sub(pattern, python, code, count=1)) != code:
                self.lines[number - 1] = self.lines[number - 1].removesuffix(code) + mended
                self.outdated += [Use(words[0], words[1], self.filename, number)] if words else []
                return True
        return False

    def _drop(self, number: int, error: Exception) -> bool:
        """Blank the top-level statement around a line, and note it if it may have mattered."""
        starts = [i for i, line in enumerate(self.lines) if re.match(r"[^\s#)\]}]", line)]
        start = max((i for i in starts if i < number), default=0)
        stop = min((i for i in starts if i >= number), default=len(self.lines))
        dropped = "\n".join(self.lines[start:stop])
        self.lines[start:stop] = [""] * (stop - start)
        # A notebook goes on to its next cell, but Python runs no part of such a file.
        is_fatal = not self.in_notebook or not dropped.strip()
        if (code := CODE.search(dropped)) or is_fatal:
            why = f"{place(self.filename, number)} is not valid Python ({error.args[0]})"
            self.unread[(code and code[1]) or "Part of the script"] = why
        return bool(dropped.strip())
