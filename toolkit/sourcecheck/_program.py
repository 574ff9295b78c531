"""Take a file's code, or live functions, through the steps of a check, in this process."""

import builtins
import io
import random
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from .bind.calls import survey_all
from .bind.discovery import files_of, functions_in, subjects_in, unwrap
from .models.expectations import expectations
from .report.report import Report
from .report.summary import summarise
from .rules.judge import Judgement
from .rules.reading import Kind
from .rules.state import filled_arrays
from .run.confine import confined, patched
from .run.loader import Program, load
from .run.outdated import old_names
from .trace.events import monitored

MAX_FUNCTIONS = 200


def check_code(
    cells: Mapping[str, str],
    folder: Path,
    *,
    cost: str | None = None,
    gradient: str | None = None,
    expect: Sequence[str] = (),
) -> Report:
    """Load a file's definitions and check them."""
    program = Program()
    with _quietly(), monitored(program.files):
        load(program, cells, folder)
        return _check(program, {"cost": cost, "gradient": gradient}, expect)


def check_functions(
    *functions: Any, cost: Any = None, gradient: Any = None, expect: str | Iterable[str] = ()
) -> Report:
    """Check live functions, methods, classes or instances, and say what is wrong with them.

    Pass them in any order; or as `cost` and `gradient`, to insist on what they are. `expect` pins a
    convention, as in "mean,descent". The code runs in this process, many times, on small inputs.
    """
    given: dict[str, Any] = {}
    names: dict[Kind, str | None] = {}
    kinds: dict[Kind, Any] = {"cost": cost, "gradient": gradient}
    for kind, value in kinds.items():
        if value is not None:
            name = _add(given, value, kind)
            names[kind] = name if unwrap(value) else None
    for value in functions:
        _add(given, value, "function")
    if not given:
        raise ValueError("nothing to check; pass a cost function, a gradient function or a class")
    words, program = expectations(expect), Program(files_of(given.values()), [*given.items()])
    scratch = tempfile.TemporaryDirectory()
    with scratch, confined(scratch.name), _quietly(), monitored(program.files):
        return _check(program, names, words)


def _add(given: dict[str, Any], value: Any, kind: str) -> str:
    """Enter a live value under a name of its own. `jax.grad(f)` has the name of `f`."""
    name: str = getattr(unwrap(value) or value, "__name__", type(value).__name__)
    if not functions_in(value):
        raise ValueError(
            f"{name} is not a function or class written in Python; "
            "pass the function itself, without calling it"
        )
    while given.setdefault(name, value) != value:
        name = f"the {kind} of {name}" if name.isidentifier() else f"{name}'"
    return name


def _check(program: Program, names: Mapping[Kind, str | None], expect: Sequence[str]) -> Report:
    """`names` are those that the user gave for the cost and the gradient."""
    subjects = subjects_in(program)
    if len(subjects) > MAX_FUNCTIONS:
        why = f"It has over {MAX_FUNCTIONS} functions, the limit; check the model's part alone."
        return Report("unclear", why)
    functions = [subject for subject in subjects if subject.cut_from is None]
    for kind, name in names.items():
        named = [subject for subject in functions if name in (subject.name, subject.short_name)]
        if name and not named:
            offered = ", ".join(subject.name for subject in functions) or "none"
            why = program.unread.get(name, f"there is no such function; the file has {offered}")
            return Report("unclear", f"{name}: {why}.")
        for subject in named:
            subject.chosen_as.add(kind)
    return summarise(Judgement(survey_all(subjects, program), program, expect))


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _no_input(prompt: object = "") -> str:
    raise EOFError


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the code under test, give it no input, and restore the random generators."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        stack.enter_context(patched([(builtins, "input", _no_input)]))
        stack.enter_context(patched([*old_names(), *filled_arrays()]))
        stack.enter_context(redirect_stdout(_Sink()))
        stack.enter_context(redirect_stderr(_Sink()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        yield
