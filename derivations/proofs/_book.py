"""Walk through the chapters in order, keeping the definitions and proving each step."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import mpmath
import numpy as np
import sympy

from .. import CHAPTERS
from ._algebra import holds
from ._latex import RELATIONS, Parser, Tree
from ._meaning import SHAPES, M, N, Scope, Value, entrywise, scalar, symbols

_BLOCK = re.compile(r"^```math\n(.*?)\n```$|^## |(\$\$|(?:```|~~~) *math)", re.M | re.S)
_MATRIX = r"\\begin\{bmatrix\}.*?\\end\{bmatrix\}"


@dataclass
class Step:
    """One proven relation. `sizes` is empty where it holds at every size."""

    subject: Tree  # What the chain of steps began with.
    value: Value  # What it has now reached.
    sizes: str


@dataclass
class Line:
    """One line of a display: its three columns of LaTeX, and what became of it."""

    left: str
    right: str
    note: str
    steps: list[Step] = field(default_factory=list)
    defines: bool = False
    fault: str | None = None

    @property
    def reason(self) -> str | None:
        """The note, if it is only words."""
        match = re.fullmatch(r"\\text\{([^}]*)\}", self.note)
        return match[1] if match else None


@dataclass
class Display:
    """One ```math block."""

    lines: list[Line]

    @property
    def steps(self) -> list[Step]:
        return [step for line in self.lines for step in line.steps]

    @property
    def faults(self) -> list[str]:
        return [f"{line.left} {line.right}: {line.fault}" for line in self.lines if line.fault]

    @property
    def sizes(self) -> str:
        return max((step.sizes for step in self.steps), key=len, default="")

    @property
    def caption(self) -> str:
        """Such as "definition · ✓ 2 steps proven at n = 2, m = 3"."""
        parts = ["definition"] if any(line.defines for line in self.lines) else []
        if count := len(self.steps):
            steps = f"{count} steps " if count > 1 else ""
            parts.append(f"✓ {steps}proven at {self.sizes}".removesuffix(" at "))
        return " · ".join(parts)


def prove(texts: Iterable[str]) -> Iterator[list[Display]]:
    """The displays of each Markdown text in turn. Later texts may use earlier definitions."""
    book = Scope()
    for text in texts:
        reader, displays = _Reader(book), []
        for match in _BLOCK.finditer(text):
            if match[2]:
                fault = "display equations in an unindented ```math block, where they are checked"
                displays.append(Display([Line(match[2], "", "", fault=fault)]))
            elif match[1]:
                displays.append(reader.display(match[1]))
            else:
                reader = _Reader(book)
        yield displays


@functools.cache
def chapters() -> dict[str, list[Display]]:
    """The displays of the shipped chapters, by file name."""
    texts = (path.read_text(encoding="utf-8") for path in CHAPTERS)
    return dict(zip((path.name for path in CHAPTERS), prove(texts), strict=True))


@functools.cache
def formula(latex: str) -> Callable[..., Any]:
    """The last form that a display gives to `latex`, where it first appears, as a function.

    It takes (w, b, X, Y, l2) at n = 2, m = 3, works in mpmath, and returns a float64 matrix.
    """
    subject = Parser(latex).sum()
    displays = (display for chapter in chapters().values() for display in chapter)
    chains = ([step for step in display.steps if step.subject == subject] for display in displays)
    value = next(filter(None, chains))[-1].value

    unknowns = np.hstack(
        [Scope().lookup(name).ravel() for name in ("w", "b", "X", "Y", r"\lambda")]
    )
    plain = sympy.symbols(f"u:{len(unknowns)}", real=True)  # Names that Python accepts.
    renamed = dict(zip(unknowns, plain, strict=True))
    renamed[symbols(r"\varepsilon").item()] = sympy.Rational(np.finfo(np.float64).eps)
    entries = [entry.xreplace(renamed) for entry in value.flat]
    function = sympy.lambdify(plain, entries, "mpmath", docstring_limit=0)

    def evaluate(*arguments: Any) -> Any:
        numbers = map(mpmath.mpf, np.hstack([np.ravel(argument) for argument in arguments]))
        return np.array(function(*numbers), dtype=np.float64).reshape(value.shape)

    return evaluate


class _Reader:
    """Reads the displays under one heading."""

    def __init__(self, book: Scope) -> None:
        self.book = book
        self.cases = [book]  # The scopes in which each step must hold.
        self.chain: list[Tree] = []

    def display(self, latex: str) -> Display:
        body = re.sub(r"\\(begin|end)\{aligned\}", "", latex)
        lines, self.chain = [], []
        for row in _split(body, r"\\\\"):
            left, right, *notes = [*_split(row, "&"), ""]
            lines.append(line := Line(left, right, " ".join(notes).strip()))
            try:
                self._line(line)
            except (ValueError, LookupError, TypeError) as error:
                line.fault = str(error)
        return Display(lines)

    def _line(self, line: Line) -> None:
        cases, note = self.cases, Parser(line.note)
        if note.accept(r"\text{if }"):
            cases = _suppose(note, cases)
        elif line.note and not line.reason:
            raise ValueError(r"a note is \text{words}, or \text{if } and a condition")

        parser = Parser(f"{line.left} {line.right}")
        if parser.accept(r"\text{let }"):
            self.cases, line.defines = _suppose(parser, cases), True
            return
        self._statement(parser, line, cases)
        while parser.accept(","):
            self._statement(parser, line, cases)
        parser.expect("")

    def _statement(self, parser: Parser, line: Line, cases: list[Scope]) -> None:
        if parser.peek() not in RELATIONS:
            self.chain = [parser.sum()]
            if parser.accept(":="):
                self._define(self.chain[0], parser.sum())
                line.defines = True
            elif parser.peek() not in RELATIONS:
                raise ValueError("this is neither a definition nor a step")
        while relation := parser.accept(*RELATIONS):
            self.chain.append(parser.sum())
            line.steps.append(self._step(relation, cases))

    def _define(self, head: Tree, body: Tree) -> None:
        match head:
            case ("name", name):
                self.book.define(name, None, body)
            case ("call", name, 0, ("name", parameter)):
                self.book.define(name, parameter, body)
            case _:
                raise ValueError("only a name, or a function of a name, can be defined")

    def _step(self, relation: str, cases: list[Scope]) -> Step:
        left, right = self.chain[-2:]
        names = self._names((left, right)) | (cases[0].bound.keys() - {"y", "z"})
        sized = names & {*SHAPES, "b", "n", "m"}
        for scope in cases:
            if not sized and "z" not in scope.bound:  # Then prove it for any z at all.
                scope = scope.where({"z": symbols("z")})
            free_index = "j" in names and scope.lookup("n").item()
            for at in [scope.where({"j": scalar(j + 1)}) for j in range(free_index)] or [scope]:
                verdicts = entrywise(lambda a, b: holds(a, relation, b), at[left], at[right])
                if not verdicts.all():
                    raise ValueError("SymPy cannot prove this step")
        sizes = f"n = {N}, m = {M}" if sized & {"X", "Y", "c", "m"} else f"n = {N}"
        return Step(self.chain[0], at[right], sizes if sized and "X" not in at.bound else "")

    def _names(self, tree: Any) -> set[str]:
        """The names that a tree rests on, without looking inside z."""
        if isinstance(tree, tuple):
            return set().union(*map(self._names, tree))
        if tree != "z" and tree in self.book.definitions:
            return self._names(self.book.definitions[tree][1])
        return {"m" if tree in ("sample", "each sample") else tree}


def _suppose(parser: Parser, cases: list[Scope]) -> list[Scope]:
    r"""The cases that "w = 0, y \in \{0, 1\}" makes of these."""
    while True:
        name = parser.name()
        if parser.accept(r"\in"):
            parser.expect(r"\{")
            options = [parser.sum()]
            while parser.accept(","):
                options.append(parser.sum())
            parser.expect(r"\}")
        else:
            parser.expect("=")
            options = [parser.sum()]
        cases = [_bind(scope, name, scope[option]) for scope in cases for option in options]
        if not parser.accept(","):
            parser.expect("")
            return cases


def _bind(scope: Scope, name: str, value: Value) -> Scope:
    """A scalar fills the shape that the name has, as in w = 0."""
    return scope.where({name: np.tile(value, scope.lookup(name).shape if value.size == 1 else 1)})


def _split(latex: str, separator: str) -> list[str]:
    """Split at a separator, except inside a matrix."""
    marked = re.sub(rf"({_MATRIX})|{separator}", lambda match: match[1] or "\0", latex, flags=re.S)
    return [part.strip() for part in marked.split("\0")]
