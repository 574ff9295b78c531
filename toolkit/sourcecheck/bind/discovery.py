"""Make subjects of a program's functions and classes."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ..models.cases import SIZES, gentle
from ..run.loader import Program
from ..trace.tracer import Tracer
from ..trace.values import UNSET, Count
from . import syntax
from .layouts import CLASSES, Layout
from .names import COST, GRADIENT, MODULE, TRAINER, Role, as_written, roles_of, suggests
from .subjects import Slot, Subject, unwrap


def subjects_in(program: Program) -> list[Subject]:
    """Each function of the checked file once, and those of other files that it uses."""
    used, found = set().union(*program.mentions), dict[object, Subject]()
    modules = [value for _, value in program.definitions if isinstance(value, ModuleType)]
    imported = [item for m in modules if m.__name__ == MODULE for item in vars(m).items()]
    for name, value in [*imported, *_with_inner_classes(program.definitions)]:
        is_class = isinstance(value, type)
        is_own = any(f.__code__.co_filename in program.own for f in functions_in(value))
        # The script's instances are left out, since its classes stand for them.
        if not program.own or ((is_class or unwrap(value)) and (is_own or name in used)):
            for subject in _subjects_of(name, value, program):
                # A method counts for the last class that has it.
                key = subject.function if is_class else subject.target
                found[key] = subject if is_class else found.get(key, subject)
    reached = dict.fromkeys(function for subject in found.values() for function in subject.reach)
    known = {subject.function for subject in found.values()}
    helpers = (f for f in reached if f not in known and f.__code__.co_varnames[:1] != ("self",))
    subjects = [s for s in found.values() if s.short_name != "__init__" or s.trains]
    return subjects + [s for f in helpers for s in _subjects_of(f.__name__, f, program)]


def _with_inner_classes(definitions: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Each definition and the classes in it, less the hundreds from `from numpy import *`."""
    for name, value in (pair for pair in definitions if syntax.library(pair[1]) != "numpy"):
        yield name, value
        if isinstance(value, type) and value.__module__ == MODULE:
            inner = ((key, x) for key, x in vars(value).items() if isinstance(x, type))
            yield from (pair for pair in inner if pair[1].__module__ == MODULE)


def files_of(values: Iterable[Any]) -> set[str]:
    """Where the code of these values' modules is. In a notebook, each cell is a file."""
    functions = [function for value in values for function in functions_in(value)]
    scopes = {id(function.__globals__): function.__globals__ for function in functions}
    beside = [v for scope in scopes.values() for v in scope.values() if callable(v)]
    functions += [f for value in beside for f in functions_in(value) if id(f.__globals__) in scopes]
    return {function.__code__.co_filename for function in functions}


def functions_in(value: Any) -> list[FunctionType]:
    """The Python function in a callable, or those that a class's own module gave it."""
    kind = value if isinstance(value, type) else type(value)
    methods = filter(None, map(unwrap, _members_of(kind).values()))
    return [f] if (f := unwrap(value)) else [f for f in methods if f.__module__ == kind.__module__]


def _members_of(kind: type) -> dict[str, Any]:
    return {key: member for base in kind.__mro__[-2::-1] for key, member in vars(base).items()}


def _subjects_of(name: str, value: Any, program: Program) -> Iterator[Subject]:
    """A function as one subject; a class or an instance as one for each method."""
    kind = value if isinstance(value, type) else type(value)
    if inspect.ismethod(value) and not isinstance(value.__self__, type):
        yield from _subject(name, value.__func__, program, value.__self__)
    elif unwrap(value):
        yield from _subject(name, value, program)
    elif methods := {k: x for k, x in _members_of(kind).items() if unwrap(x, program.files)}:
        instance = _construct(kind, program) if value is kind else value
        for key, member in methods.items():
            method = f"{name}.{as_written(key)}"
            if isinstance(member, staticmethod | classmethod) or _lacks_self(member, name, program):
                yield from _subject(method, getattr(kind, key), program)
            elif instance is not None and not isinstance(member, property):
                yield from _subject(method, member, program, instance)


def _lacks_self(member: Any, owner: str, program: Program) -> bool:
    """Whether it has no `self`, in a class that the program uses as `Model.cost(w, X, y)`."""
    is_plain = type(member) is FunctionType and member.__code__.co_varnames[:1] != ("self",)
    nodes = syntax.nodes_in(*program.files) if is_plain else []
    return any(type(n) is ast.Attribute and syntax.name_of(n.value) == owner for n in nodes)


def _construct(kind: type, program: Program) -> Any:
    """An instance, from the script's arguments or guesses. Its data and sizes are set per call."""
    try:
        slots = _arguments(kind.__name__, _parameters(kind), program)
        arguments = {slot.name: _for_a_constructor(slot) for slot in slots}
        with Tracer():
            instance = kind(**arguments)
        if any(isinstance(value, np.ndarray) for value in arguments.values()):
            whole = {key: x for key, x in vars(instance).items() if type(x) is int}
            vars(instance).update({k: Count(x) for k, x in whole.items() if 1 < x <= SIZES[0]})
    except BaseException as error:
        program.failed_constructors[kind] = error
        return None if inspect.isabstract(kind) else object.__new__(kind)
    return instance


def _for_a_constructor(slot: Slot) -> Any:
    layout = Layout()
    roles = [role for role in (Role.X, Role.Y, Role.W) if role in roles_of(slot.name)]
    if slot.value is UNSET and roles:
        return layout.value(roles[0], gentle(layout.size)[0])
    if slot.value is UNSET or isinstance(slot.value, Count):
        return Count(CLASSES if Role.CLASSES in roles_of(slot.name) else 2)
    return slot.value


def _parameters(target: Any) -> list[inspect.Parameter]:
    every = inspect.signature(target).parameters.values()
    return [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _subject(name: str, target: Any, program: Program, instance: Any = None) -> Iterator[Subject]:
    with suppress(ValueError, TypeError):  # No signature, and so no way to call it.
        if function := unwrap(target, program.files):
            parameters = (_parameters(target) or _parameters(function))[instance is not None :]
            arguments = [*_arguments(name.rpartition(".")[2], parameters, program)]
            yield Subject(name, target, program.files, instance, arguments)


def _arguments(name: str, parameters: list[inspect.Parameter], program: Program) -> Iterator[Slot]:
    """A function's arguments, with what the program's calls to it pass."""
    passed = program.passed(name, [p.name for p in parameters])
    calls = [syntax.arguments(call) for _, call in syntax.calls_to(name, program.files)]
    for i, p in enumerate(parameters):
        nodes = [call.get(p.name, call.get(str(i))) for call in calls]
        aliases = {node.id for node in nodes if isinstance(node, ast.Name)}
        default = UNSET if p.default is p.empty else p.default
        if Role.STEPS in roles_of(p.name) and type(default) is float and any(nodes):
            default = 1000  # `range` would refuse it, but it is never used.
        is_called = default is UNSET and syntax.calls_to(p.name, program.files)
        value = passed.get(p.name, _function_for(p.name, program) if is_called else UNSET)
        is_number = isinstance(value, Count) or (isinstance(value, int | float) and default)
        keeps = value is UNSET or (is_number and default is not UNSET)
        yield Slot(p.name, "argument", default if keeps else value, not keeps, aliases)


def _function_for(argument: str, program: Program) -> Any:
    """The program's own cost or gradient, for an argument such as `cost_function`."""
    pattern = GRADIENT if suggests(GRADIENT, argument) else COST
    named = (f for name, f in program.definitions if suggests(pattern, name) and unwrap(f))
    others = (f for f in named if not suggests(TRAINER, getattr(f, "__name__", "")))
    return next(others, UNSET) if suggests(pattern, argument) else UNSET
