"""Run a file's imports, constants, functions and classes, and none of its script."""

import __future__

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..bind import loops, syntax
from ..bind.names import MODULE, PATH, Role, roles_of, suggests
from ..trace.tracer import Tracer
from ..trace.values import MAX_NUMBERS, UNSET, Count
from .imports import Absent, Lazy, loads_at_once, resolve
from .outdated import HELPERS, Tolerant
from .source import Cell, Use, read_cells

# A constant may be built by calls into these modules, or to these builtins.
PURE = {"numpy", "math", "random", "collections", "typing", "functools", "decimal", "dataclasses"}
PURE |= {"torch", "jax", "tqdm", "logging"}
PURE_BUILTINS = r"float|int|len|list|tuple|dict|range|abs|pow|max|min"
READERS = r"load.*|genfromtxt|memmap|fromregex"
WRAPPERS = ("vectorize", "partial", "grad", "value_and_grad", "jit")
LIBRARIES = {*PURE, "scipy", "sklearn", "pandas", "matplotlib"}  # No project's module hides these.
DATA = ("Tensor", "TensorDataset", "DataLoader")
ANCESTORS = 4  # How many folders, from a file's own up, are searched for its project's modules.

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
    failed_constructors: dict[type, BaseException] = field(default_factory=dict)
    outdated: list[Use] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # Modules that may define a missing name.

    @property
    def is_complete(self) -> bool:
        """Whether all of it was read, so that a name that was not found is nowhere."""
        return not (self.absent or self.unread)

    def passed(self, function: str, parameters: Sequence[str]) -> Scope:
        """The known values among the arguments of the script's first call to a function."""
        call = self.calls.get(function, {})
        values = {p: call.get(p, call.get(str(i), UNSET)) for i, p in enumerate(parameters)}
        return {name: value for name, value in values.items() if value is not UNSET}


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
class Loader:
    """Loads a file into `program`. Modules of its project, near `folder`, are loaded likewise."""

    program: Program
    folder: Path
    modules: dict[Path, ModuleType] = field(default_factory=dict)

    def load(self, cells: Mapping[str, str]) -> None:
        """Run the checked file's definitions, and read its script."""
        program, parsed = self.program, [Cell(name, text) for name, text in cells.items()]
        for cell in parsed:
            program.own.add(cell.filename)
            program.unread |= cell.unread
            program.outdated += cell.outdated
        # With `%run -i`, a file may use names that only the notebook defines.
        program.absent += re.findall(r"%run\s+-i\b", "".join(cells.values()))
        scope = vars(module := ModuleType(MODULE))
        for filename, node in self.fill(module, parsed, self.folder):
            program.mentions.append(syntax.words(node))
            self.open_up(node, filename, scope)
        program.definitions[:0] = scope.items()

    def fill(self, module: ModuleType, cells: list[Cell], home: Path) -> Statements:
        """Run the definitions of a module that lives in `home`, and return all its statements."""
        sys.modules[MODULE] = module  # Where `dataclass` looks for its class's module.
        importer = partial(self.imported, home)
        vars(module)["__builtins__"] = vars(builtins) | HELPERS | {"__import__": importer}
        module.__file__ = str(home / "submission.py")
        self.program.files |= {cell.filename for cell in cells}
        statements = [(c.filename, node) for c in cells for node in _flatten(c.statements)]
        self.block(statements, vars(module))
        return statements

    def block(self, statements: Statements, scope: Scope, owner: str = "") -> None:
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
                if filename in self.program.own:
                    self.note_calls(node, filename, scope)
                    self.cut_out(node, nodes[:index], filename, scope, owner)
                self.assign(node, filename, scope, needed)

    def define(self, node: ast.FunctionDef | ast.ClassDef, filename: str, scope: Scope) -> None:
        if node.name in scope:
            self.program.redefined.add(node.name)
        for part in syntax.walk(node):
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
        for name in names:
            if isinstance(array := scope.get(name), np.ndarray) and array.size > MAX_NUMBERS:
                scope[name] = UNSET  # Each call would copy it.
        for name in names & scope.keys() if made_up else ():
            if isinstance(scope[name], int):
                scope[name] = Count(4 if roles_of(name) & {Role.CLASSES} else scope[name])
            elif not hasattr(scope[name], "__dict__") or type(scope[name]).__name__ in DATA:
                scope[name] = scope[name] if syntax.is_parameter(scope[name]) else UNSET

    def note_calls(self, node: ast.stmt, filename: str, scope: Scope) -> None:
        """Keep what the script passes to functions, where that is a constant or a function."""

        def value(argument: ast.expr) -> Any:
            with suppress(Exception):
                if isinstance(argument, ast.Name | ast.Lambda) or not syntax.loaded(argument):
                    return eval(compile(ast.Expression(argument), filename, "eval"), scope)
            return UNSET

        for call in (part for part in syntax.walk(node) if isinstance(part, ast.Call)):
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
                if method:  # Its inner functions may call the class's other methods.
                    with suppress(TypeError, LookupError):
                        local["self"] = object.__new__(scope[method.partition(".")[0]])
                local |= self.program.passed(node.name, names[bool(method) :])
                self.block(body, local, method or node.name)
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

    def imported(self, home: Path, name: str, _: Any, __: Any, names: Any, level: int) -> Any:
        """A module's `__import__`: the real module, one of the project's, or a stand-in."""
        if not level and loads_at_once(name):
            return builtins.__import__(name, fromlist=names)
        parts, folders = re.findall(r"\w+", name), [home, *home.parents]
        roots = folders[level - 1 : level] if level else [home, self.folder, *folders[:ANCESTORS]]
        for root in roots if level or parts[0] not in LIBRARIES else ():
            if module := self.project(root, parts):
                for member in {*(names or ())} - {"*", *vars(module)}:
                    setattr(module, member, self.project(root, [*parts, member]) or Lazy(member))
                return module if names else self.project(root, parts[:1])
        return self.stand_ins(name, names) if names else Lazy(parts[0])

    def project(self, root: Path, parts: list[str]) -> ModuleType | None:
        """Load one of the project's modules, once, and make it a member of its package."""
        path, modules = root.joinpath(*parts), self.modules
        files = [Path(f"{path}.py"), Path(f"{path}.ipynb"), path / "__init__.py"]
        if path not in modules and (any(map(Path.is_file, files)) or any(path.glob("*.py"))):
            modules[path], source = ModuleType(MODULE), next(filter(Path.is_file, files), path)
            with suppress(ValueError, OSError):
                cell = Cell(f"{source.stem}.py", "\n".join(read_cells(source).values()))
                self.fill(modules[path], [cell], source.parent)
            if len(parts) > 1 and (package := self.project(root, parts[:-1])):
                vars(package).setdefault(parts[-1], modules[path])
        return modules.get(path)

    def stand_ins(self, name: str, names: Sequence[str]) -> Any:
        """What `from name import names` brings from a library, or from a module that is absent."""
        if names[0] != "*":
            return SimpleNamespace(**{member: Lazy(f"{name}.{member}") for member in names})
        with suppress(Absent):
            if isinstance(module := resolve(name), ModuleType):
                return module
        self.program.absent.append(name)
        return np if name.endswith("pylab") else SimpleNamespace(np=np)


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

    return all(is_pure(part) for part in syntax.walk(node) if isinstance(part, ast.Call))
