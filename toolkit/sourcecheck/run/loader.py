"""Run a file's imports, constants, functions and classes, and none of its script."""

import __future__

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ...manual.cross_entropy import sigmoid
from ..bind import loops, syntax
from ..bind.names import PATH, Role, roles_of, suggests
from ..trace.tracer import Tracer
from ..trace.values import UNSET, Count
from .imports import Absent, Lazy, loads_at_once, resolve
from .outdated import HELPERS, Tolerant
from .source import Use, parse, read_cells

MODULE = "__submission__"
# A constant may be built by calls into these modules, or to these builtins.
PURE = {"numpy", "math", "random", "collections", "typing", "functools", "decimal", "dataclasses"}
PURE |= {"torch", "jax", "tqdm", "logging"}
PURE_BUILTINS = r"float|int|len|list|tuple|dict|range|abs|pow|max|min"
READERS = r"load.*|genfromtxt|memmap|fromregex"
WRAPPERS = ("vectorize", "partial", "grad", "value_and_grad", "jit")
ANCESTORS = 3  # How many folders above a file are searched for its project's modules.

Scope = dict[str, Any]
Statements = list[tuple[str, ast.stmt]]  # Each with its filename.


@dataclass
class Program:
    """What a file defines, and what its script does with that."""

    files: set[str] = field(default_factory=set)  # The `co_filename` of each piece of its code.
    definitions: list[tuple[str, Any]] = field(default_factory=list)  # Functions and classes.
    mentions: list[set[str]] = field(default_factory=list)  # The names in each statement.
    calls: dict[str, Scope] = field(default_factory=dict)  # What the script first passes.
    own: set[str] = field(default_factory=set)  # The files that are the checked one's cells.
    redefined: set[str] = field(default_factory=set)
    unread: dict[str, str] = field(default_factory=dict)  # Code that was lost, and why.
    outdated: list[Use] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # Modules that may define a missing name.

    def passed(self, function: str, parameters: Sequence[str]) -> Scope:
        """The known values among the arguments of the script's first call to a function."""
        call = self.calls.get(function, {})
        values = {p: call.get(p, call.get(str(i), UNSET)) for i, p in enumerate(parameters)}
        return {name: value for name, value in values.items() if value is not UNSET}


def load(program: Program, cells: Mapping[str, str], folder: Path) -> None:
    """Load a file's cells. Modules of its project, near `folder`, are loaded in the same way."""
    _Loader(program, folder).module(cells, ModuleType(MODULE), folder)


def _flatten(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements, with `if`, `with` and `try` opened up. What should win comes last."""
    for node in statements:
        for item in getattr(node, "items", []):
            if item.optional_vars:
                yield ast.copy_location(ast.Assign([item.optional_vars], item.context_expr), node)
        if isinstance(node, ast.Try):
            yield from _flatten(node.body + node.orelse)
        elif isinstance(node, ast.If | ast.With):
            yield from _flatten(getattr(node, "orelse", []) + node.body)
        else:
            yield node


@dataclass
class _Loader:
    program: Program
    folder: Path
    modules: dict[Path, ModuleType] = field(default_factory=dict)

    def module(self, cells: Mapping[str, str], module: ModuleType, home: Path) -> None:
        """Run a module's definitions. The first is the checked file, whose script is read too."""
        program, scope, main = self.program, vars(module), not self.modules
        sys.modules[MODULE] = module  # Where `dataclass` looks for its class's module.
        importer = _Importer(self, home, scope)
        scope["__builtins__"] = vars(builtins) | HELPERS | {"__import__": importer}
        parsed = [parse(name, text) for name, text in cells.items()]
        statements = [(c.filename, node) for c in parsed for node in _flatten(c.statements)]
        program.files |= {cell.filename for cell in parsed}
        for cell in parsed if main else ():
            program.own.add(cell.filename)
            program.unread |= cell.unread
            program.outdated += cell.outdated
        self.block(statements, scope, main=main)
        program.definitions[:0] = scope.items() if main else ()
        for filename, node in statements if main else ():
            program.mentions.append(syntax.words(node))
            self.open_up(node, filename, scope)

    def block(self, statements: Statements, scope: Scope, *, main: bool, owner: str = "") -> None:
        """Go through statements in order. What a skipped one would have set is left `UNSET`."""
        nodes = [node for _, node in statements]
        needed = syntax.needed(nodes)
        for index, (filename, node) in enumerate(statements):
            if isinstance(node, ast.Import | ast.ImportFrom):
                ours = {name: value for name, value in scope.items() if _is_ours(value)}
                if self.run(node, filename, scope):
                    self.program.absent.append(ast.unparse(node))
                scope |= ours  # As when scikit-learn's class is imported for comparison.
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                self.define(node, filename, scope)
            else:
                if main:
                    self.note_calls(node, filename, scope)
                    self.cut_out(node, nodes[:index], filename, scope, owner)
                self.assign(node, filename, scope, needed)

    def define(self, node: ast.FunctionDef | ast.ClassDef, filename: str, scope: Scope) -> None:
        if node.name in scope:
            self.program.redefined.add(node.name)
        for part in ast.walk(node):
            for name in part.names if isinstance(part, ast.Global) else ():
                scope.setdefault(name, UNSET)
        self.program.unread.pop(node.name, None)
        if error := self.run(node, filename, scope):
            self.program.unread[node.name] = f"its definition failed: {error}"

    def assign(self, node: ast.stmt, filename: str, scope: Scope, needed: set[str]) -> None:
        """Evaluate an assignment if it makes a function, or a needed value without the data."""
        names = {name for name in syntax.stored(node) if not _is_ours(scope.get(name))}
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        wraps = isinstance(value, ast.Lambda) or syntax.callee(value) in WRAPPERS
        wanted = wraps or (value and names & needed and _is_pure(value, scope))
        inputs = [scope.get(name) for name in syntax.loaded(node)]
        made_up = not wraps and any(x is UNSET or isinstance(x, Count) for x in inputs)
        if not (wanted and names and self.run(node, filename, scope) is None):
            is_size = syntax.callee(value) == "len" or syntax.name_of(value) in ("shape", "size")
            scope.update(dict.fromkeys(names, Count(2) if is_size else UNSET))
        for name in names & scope.keys() if made_up else ():
            if isinstance(scope[name], int):
                scope[name] = Count(4 if roles_of(name) & {Role.CLASSES} else scope[name])
            elif not hasattr(scope[name], "__dict__") or type(scope[name]).__name__ == "Tensor":
                scope[name] = scope[name] if syntax.is_parameter(scope[name]) else UNSET

    def note_calls(self, node: ast.stmt, filename: str, scope: Scope) -> None:
        """Keep what the script passes to functions, where that is a constant or a function."""

        def value(argument: ast.expr) -> Any:
            with suppress(Exception):
                if isinstance(argument, ast.Name | ast.Lambda) or not syntax.loaded(argument):
                    return eval(compile(ast.Expression(argument), filename, "eval"), scope)
            return UNSET

        for call in (part for part in ast.walk(node) if isinstance(part, ast.Call)):
            passed = {key: value(argument) for key, argument in syntax.arguments(call).items()}
            self.program.calls.setdefault(syntax.callee(call), passed)

    def open_up(self, node: ast.stmt, filename: str, scope: Scope, method: str = "") -> None:
        """Read a function's body as a script, to reach its inner functions and its loops."""
        if isinstance(node, ast.ClassDef):
            for member in (part for part in node.body if isinstance(part, ast.FunctionDef)):
                self.open_up(member, filename, scope, f"{node.name}.{member.name}")
        elif isinstance(node, ast.FunctionDef):
            body = [(filename, part) for part in _flatten(node.body)]
            inner = [part.name for _, part in body if isinstance(part, ast.FunctionDef)]
            if inner or any(loops.trains(part) for _, part in body):
                names = [argument.arg for argument in node.args.args]
                defaults = zip(names[::-1], node.args.defaults[::-1], strict=False)
                local = scope | dict.fromkeys(names, UNSET)
                local |= {name: x.value for name, x in defaults if isinstance(x, ast.Constant)}
                local |= self.program.passed(node.name, names[bool(method) :])
                self.block(body, local, main=True, owner=method or node.name)
                self.program.definitions += [(name, local.get(name)) for name in inner]

    def cut_out(
        self, loop: ast.stmt, before: list[ast.stmt], filename: str, scope: Scope, owner: str
    ) -> None:
        """Make functions of a training loop, which see the variables as they are at this point."""
        kind = scope.get(owner.partition(".")[0]) if "." in owner else None
        for function in loops.as_functions(loop, before, is_method=isinstance(kind, type)):
            local = dict.fromkeys(syntax.stored(loop), UNSET) | scope
            if self.run(function, filename, local) is None:
                made: Any = local[function.name]
                made.cut_from = owner
                if isinstance(kind, type):
                    setattr(kind, f"loop_{len(vars(kind))}", made)
                elif "self" not in syntax.loaded(loop):
                    self.program.definitions.append(("loop", made))

    def run(self, node: ast.stmt, filename: str, scope: Scope) -> str | None:
        """Run one statement, and return what went wrong, if anything did."""
        try:
            module = ast.Module([Tolerant().visit(syntax.copied(node))], type_ignores=[])
            code = compile(module, filename, "exec", __future__.annotations.compiler_flag)
            with Tracer():
                exec(code, scope)
        except BaseException as error:
            return str(error) or type(error).__name__
        return None


@dataclass
class _Importer:
    """A module's `__import__`. It gives the real module, one of the project's, or a stand-in."""

    loader: _Loader
    home: Path
    scope: Scope

    def __call__(self, name: str, _: Any = 0, __: Any = 0, names: Any = (), level: int = 0) -> Any:
        if not level and loads_at_once(name):
            return builtins.__import__(name, fromlist=names)
        parts = name.split(".") if name else []
        root = self.home.joinpath(*[".."] * (level - 1)).resolve() if level else self.root(parts)
        if root is None or not (module := self.project(root, parts)):
            return self.stand_ins(name, names) if names else Lazy(parts[0])
        for member in names or ():
            if member != "*" and not hasattr(module, member):
                setattr(module, member, self.project(root, [*parts, member]) or Lazy(member))
        return module if names else self.project(root, parts[:1])

    def root(self, parts: list[str]) -> Path | None:
        """The folder, here or above, that holds a module of this name, unless it is a library."""
        if parts[0] in (*PURE, "scipy", "sklearn", "pandas", "matplotlib"):
            return None
        folders = [self.home, self.loader.folder, *self.home.parents[:ANCESTORS]]
        return next((f for f in folders if _source_of(f.joinpath(*parts))), None)

    def project(self, root: Path, parts: list[str]) -> ModuleType | None:
        """Load one of the project's modules, once, and make it a member of its package."""
        path, modules = root.joinpath(*parts), self.loader.modules
        if path not in modules and (source := _source_of(path)):
            modules[path] = ModuleType(MODULE)
            with suppress(ValueError, OSError):
                cells = {source.name: "\n".join(read_cells(source).values())}
                cells = {name.replace(".ipynb", ".py"): text for name, text in cells.items()}
                self.loader.module(cells, modules[path], source.parent)
            if len(parts) > 1 and (package := self.project(root, parts[:-1])):
                vars(package).setdefault(parts[-1], modules[path])
        return modules.get(path)

    def stand_ins(self, name: str, names: Sequence[str]) -> Any:
        """What `from name import names` brings from a library, or from a module that is absent."""
        if names[0] != "*":
            lost = name.partition(".")[0] not in ("torch", "jax")
            members = {member: Lazy(f"{name}.{member}") for member in names}
            return SimpleNamespace(**members | {"sigmoid": sigmoid} if lost else members)
        with suppress(Absent):
            if isinstance(module := resolve(name), ModuleType):
                return module
        self.loader.program.absent.append(name)
        if name.endswith("pylab"):
            return import_module("numpy")
        self.scope.setdefault("sigmoid", sigmoid)
        self.scope.setdefault("np", np)
        return SimpleNamespace()


def _source_of(module: Path) -> Path | None:
    files = (Path(f"{module}.py"), Path(f"{module}.ipynb"), module / "__init__.py")
    is_package = module.is_dir() and any(module.glob("*.py"))
    return next((file for file in files if file.is_file()), files[-1] if is_package else None)


def _is_ours(value: Any) -> bool:
    return isinstance(value, FunctionType | type) and value.__module__ == MODULE


def _is_pure(node: ast.expr, scope: Scope) -> bool:
    """Whether an expression only calls what neither reads nor trains."""

    def is_pure(call: ast.Call) -> bool:
        root = re.split(r"\W", ast.unparse(call.func))[0]
        owner, name = scope.get(root), syntax.callee(call)
        if suggests(f"{READERS}|{PATH}|fit|train.*", name):
            return False
        if _is_ours(owner) or _is_ours(type(owner)):
            return isinstance(owner, type) or name in ("parameters", "to")
        return owner is UNSET or suggests(PURE_BUILTINS, root) or syntax.library(owner) in PURE

    return all(is_pure(part) for part in ast.walk(node) if isinstance(part, ast.Call))
