"""Questions about the text of a program: its names and its calls."""

import ast
import linecache
import pickle
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from types import FunctionType
from typing import Any

LoopNode = ast.For | ast.While


def nodes_in(*files: str) -> list[Any]:
    return [node for file in files for node in _nodes("".join(linecache.getlines(file)))]


@lru_cache(maxsize=512)
def _nodes(source: str) -> list[ast.AST]:
    with suppress(SyntaxError):
        return walk(ast.parse(source))
    return []


def copied(node: ast.stmt) -> Any:
    return pickle.loads(pickle.dumps(node))  # Many times faster than `deepcopy`.


@lru_cache(maxsize=4096)
def walk(node: ast.AST) -> list[Any]:
    """A node and all that are inside it, but for the `Load` and `Store` of each name."""
    nodes = [node]
    for part in nodes:
        nodes += (x for x in ast.iter_child_nodes(part) if not isinstance(x, ast.expr_context))
    return nodes


@lru_cache(maxsize=4096)
def _names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def loaded(node: ast.AST) -> set[str]:
    return _names(node, ast.Load)


def stored(node: ast.AST) -> set[str]:
    return _names(node, ast.Store)


@lru_cache(maxsize=4096)
def words(node: ast.AST) -> set[str]:
    """The variables that some code reads, and the attributes that it uses."""
    return loaded(node) | {n.attr for n in walk(node) if isinstance(n, ast.Attribute)}


def name_of(node: ast.AST | None) -> str:
    """The last name in `w`, `self.w` or `w[j]`."""
    if isinstance(node, ast.Subscript):
        return name_of(node.value)
    return getattr(node, "id", getattr(node, "attr", ""))


def callee(node: ast.AST | None) -> str:
    return name_of(node.func) if isinstance(node, ast.Call) else ""


def arguments(call: ast.Call) -> dict[str, ast.expr]:
    """A call's arguments, by keyword or by position: "0", "1" and so on."""
    plain = takewhile(lambda node: not isinstance(node, ast.Starred), call.args)
    named = {keyword.arg or "": keyword.value for keyword in call.keywords}
    return {str(i): node for i, node in enumerate(plain)} | named


def calls_to(name: str, files: Iterable[str]) -> list[tuple[str, ast.Call]]:
    """The calls to any function of this name, each with its file."""
    by_file = {file: _calls("".join(linecache.getlines(file))) for file in sorted(files)}
    return [(file, call) for file, calls in by_file.items() for call in calls.get(name, [])]


@lru_cache(maxsize=512)
def _calls(source: str) -> dict[str, list[ast.Call]]:
    calls: dict[str, list[ast.Call]] = {}
    for node in _nodes(source):
        if isinstance(node, ast.Call):
            calls.setdefault(callee(node), []).append(node)
    return calls


def reads_two_axes(function: FunctionType) -> bool:
    """Whether any definition in a function's file takes some array to have a second axis."""
    nodes = nodes_in(function.__code__.co_filename)
    return any(_reads_second_axis(node) for node in nodes if isinstance(node, ast.FunctionDef))


@lru_cache(maxsize=4096)
def _reads_second_axis(definition: ast.FunctionDef) -> bool:
    return bool(re.search(r"shape\[1\]|\.T\b|, [\w.]+ = [\w.]*shape\b", ast.unparse(definition)))


def library(value: Any) -> str:
    """The top-level package that a module, a function or an object comes from."""
    own = getattr(value, "__dict__", {})
    name = own.get("name_") or own.get("__name__") or getattr(value, "__module__", None)
    return str(name or type(value).__module__).partition(".")[0]


def is_parameter(value: Any) -> bool:
    """Whether it is a tensor that autograd trains."""
    return getattr(value, "requires_grad", None) is True


def needed(statements: list[ast.stmt]) -> set[str]:
    """The names that definitions, loops and calls read, and those that go into them."""
    names: set[str] = set()
    for part in (part for node in statements for part in walk(node)):
        if isinstance(part, ast.FunctionDef | ast.Lambda):
            own = {argument.arg for argument in part.args.args} | stored(part)
            names |= (loaded(part) - own) | loaded(part.args)
        elif isinstance(part, LoopNode | ast.ClassDef):
            names |= loaded(part) if isinstance(part, LoopNode) else {*map(name_of, part.bases)}
        elif isinstance(part, ast.Call):
            names |= {name_of(argument) for argument in arguments(part).values()}
    for node in reversed(statements):
        if isinstance(node, ast.Assign | ast.AnnAssign) and stored(node) & names:
            names |= loaded(node)
    return names
