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
from .names import COST, GRADIENT, MODULE, TRAINER, Role, roles_of, suggests
from .subjects import Slot, Subject, unwrap


def subjects_in(program: Program) -> list[Subject]:
    """Each function of the checked file once, and those of other files that it uses."""
    used, found = set().union(*program.mentions), dict[object, Subject]()
    modules = [value for _, value in program.definitions if isinstance(value, ModuleType)]
    imported = [item for m in modules if m.__name__ == MODULE for item in vars(m).items()]
    for name, value in [*imported, *program.definitions]:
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


def _is_theirs(value: Any, program: Program) -> bool:
    return (
        function := unwrap(value)
    ) is not None and function.__code__.co_filename in program.files


def _subjects_of(name: str, value: Any, program: Program) -> Iterator[Subject]:
    """A function as one subject; a class or an instance as one for each method."""
    if inspect.ismethod(value) and not isinstance(value.__self__, type):
        yield from _subject(name, value.__func__, program, value.__self__)
    elif unwrap(value):
        yield from _subject(name, value, program)
    else:
        kind = value if isinstance(value, type) else type(value)
        methods = {key: x for key, x in _members_of(kind).items() if _is_theirs(x, program)}
        instance = _construct(kind, program) if methods and value is kind else value
        for key, member in methods.items():
            if isinstance(member, staticmethod | classmethod):
                yield from _subject(f"{name}.{key}", getattr(kind, key), program)
            elif instance is not None:
                yield from _subject(
                    f"{name}.{key}", getattr(member, "fget", member), program, instance
                )


def _construct(kind: type, program: Program) -> Any:
    """An instance, from the script's arguments or guesses. Its data is set for every call."""
    layout, arguments = Layout(), {}
    with suppress(BaseException), Tracer():
        for slot in _arguments(kind.__name__, _parameters(kind), program):
            roles = [role for role in (Role.X, Role.Y, Role.W) if role in roles_of(slot.name)]
            if slot.value is UNSET and roles:
                arguments[slot.name] = layout.value(roles[0], gentle(layout.size)[0])
            elif slot.value is UNSET or isinstance(slot.value, Count):
                arguments[slot.name] = Count(CLASSES if Role.CLASSES in roles_of(slot.name) else 2)
            else:
                arguments[slot.name] = slot.value
        instance = kind(**arguments)
        if any(isinstance(value, np.ndarray) for value in arguments.values()):  # Sizes of our data:
            sizes = {
                k: v for k, v in vars(instance).items() if type(v) is int and 1 < v <= SIZES[0]
            }
            vars(instance).update({key: Count(size) for key, size in sizes.items()})
        return instance
    return None if inspect.isabstract(kind) else object.__new__(kind)


def _parameters(target: Any) -> list[inspect.Parameter]:
    every = inspect.signature(target).parameters.values()
    return [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _subject(name: str, target: Any, program: Program, instance: Any = None) -> Iterator[Subject]:
    with suppress(ValueError, TypeError):  # No signature, and so no way to call it.
        if _is_theirs(target, program):
            parameters = (_parameters(target) or _parameters(unwrap(target)))[
                instance is not None :
            ]
            arguments = [*_arguments(name.rpartition(".")[2], parameters, program)]
            yield Subject(name, target, program.files, instance, arguments)


def _arguments(name: str, parameters: list[inspect.Parameter], program: Program) -> Iterator[Slot]:
    """A function's arguments, with what the program's calls to it pass."""
    passed = program.passed(name, [p.name for p in parameters])
    calls = [syntax.arguments(call) for f in program.files for call in syntax.calls_in(f, name)]
    for i, p in enumerate(parameters):
        nodes = (call.get(p.name, call.get(str(i))) for call in calls)
        aliases = {node.id for node in nodes if isinstance(node, ast.Name)}
        default = UNSET if p.default is p.empty else p.default
        value = passed.get(p.name, _function_for(p.name, program) if default is UNSET else UNSET)
        is_number = isinstance(value, Count) or (isinstance(value, int | float) and default)
        keeps = value is UNSET or (is_number and default is not UNSET)
        yield Slot(p.name, "argument", default if keeps else value, not keeps, aliases)


def _function_for(argument: str, program: Program) -> Any:
    """The program's own cost or gradient, for an argument such as `cost_function`."""
    pattern = GRADIENT if suggests(GRADIENT, argument) else COST
    named = (f for name, f in program.definitions if suggests(pattern, name) and unwrap(f))
    others = (f for f in named if not suggests(TRAINER, getattr(f, "__name__", "")))
    is_called = suggests(pattern, argument) and any(
        syntax.calls_in(f, argument) for f in program.files
    )
    return next(others, UNSET) if is_called else UNSET
