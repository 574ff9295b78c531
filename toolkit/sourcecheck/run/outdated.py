"""Let code for Python 2 and NumPy 1 run, so that its mathematics is judged, and note each use."""

import ast
import builtins
import math
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from .confine import Patch
from .source import Use

# The names that are gone, with their replacements. `mat` came with `from numpy import *`.
BUILTINS = {"mat": "np.asmatrix", "asfarray": "np.asarray", "xrange": "range"}
NUMPY = {
    **{"mat": "np.asmatrix", "asfarray": "np.asarray", "row_stack": "np.vstack"},
    **{"float": "float", "float_": "float", "int": "int", "object": "object"},
    **{"asscalar": "np.ndarray.item", "product": "np.prod", "round_": "np.round"},
    **{"Inf": "np.inf", "infty": "np.inf", "NaN": "np.nan", "alltrue": "np.all", "math": "math"},
}


USES: list[Use] = []  # Those that only running shows. A probe clears this before each call.


def old_names() -> Iterator[Patch]:
    """Patches that bring back the names that are gone."""
    for module, names in (np, NUMPY), (builtins, BUILTINS):
        for old in names.keys() - vars(module).keys():
            yield module, old, eval(names[old], {"np": np, "math": math})


def removed_names(filename: str, nodes: Sequence[Any], defined: Collection[str]) -> Iterator[Use]:
    """Where some code uses those names. Assertions are left out: they are the course's tests."""
    tests = {part for node in nodes if isinstance(node, ast.Assert) for part in ast.walk(node)}
    for node in (node for node in nodes if node not in tests):
        match node:
            case ast.Attribute(ast.Name("np" | "numpy"), name) if name in NUMPY:
                yield Use(f"`np.{name}`", f"`{NUMPY[name]}`", filename, node.lineno)
            case ast.Call(ast.Name(name)) if name in BUILTINS and name not in defined:
                yield Use(f"`{name}`", f"`{BUILTINS[name]}`", filename, node.lineno)


def _note(old: str, new: str) -> None:
    caller = sys._getframe(2)
    USES.append(Use(old, new, caller.f_code.co_filename, caller.f_lineno))


def _number(value: Any, target: Any = None, index: Any = None) -> Any:
    """NumPy 1 took an array of one number for that number, in `float(a)` and in `b[i] = a`."""
    if not (isinstance(value, np.ndarray) and value.ndim and value.size == 1):
        return value
    if target is None or (isinstance(target, np.ndarray) and np.isscalar(target[index])):
        _note("an array of one number used as a number", "`.item()` after it")
        return value.item()
    return value


class _List(list[Any]):
    """What `range` gave in Python 2."""

    def __delitem__(self, index: Any) -> None:
        _note("a deletion from a `range`", "`list(range(...))`")
        super().__delitem__(index)


HELPERS = {"_number_": _number, "_list_": _List, "_index_": np.s_}


class Tolerant(ast.NodeTransformer):
    """Puts the `HELPERS` where the old behaviour may be relied on."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("float" | "int") | ast.Attribute(ast.Name("math")), [value]):
                node.args = [_call("_number_", value)]
            case ast.Call(ast.Attribute(attr="ndarray") as function):
                function.attr = "empty"  # The same, but its contents can be controlled.
        return node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        match node.targets[0] if isinstance(node, ast.Assign) else node.target, node.value:
            case ast.Subscript(array, index), value:
                index = ast.Subscript(ast.Name("_index_"), index)
                node.value = _call("_number_", value, array, index)
            case _, ast.Call(ast.Name("range")):
                node.value = _call("_list_", node.value)
        return node

    visit_AugAssign = visit_Assign

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        """A bare `except` would also catch the signal that ends a call."""
        node.type = node.type or ast.copy_location(ast.Name("Exception"), node)
        return self.generic_visit(node)


def _call(helper: str, *args: ast.expr) -> ast.Call:
    call = ast.Call(ast.Name(helper), list(args))
    return ast.fix_missing_locations(ast.copy_location(call, args[0]))
