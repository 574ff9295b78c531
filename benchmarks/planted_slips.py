"""`logitproof check` on right files, each with one beginner's slip planted in it.

    python -m benchmarks.planted_slips [FOLDER]

FOLDER holds a labels.json, as for `source_check`. Slips go into those of its .py files that are
labelled right and that `check` finds right. Some slips change nothing that matters, so read those
that pass: they are listed after the table.
"""

import ast
import copy
import json
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logitproof.sourcecheck import check_files

from .source_check import SETS, SOUND
from .timing import print_markdown

COUNT = 300
MODEL = r"sigm|cost|loss|grad|predict|fit|train|descen|propag|optim|forward|backward|update|softmax"
ASIDE = r"mse|plot|load|split|accura|test|check|numer|read|show|print|data"
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Div: ast.Mult}
FUNCTIONS = {"sum": "mean", "log": "log10", "argmax": "argmin", "dot": "multiply", "ones": "zeros"}
type Slip = tuple[ast.expr | ast.stmt, ast.expr | ast.stmt]  # A node, and what takes its place.


def slips_at(node: ast.AST) -> Iterator[Slip]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            if not re.search(r"e-\d|eps|['\"]", ast.unparse(node)):  # A guard, or some text.
                yield node, copy.replace(node, op=OPERATORS[type(op)]())
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield node, operand
        case ast.Attribute(ast.Name("np"), name) if name in FUNCTIONS:
            yield node, copy.replace(node, attr=FUNCTIONS[name])
        case ast.Attribute(matrix, "T"):
            yield node, matrix
        case ast.Subscript(ast.Attribute(attr="shape"), ast.Constant(0 | 1 as axis)):
            yield node, copy.replace(node, slice=ast.Constant(1 - axis))
        case ast.keyword("axis", ast.Constant(0 | 1 as axis)):
            yield node.value, ast.Constant(1 - axis)
        case ast.Call(function, [logits]) if "sigm" in ast.unparse(function).lower():
            yield node, logits
            yield node, copy.replace(node, args=[node])


def planted_in(source: str) -> Iterator[tuple[str, str]]:
    """Each version of a file that has one slip in the model's functions, with the changed line."""
    parts = [x for x in ast.parse(source).body if "linear" not in getattr(x, "name", "").lower()]
    functions = (node for x in parts for node in ast.walk(x) if isinstance(node, ast.FunctionDef))
    for function in functions:
        name = function.name.lower()
        nodes = ast.walk(function) if re.search(MODEL, name) and not re.search(ASIDE, name) else ()
        for old, new in (slip for node in nodes for slip in slips_at(node)):
            if old.lineno == old.end_lineno:
                lines = source.encode().split(b"\n")  # A node's columns count bytes.
                text = ast.unparse(new) if isinstance(new, ast.stmt) else f"({ast.unparse(new)})"
                line = lines[old.lineno - 1]
                line = line[: old.col_offset] + text.encode() + line[old.end_col_offset :]
                lines[old.lineno - 1] = line
                yield b"\n".join(lines).decode(), line.decode().strip()


def main(folder: Path = SETS / "second") -> None:
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    files = [folder / label["file"] for label in labels if label["verdict"] in SOUND]
    files = [file for file in files if file.suffix == ".py" and file.parent == folder]
    versions = []
    for file, report in zip(files, check_files(files), strict=True):
        with suppress(UnicodeError):
            if report.verdict in SOUND:
                versions += [(file.name, *pair) for pair in planted_in(file.read_text("utf-8"))]
    versions = random.Random(0).sample(versions, min(COUNT, len(versions)))
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"slip_{i}.py") for i in range(len(versions))]
        for path, (_, source, _) in zip(paths, versions, strict=True):
            path.write_text(source, encoding="utf-8")
        verdicts = [report.verdict for report in check_files(paths)]

    passed = sum(verdict in SOUND for verdict in verdicts)
    row = [len(verdicts), verdicts.count("wrong"), verdicts.count("unclear"), passed]
    print_markdown(["Slips", "Wrong", "Unclear", "Passed"], [row])
    for (name, _, line), verdict in zip(versions, verdicts, strict=True):
        if verdict in SOUND:
            print(f"- {name}: {line}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
