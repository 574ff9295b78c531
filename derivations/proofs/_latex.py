r"""The chapters' LaTeX, read into trees such as ("+", ("name", "a"), ("number", "1")).

SymPy's own LaTeX parsers know neither x^{(i)} nor gradients with respect to a matrix. This one
knows the chapters' notation and refuses everything else, so nothing visible goes unread.
"""

import re
from typing import Any

Tree = tuple[Any, ...]

RELATIONS = ("=", "<", ">", r"\le", r"\ge")
FUNCTIONS = (r"\sigma", r"\varphi", "f")  # f(u) is a call, but a(1 - a) is a product.
_OPERATORS = (r"\log", r"\mathrm{diag}", r"\mathrm{Im}")
_BRACKETS = {"(": ")", "[": "]", "{": "}", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}

_LETTER = (
    r"\\(?:alpha|delta|ell|eta|lambda|mu|sigma|tau|theta|varepsilon|varphi|infty)(?![A-Za-z])"
    r"|\\(?:tilde|mathcal|mathbf|mathrm)\{\w\}|d[A-Za-z]|[A-Za-z]"
)
_NAME = re.compile(rf"(?:{_LETTER})(?:_\{{\\mathrm\{{\w+\}}\}}|_\\lambda)?")
_SPACING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|q?quad)(?![A-Za-z])|\\[,;!]")
_TOKEN = re.compile(
    rf"\^\{{\(\w\)\}}|{_NAME.pattern}|\\(?:begin|end|mathrm|text)\{{[^}}]*\}}"
    r"|\\[A-Za-z]+|\\.|:=|(?<=[_^])\d|\d+|\S"
)


class Parser:
    """Recursive descent over one line of LaTeX."""

    def __init__(self, latex: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(_SPACING.sub(" ", latex))[::-1]

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def accept(self, *wanted: str) -> str:
        """Take the next token if it is one of these."""
        return self.tokens.pop() if self.tokens and self.peek() in wanted else ""

    def expect(self, *sequence: str) -> None:
        """Take exactly these tokens; "" stands for the end of the line."""
        for wanted in sequence:
            if self.peek() != wanted:
                raise ValueError(f"expected {wanted or 'the end'}, not {self.peek() or 'the end'}")
            self.accept(wanted)

    def name(self) -> str:
        if not _NAME.fullmatch(self.peek()):
            raise ValueError(f"cannot read {self.peek() or 'the end of the line'}")
        return self.tokens.pop()

    def sum(self) -> Tree:
        tree = ("negative", self._product()) if self.accept("-") else self._product()
        while sign := self.accept("+", "-"):
            term = self._product()
            tree = ("+", tree, term if sign == "+" else ("negative", term))
        return tree

    def _product(self) -> Tree:
        tree = self._power()
        closers = (*_BRACKETS.values(), *RELATIONS, r"\end{bmatrix}", r"\}", r"\\", "&", ",")
        while self.peek() not in (*closers, "+", "-", ":=", r"\to", ""):
            operator = self.accept(r"\odot", r"\cdot")
            tree = ("entrywise" if operator == r"\odot" else "*", tree, self._power())
        return tree

    def _power(self) -> Tree:
        tree = self._atom()
        while True:
            if self.peek().startswith("^{("):
                tree = ("sample", tree, self.tokens.pop()[3])
            elif self.accept("_"):
                tree = ("entry", tree, self.tokens.pop())
            elif self.accept("^"):
                tree = ("transpose", tree) if self.accept(r"\top") else ("^", tree, self._atom())
            elif self.accept("|"):
                tree = ("at", tree, *self._approach())
            else:
                return tree

    def _approach(self) -> tuple[str, Tree]:
        r"""_{z \to 0}, under a limit or an evaluation bar."""
        self.expect("_", "{")
        name = self.name()
        self.expect(r"\to")
        target = self.sum()
        self.expect("}")
        return name, target

    def _atom(self) -> Tree:
        if self.peek().isdigit():
            return ("number", self.tokens.pop())
        if opener := self.accept(*_BRACKETS):
            inside = self.sum()
            self.expect(_BRACKETS[opener])
            return (opener, inside) if opener in (r"\lvert", r"\lVert") else inside
        if operator := self.accept(*_OPERATORS):
            return (operator, self._power())
        if self.accept(r"\frac", r"\tfrac"):
            return self._fraction()
        if operator := self.accept(r"\sum", r"\prod"):
            self.expect("_", "{")
            index = self.name()
            self.expect("=", "1", "}", "^")
            return (operator, index, self._atom(), self._product())
        if self.accept(r"\lim"):
            return ("limit", *self._approach(), self._product())
        if self.accept(r"\nabla"):
            order = int(self.tokens.pop()) if self.accept("^") else 1
            return ("derivative", self._power(), r"\theta", order)
        if self.accept(r"\begin{bmatrix}"):
            return self._matrix()
        name, primes = self.name(), 0
        if name not in FUNCTIONS:
            return ("name", name)
        while self.accept("'"):
            primes += 1
        return ("call", name, primes, self._atom())

    def _fraction(self) -> Tree:
        """A quotient, ∂f/∂x, ∂²f/∂x², or ∂/∂x before what it acts on."""
        if self.tokens[-2:] != [r"\partial", "{"]:
            return ("/", self._atom(), self._atom())
        self.expect("{", r"\partial")
        order = ["^", self.tokens.pop()] if self.accept("^") else []
        of = None if self.peek() == "}" else self._product()
        self.expect("}", "{", r"\partial")
        name = self.name()
        entry = self.tokens.pop() if self.accept("_") else None
        self.expect(*order, "}")
        tree = ("derivative", of or self._product(), name, int(order[1]) if order else 1)
        return ("entry", tree, entry) if entry else tree

    def _matrix(self) -> Tree:
        """Rows of blocks, or the row [z⁽¹⁾ ⋯ z⁽ᵐ⁾]."""
        rows = [[self.sum()]]
        while separator := self.accept("&", r"\\"):
            if self.accept(r"\cdots"):
                self.expect("&")
                last = self.sum()
                self.expect(r"\end{bmatrix}")
                if (rows, last) != ([[("sample", last[1], "1")]], ("sample", last[1], "m")):
                    raise ValueError(r"\cdots must run from sample (1) to sample (m)")
                return ("each sample", last[1])
            if separator == r"\\":
                rows.append([])
            rows[-1].append(self.sum())
        self.expect(r"\end{bmatrix}")
        return ("matrix", tuple(map(tuple, rows)))
