"""What a tree means: a matrix of SymPy expressions. A scalar is a matrix of shape (1, 1).

A definition is kept as a tree and read afresh in each scope. That gives ∂ℓ/∂a its usual sense (read
ℓ with a standing for itself, differentiate, put a's value back) and ℓ⁽ⁱ⁾ too (read ℓ with x and y
taken from column i).
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from ._latex import Tree

Value = NDArray[Any]

N, M = 2, 3  # Unequal, so that a lost transpose cannot fit.
SHAPES: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "X": lambda n, m: (n, m),
    "Y": lambda n, m: (1, m),
    "x": lambda n, m: (n, 1),
    "w": lambda n, m: (n, 1),
    "c": lambda n, m: (m, 1),
    "v": lambda n, m: (n + 1, 1),
    "g": lambda n, m: (n + 1, 1),
}
POSITIVE = {r"\alpha", r"\delta", r"\lambda", r"\mu", r"\varepsilon", "L"}  # The rest are real.
CONSTANTS = {"e": sympy.E, r"\mathrm{i}": sympy.I, r"\infty": sympy.oo}


def scalar(expression: Any) -> Value:
    return np.full((1, 1), sympy.sympify(expression), dtype=object)


def entrywise(function: Callable[..., Any], *values: Value) -> Value:
    """`function` on each entry. Shapes must be equal, but a scalar goes with any shape."""
    if len(shapes := {value.shape for value in values} - {(1, 1)}) > 1:
        raise ValueError(f"the shapes {sorted(shapes)} do not match")
    result: Value = np.frompyfunc(function, len(values), 1)(*values)
    return result


@functools.cache
def symbols(name: str, shape: tuple[int, int] = (1, 1)) -> Value:
    """A matrix of unknowns."""
    sign = {"positive" if name in POSITIVE else "real": True}
    labels = [name if shape == (1, 1) else f"{name}{i + 1}{j + 1}" for i, j in np.ndindex(shape)]
    return np.array([sympy.Symbol(label, **sign) for label in labels]).reshape(shape)


@dataclass
class Scope:
    """The definitions so far, and the names that have been given a value in place of theirs."""

    definitions: dict[str, tuple[str | None, Tree]] = field(default_factory=dict)
    bound: dict[str, Value] = field(default_factory=dict)
    depth: int = 0
    _values: dict[Tree, Value] = field(default_factory=dict)
    _children: dict[Any, "Scope"] = field(default_factory=dict)

    def where(self, bound: dict[str, Value]) -> "Scope":
        key = tuple((name, value.shape, *value.flat) for name, value in bound.items())
        child = Scope(self.definitions, self.bound | bound, self.depth + 1)
        return self._children.setdefault(key, child)

    def define(self, name: str, parameter: str | None, tree: Tree) -> None:
        if name in (*self.definitions, *SHAPES, *CONSTANTS, *self._used()):
            raise ValueError(f"{name} already has a meaning")
        self.definitions[name] = parameter, tree

    def _used(self) -> set[str]:
        used = {tree[1] for tree in self._values if tree[0] == "name"}
        return used.union(*(child._used() for child in self._children.values()))

    def __getitem__(self, tree: Tree) -> Value:
        if tree not in self._values:
            self._values[tree] = self._read(tree)
        return self._values[tree]

    def lookup(self, name: str) -> Value:
        if name in self.bound:
            return self.bound[name]
        if name in self.definitions:
            return self[self.definitions[name][1]]
        n, m = self.bound["X"].shape if "X" in self.bound else (N, M)
        if name == r"\mathbf{1}":
            return np.tile(scalar(1), m)
        if name in (constants := CONSTANTS | {"n": n, "m": m}):
            return scalar(constants[name])
        return symbols(name, SHAPES[name](n, m) if name in SHAPES else (1, 1))

    def _read(self, tree: Tree) -> Value:
        match tree:
            case ("number", digits):
                return scalar(int(digits))
            case ("name", name):
                return self.lookup(name)
            case ("negative", a):
                return -self[a]
            case ("+", a, b):
                return entrywise(sympy.Add, self[a], self[b])
            case ("*", a, b) if self[a].size > 1 and self[b].size > 1:
                product: Value = self[a] @ self[b]
                return product
            case ("*" | "entrywise", a, b):
                return entrywise(sympy.Mul, self[a], self[b])
            case ("/", a, b):
                return entrywise(lambda a, b: a / b, self[a], self[b])
            case ("^", a, b) if self[a].size > 1:
                return np.array(sympy.Matrix(self[a]) ** self[b].item())
            case ("^", a, b):
                return entrywise(sympy.Pow, self[a], self[b])
            case ("transpose", a):
                return self[a].T
            case (r"\log", a):
                return entrywise(sympy.log, self[a])
            case (r"\lvert", a):
                return entrywise(sympy.Abs, self[a])
            case (r"\lVert", a):
                return scalar(sympy.sqrt(sympy.Add(*(self[a] ** 2).flat)))
            case (r"\mathrm{Im}", a):
                return entrywise(sympy.im, self[a])
            case (r"\mathrm{diag}", a):
                return np.array(sympy.diag(*self[a].flat))
            case ("matrix", rows):
                return np.block([[self[block] for block in row] for row in rows])
            case ("entry", ("name", "k"), index):  # The coefficients of a polynomial.
                return symbols(f"k{index}")
            case ("entry", a, index):
                return scalar(self[a].flat[self._position(index)])
            case ("sample", a, index):
                return self._sample(self._position(index))[a]
            case ("each sample", a):
                return np.hstack([self._sample(i)[a] for i in range(self.lookup("m").item())])
            case (r"\sum" | r"\prod" as operator, index, count, a):
                terms = [self.where({index: scalar(i + 1)})[a] for i in range(self[count].item())]
                return entrywise(sympy.Add if operator == r"\sum" else sympy.Mul, *terms)
            case ("call", name, primes, argument):
                parameter, body = self.definitions[name]
                body = ("derivative", body, parameter, primes) if primes else body
                return entrywise(
                    lambda u: self.where({str(parameter): scalar(u)})[body].item(), self[argument]
                )
            case ("derivative", a, name, order):
                value, unknowns, back = self._as_function(a, name)
                for along in (unknowns, unknowns.T, unknowns)[:order]:
                    value = np.frompyfunc(sympy.diff, 2, 1)(value, along)
                return entrywise(lambda entry: entry.xreplace(back), value)
            case ("at", a, name, target):
                value, unknowns, _ = self._as_function(a, name)
                moved = dict(zip(unknowns.flat, self[target].flat, strict=True))
                return entrywise(lambda entry: entry.xreplace(moved), value)
            case ("limit", name, target, a):
                value, unknowns, _ = self._as_function(a, name)
                return scalar(sympy.limit(value.item(), unknowns.item(), self[target].item()))
        raise ValueError(f"cannot read {tree}")

    def _position(self, index: str) -> int:
        number = scalar(int(index)) if index.isdigit() else self.lookup(index)
        if not (number.item().is_Integer and number.item() > 0):
            raise ValueError(f"the index {index} has no range")
        return int(number.item()) - 1

    def _sample(self, i: int) -> "Scope":
        return self.where({"x": self.lookup("X")[:, [i]], "y": self.lookup("Y")[:, [i]]})

    def _as_function(self, tree: Tree, name: str) -> tuple[Value, Value, dict[Any, Any]]:
        """`tree` in terms of unknowns that stand for `name`; those; and the values they hide."""
        actual = self.lookup(name)
        others = (value for other, value in self.bound.items() if other != name)
        taken = {
            symbol for value in others for entry in value.flat for symbol in entry.free_symbols
        }
        if all(entry.is_Symbol and entry not in taken for entry in actual.flat):
            return self[tree], actual, {}
        parts = ("w", "b") if name == r"\theta" else (name,)
        stand_ins = {
            part: symbols(f"{part}#{self.depth}#", self.lookup(part).shape) for part in parts
        }
        inner = self.where(stand_ins)
        value, unknowns = inner[tree], inner.lookup(name)
        if not any(entry.has(*unknowns.flat) for entry in value.flat):
            raise ValueError(f"this is not written in terms of {name}")
        return value, unknowns, dict(zip(unknowns.flat, actual.flat, strict=True))
