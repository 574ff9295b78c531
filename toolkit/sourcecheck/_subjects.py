"""The functions and methods that a program offers, and everything that each one reads."""

import ast
import dis
import functools
import inspect
import linecache
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

from ._cases import gentle
from ._layouts import Layout
from ._names import Role, roles_of, suggests
from ._tracing import UNSET, Loop, Tracer

SCRIPT = "<training loop>"  # The name of one that is in no function.


@dataclass(frozen=True)
class Slot:
    """An input: an argument, an attribute of `self`, or a global variable."""

    name: str
    place: Literal["argument", "self", "global"]
    default: Any = field(default=UNSET, compare=False)

    def __str__(self) -> str:
        return f"self.{self.name}" if self.place == "self" else self.name


@dataclass(eq=False)
class Subject:
    """A function to examine."""

    name: str
    target: Callable[..., Any]  # Unbound, if there is an instance.
    function: FunctionType  # The learner's code inside `target`.
    files: Collection[str]
    instance: Any = None
    slots: list[Slot] = field(default_factory=list)
    reach: list[FunctionType] = field(default_factory=list)  # Itself, and all that it may call.
    words: set[str] = field(default_factory=set)  # The names, keys and operators in those.
    numbers: set[int] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # The global data that they read or write.

    def named(self, pattern: str) -> bool:
        return suggests(pattern, self.name)

    def calls(self, other: "Subject") -> bool:
        return other.function is not self.function and other.function in self.reach

    @property
    def uses_log(self) -> bool:
        return any(
            suggests(r"log(\d+|1p|addexp|_expit|sumexp|_sigmoid)?|xlog1?p?y|softplus|ln", word)
            for word in self.words
        )

    @property
    def uses_exp(self) -> bool:
        return any(
            suggests(r"exp|e|expit|tanh|logaddexp|.*sigm.*|logistic", word) for word in self.words
        )

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_random(self) -> bool:
        return not self.words.isdisjoint(
            {"random", "shuffle", "permutation", "choice", "randint", "sample"}
        )

    @property
    def is_script(self) -> bool:
        return self.name == SCRIPT

    @property
    def place(self) -> str:
        """Such as "line 12" or "cell 4, line 1"."""
        return place(self.function.__code__, self.function.__code__.co_firstlineno)

    @functools.cached_property
    def loops(self) -> list[Loop]:
        """The function's outermost loops."""
        code = self.function.__code__
        first = code.co_firstlineno
        last = max(line or 0 for *_, line in code.co_lines())
        loops: list[Loop] = []
        for node in _loops_in("".join(linecache.getlines(code.co_filename))):
            inside = any(node.lineno in loop.body for loop in loops)
            if first <= node.lineno <= last and not inside:
                counter = getattr(getattr(node, "target", None), "id", None)
                loops.append(
                    Loop(code, range(node.body[0].lineno, (node.end_lineno or 0) + 1), counter)
                )
        return loops


def place(code: CodeType, line: int) -> str:
    """A line, with its cell if it is in a notebook."""
    cell = code.co_filename.strip("<>")
    return f"{cell}, line {line}" if cell.startswith("cell ") else f"line {line}"


@functools.lru_cache(maxsize=64)
def _loops_in(source: str) -> list[ast.For | ast.While]:
    with suppress(SyntaxError):
        loops = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.For | ast.While)]
        return sorted(loops, key=lambda node: node.lineno)
    return []


def unwrap(value: Any) -> FunctionType | None:
    """The Python function inside a method, a decorator, a partial or `np.vectorize`."""
    for attribute in ("__wrapped__", "__func__", "func", "pyfunc", "fget"):
        if inspect.getattr_static(value, attribute, None) is not None:
            return unwrap(getattr(value, attribute))
    if not isinstance(value, FunctionType):
        return None
    if value.__code__.co_flags & inspect.CO_VARARGS and not value.__code__.co_argcount:
        for cell in value.__closure__ or ():  # A decorator that does not use `functools.wraps`.
            if inner := unwrap(cell.cell_contents):
                return inner
    return value


def subjects_of(name: str, value: Any, files: Collection[str]) -> Iterator[Subject]:
    """A function as one subject; a class or an instance as one for each method."""
    if inspect.ismethod(value) and not isinstance(value.__self__, type):
        yield from _subject(name, value.__func__, files, value.__self__)
    elif unwrap(value):
        yield from _subject(name, value, files)
    else:
        kind = value if isinstance(value, type) else type(value)
        members = {
            key: member for base in reversed(kind.__mro__) for key, member in vars(base).items()
        }
        methods = {
            key: member for key, member in members.items() if _is_theirs(unwrap(member), files)
        }
        if not methods or inspect.isabstract(kind):
            return
        instance = _construct(kind, files) if value is kind else value
        for key, member in methods.items():
            if isinstance(member, staticmethod | classmethod):
                yield from _subject(f"{name}.{key}", getattr(kind, key), files)
            elif key == "__call__" or not key.startswith("__"):
                yield from _subject(
                    f"{name}.{key}", getattr(member, "fget", member), files, instance
                )


def _is_theirs(function: FunctionType | None, files: Collection[str]) -> bool:
    return function is not None and function.__code__.co_filename in files


def _construct(kind: type, files: Collection[str]) -> Any:
    """An instance, with a guess at each required argument. Attributes are set for every call."""
    layout = Layout()
    for other in (layout.n, (layout.n,)):
        with suppress(BaseException), Tracer(files):
            guesses = {}
            for name, parameter in inspect.signature(kind).parameters.items():
                if (
                    parameter.default is parameter.empty
                    and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
                ):
                    roles = [
                        r
                        for r in (Role.FEATURES, Role.RATE, Role.X, Role.Y, Role.W)
                        if r in roles_of(name)
                    ]
                    guesses[name] = layout.value(roles[0], gentle(layout.n)[0]) if roles else other
            return kind(**guesses)
    return object.__new__(kind)


def _subject(
    name: str, target: Any, files: Collection[str], instance: Any = None
) -> Iterator[Subject]:
    function = unwrap(target)
    if function is None or not _is_theirs(function, files):
        return
    name = SCRIPT if function.__qualname__ == SCRIPT else name
    subject = Subject(name, target, function, files, instance)
    parameters = list(inspect.signature(target).parameters.values())
    if all(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):
        parameters = list(inspect.signature(function).parameters.values())
    for p in parameters[instance is not None :]:
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            subject.slots.append(
                Slot(p.name, "argument", UNSET if p.default is p.empty else p.default)
            )
    _read(subject, function, set(), is_method=instance is not None)
    yield subject


def _read(
    subject: Subject, function: FunctionType, seen: set[tuple[str, str]], *, is_method: bool
) -> None:
    """Follow the bytecode, into the functions that it names. What is read before it is written is a slot."""
    if function in subject.reach:
        return
    subject.reach.append(function)
    this = function.__code__.co_varnames[:1] if is_method else ()
    on_self = False
    for op in _instructions(function.__code__):
        name = op.argval
        if isinstance(name, str) and ("GLOBAL" in op.opname or "FAST" not in op.opname):
            subject.words.add(name)
        elif (
            op.argrepr == "@" or type(name) is int and op.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
        ):
            subject.words.add("@") if op.argrepr == "@" else subject.numbers.add(name)
        if "GLOBAL" in op.opname and name in function.__globals__:
            _touch(subject, Slot(name, "global", function.__globals__[name]), op, seen)
        elif on_self and op.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            value = inspect.getattr_static(subject.instance, name, UNSET)
            _touch(subject, Slot(name, "self", value), op, seen)
        if op.opname != "COPY":
            last = name[-1] if isinstance(name, tuple) and name else name
            on_self = ("LOAD_FAST" in op.opname or op.opname == "LOAD_DEREF") and last in this
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            if (inner := unwrap(cell.cell_contents)) and _is_theirs(inner, subject.files):
                _read(subject, inner, seen, is_method=False)


def _touch(subject: Subject, slot: Slot, op: dis.Instruction, seen: set[tuple[str, str]]) -> None:
    value = slot.default
    if (slot.place, slot.name) in seen or isinstance(value, ModuleType):
        return
    seen.add((slot.place, slot.name))
    if (inner := unwrap(value)) and _is_theirs(inner, subject.files):
        _read(
            subject,
            inner,
            seen,
            is_method=slot.place == "self" and isinstance(value, FunctionType | property),
        )
    elif not callable(value):
        if slot.place == "global":
            subject.shared.add(slot.name)
        is_data = (
            value is UNSET
            or value is None
            or isinstance(value, Real | list | dict | tuple)
            or hasattr(value, "__array__")
        )
        if is_data and not op.opname.startswith("STORE"):
            subject.slots.append(slot)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for op in dis.get_instructions(code):
        if isinstance(op.argval, CodeType):
            yield from _instructions(op.argval)
        else:
            yield op
