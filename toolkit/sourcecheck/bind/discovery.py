"""Make subjects of functions and classes. What each one reads is found from its bytecode."""

import ast
import dis
import inspect
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..models.cases import SIZES, gentle
from ..run.imports import Lazy
from ..run.loader import MODULE, Program
from ..trace.tracer import Tracer
from ..trace.values import UNSET, Count
from . import syntax
from .layouts import CLASSES, Layout
from .names import COST, GRADIENT, TRAINER, Role, roles_of, suggests
from .subjects import Slot, Subject


def subjects_in(program: Program) -> list[Subject]:
    """Each function of the checked file once, and those of other files that it uses."""
    used, found = set().union(*program.mentions), dict[object, Subject]()
    modules = [value for _, value in program.definitions if isinstance(value, ModuleType)]
    imported = [item for m in modules if m.__name__ == MODULE for item in vars(m).items()]
    for name, value in [*imported, *program.definitions]:
        is_class = isinstance(value, type)
        if program.own and not (is_class or unwrap(value)):
            continue  # The script's instances, which its classes stand for.
        files = {function.__code__.co_filename for function in functions_in(value)}
        if not program.own or files & program.own or name in used:
            for subject in _subjects_of(name, value, program):
                # A method counts for the last class that has it.
                key = subject.function if is_class else subject.target
                found[key] = subject if is_class else found.get(key, subject)
    subjects = [s for s in found.values() if s.short_name != "__init__" or s.trains]
    reached = dict.fromkeys(function for subject in subjects for function in subject.reach)
    known = {subject.function for subject in subjects}
    helpers = (f for f in reached if f not in known and f.__code__.co_varnames[:1] != ("self",))
    return subjects + [s for f in helpers for s in _subjects_of(f.__name__, f, program)]


def files_of(values: Iterable[Any]) -> set[str]:
    """Where the code of these values' modules is. In a notebook, each cell is a file."""
    functions = [function for value in values for function in functions_in(value)]
    scopes = {id(function.__globals__): function.__globals__ for function in functions}
    beside = [v for scope in scopes.values() for v in scope.values() if callable(v)]
    functions += [f for value in beside for f in functions_in(value) if id(f.__globals__) in scopes]
    return {function.__code__.co_filename for function in functions}


def functions_in(value: Any) -> list[FunctionType]:
    """The Python function in a callable, or those that a class's own module gave it."""
    if function := unwrap(value):
        return [function]
    kind = value if isinstance(value, type) else type(value)
    functions = filter(None, map(unwrap, _methods_of(kind).values()))
    return [function for function in functions if function.__module__ == kind.__module__]


def unwrap(value: Any) -> FunctionType | None:
    """The Python function inside a method, a decorator, a partial or `np.vectorize`."""
    for attribute in () if isinstance(value, type) else ("__wrapped__", "__func__", "func"):
        if inspect.getattr_static(value, attribute, None) is not None:
            return unwrap(getattr(value, attribute))
    if isinstance(value, property) or type(value).__name__ == "vectorize":
        return unwrap(getattr(value, "fget", None) or value.pyfunc)
    if not isinstance(value, FunctionType):
        return None
    if value.__code__.co_flags & inspect.CO_VARARGS and not value.__code__.co_argcount:
        return next(_enclosed(value), value)  # A decorator that does not use `functools.wraps`.
    return value


def _enclosed(function: FunctionType) -> Iterator[FunctionType]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # An empty cell.
            if isinstance(cell.cell_contents, FunctionType) and cell.cell_contents is not function:
                yield cell.cell_contents


def _methods_of(kind: type) -> dict[str, Any]:
    """A class's members that are written in Python, inherited ones included."""
    members = {key: member for base in kind.__mro__[-2::-1] for key, member in vars(base).items()}
    return {key: member for key, member in members.items() if unwrap(member)}


def _theirs(value: Any, program: Program) -> FunctionType | None:
    function = unwrap(value)
    return function if function and function.__code__.co_filename in program.files else None


def _subjects_of(name: str, value: Any, program: Program) -> Iterator[Subject]:
    """A function as one subject; a class or an instance as one for each method."""
    if inspect.ismethod(value) and not isinstance(value.__self__, type):
        yield from _subject(name, value.__func__, program, value.__self__)
        return
    if unwrap(value):
        yield from _subject(name, value, program)
        return
    kind = value if isinstance(value, type) else type(value)
    methods = {key: member for key, member in _methods_of(kind).items() if _theirs(member, program)}
    if not methods or inspect.isabstract(kind):
        return
    instance = _construct(kind, program) if value is kind else value
    for key, member in methods.items():
        if isinstance(member, staticmethod | classmethod):
            yield from _subject(f"{name}.{key}", getattr(kind, key), program)
        elif instance is not None and (key in ("__call__", "__init__") or not key.endswith("__")):
            yield from _subject(f"{name}.{key}", getattr(member, "fget", member), program, instance)


def _construct(kind: type, program: Program) -> Any:
    """An instance, from the script's arguments or guesses. Its data is set for every call."""
    layout, arguments = Layout(), {}
    with suppress(BaseException), Tracer():
        parameters = _parameters(kind)
        passed = program.passed(kind.__name__, [p.name for p in parameters])
        for p in parameters:
            roles = [role for role in (Role.X, Role.Y, Role.W) if role in roles_of(p.name)]
            if p.name in passed and not (roles or isinstance(passed[p.name], Count)):
                arguments[p.name] = passed[p.name]
            elif p.default is p.empty and roles:
                arguments[p.name] = layout.value(roles[0], gentle(layout.size)[0])
            elif p.default is p.empty:
                arguments[p.name] = Count(CLASSES if Role.CLASSES in roles_of(p.name) else layout.n)
        instance = kind(**arguments)
        if any(isinstance(value, np.ndarray) for value in arguments.values()):
            sizes = {
                k: v for k, v in vars(instance).items() if type(v) is int and 1 < v <= SIZES[0]
            }
            vars(instance).update({key: Count(size) for key, size in sizes.items()})  # Of our data.
        return instance
    with suppress(TypeError):
        return object.__new__(kind)
    return None


def _parameters(target: Any) -> list[inspect.Parameter]:
    every = inspect.signature(target).parameters.values()
    return [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _subject(name: str, target: Any, program: Program, instance: Any = None) -> Iterator[Subject]:
    if not (function := _theirs(target, program)):
        return
    owner = getattr(function, "cut_from", None)
    name = name if owner is None else owner or "the script's loop"
    subject = Subject(name, target, function, program.files, instance, owner)
    with suppress(ValueError, TypeError):  # No signature, and so no way to call it.
        parameters = (_parameters(target) or _parameters(function))[instance is not None :]
        passed = program.passed(subject.short_name, [p.name for p in parameters])
        for p in parameters:
            slot = Slot(p.name, "argument", UNSET if p.default is p.empty else p.default)
            subject.slots.append(_with_value(slot, passed.get(p.name, UNSET), subject, program))
        reader = _Reader(subject, program)
        reader.read(function, is_method=instance is not None)
        for slot in subject.slots.copy():
            reader.meet(slot.value, subject.keys.copy())
        yield subject


def _with_value(slot: Slot, passed: Any, subject: Subject, program: Program) -> Slot:
    """Note what the script passes. An argument that is called gets the function that it names."""
    if slot.value is UNSET is passed and slot.name in map(syntax.callee, subject.nodes):
        pattern = GRADIENT if suggests(GRADIENT, slot.name) else COST
        named = (f for name, f in program.definitions if suggests(pattern, name) and unwrap(f))
        others = (f for f in named if not suggests(TRAINER, getattr(f, "__name__", "")))
        passed = next(others, UNSET) if suggests(pattern, slot.name) else UNSET
    keeps_own = isinstance(passed, Count) or (isinstance(passed, int | float) and slot.default)
    return slot if keeps_own and slot.default is not UNSET else replace(slot, passed=passed)


class _Reader:
    """Follows code into the functions that it names. What it reads before writing is a slot."""

    def __init__(self, subject: Subject, program: Program) -> None:
        self.subject, self.program = subject, program
        self.seen: set[Slot] = set()

    def read(self, function: FunctionType | None, *, is_method: bool) -> None:
        subject = self.subject
        if function is None or function in subject.reach:
            return
        subject.reach.append(function)
        this = function.__code__.co_varnames[:1] if is_method else ()
        ops = [op for op in _instructions(function.__code__) if op.opname != "COPY"]
        names = {op.argval for op in ops if "ATTR" in op.opname or "METHOD" in op.opname}
        after_self = False
        for op in ops:
            name = op.argval
            self.note(op)
            if after_self and op.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
                self.touch(Slot(name, "self", _attribute(subject.instance, name)), op, names)
            elif after_self:  # It is called, or passed to something that may call it.
                self.follow(type(subject.instance), {"__call__", "forward"})
            if "GLOBAL" in op.opname and name in function.__globals__:
                self.touch(Slot(name, "global", function.__globals__[name]), op, names)
            elif name == "super" and this:
                for base in type(subject.instance).__mro__[1:]:
                    self.follow(base, names)
            last = name[-1] if isinstance(name, tuple) and name else name
            after_self = ("LOAD_FAST" in op.opname or op.opname == "LOAD_DEREF") and last in this
        for inner in _enclosed(function):
            self.read(_theirs(inner, self.program), is_method=False)

    def note(self, op: dis.Instruction) -> None:
        subject = self.subject
        if op.argrepr == "@" or "BACKWARD" in op.opname:
            subject.words.add("@" if op.argrepr == "@" else "for")
        elif isinstance(op.argval, str) and op.opcode in (*dis.hasname, *dis.hasconst):
            if op.argval.isidentifier():
                subject.words.add(op.argval)
            if "GLOBAL" not in op.opname:
                subject.keys.add(op.argval)
        elif op.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            constants = op.argval if isinstance(op.argval, tuple) else [op.argval]
            subject.numbers.update(x for x in constants if type(x) in (int, float))

    def follow(self, owner: Any, names: Collection[str]) -> None:
        """Read those members of a class, an object or a module of the project that are named."""
        kind = owner if isinstance(owner, type) else type(owner)
        members = vars(owner) if isinstance(owner, ModuleType) else _methods_of(kind)
        for name, member in list(members.items()):
            if name in names or (name in ("__call__", "forward") and owner is not kind):
                on_self = owner is kind and isinstance(self.subject.instance, kind)
                is_method = on_self and isinstance(member, FunctionType)
                self.read(_theirs(member, self.program), is_method=is_method)

    def meet(self, value: Any, names: Collection[str]) -> None:
        """Note where a value comes from, and read the code in it."""
        self.subject.words.add(syntax.library(value))
        if isinstance(value, Lazy):
            self.subject.words.add(value.name_.rpartition(".")[2])
        elif function := _theirs(value, self.program):
            self.read(function, is_method=False)
        elif syntax.library(value) == MODULE:
            self.follow(value, names)
        if hasattr(type(value), "named_modules"):
            self.subject.words |= {"torch", *(type(part).__name__ for part in value.modules())}
            self.subject.numbers |= {size for p in value.parameters() for size in p.shape}

    def touch(self, slot: Slot, op: dis.Instruction, names: Collection[str]) -> None:
        subject, value = self.subject, slot.default
        if slot.place == "self" and hasattr(type(subject.instance), slot.name):
            self.read(_theirs(value, self.program), is_method=type(value) is not staticmethod)
        self.meet(value, names)
        if isinstance(value, ModuleType | Lazy | type) or unwrap(value) or slot in self.seen:
            return
        if slot.place == "self" and value is UNSET and is_misspelt(slot.name, subject):
            return
        plain = value is None or isinstance(value, Real | list | dict | tuple)
        if plain or hasattr(type(value), "__array__") or hasattr(value, "__dict__"):
            self.seen.add(slot)
            subject.shared |= {slot.name} if slot.place == "global" else set()
            subject.slots += [] if op.opname.startswith("STORE") else [slot]


def _attribute(instance: Any, name: str) -> Any:
    value = inspect.getattr_static(instance, name, UNSET)
    in_module = value is UNSET and hasattr(type(instance), "named_modules")
    return getattr(instance, name, UNSET) if in_module else value


def is_misspelt(name: str, subject: Subject) -> bool:
    """Whether nothing sets an attribute, while something with much the same name exists."""
    nodes = [node for file in subject.files for node in syntax.nodes_in(file)]
    stored = {n.attr for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store}
    inherits = hasattr(subject.instance, "__orig_bases__")  # From a class that may be absent.
    if inherits or name in stored or "__" in name or "setattr" in map(syntax.name_of, nodes):
        return False
    known = [*dir(subject.instance), *stored, *subject.function.__globals__]
    return bool(nodes and get_close_matches(name, known, cutoff=0.8))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """In order, with those of comprehensions and inner functions where they are made."""
    for op in dis.get_instructions(code):
        if isinstance(op.argval, CodeType):
            yield from _instructions(op.argval)
        else:
            yield op
