"""Take a file's code, or live functions, through the steps of a check, in this process."""

import builtins
import os
import random
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import default_rng

from .bind.calls import survey_all
from .bind.discovery import files_of, functions_in, subjects_in
from .bind.subjects import unwrap
from .models.expectations import expectations
from .report.report import NO_SUCH, Report
from .report.summary import summarise
from .rules.examine import filled_arrays
from .rules.judge import Judgement
from .run.confine import confined, patched
from .run.loader import Loader, Program
from .run.outdated import old_names
from .trace.events import monitored

MAX_FUNCTIONS = 200


def check_code(
    cells: Mapping[str, str], folder: Path, *, expect: Sequence[str] = (), **names: str | None
) -> Report:
    """Load a file's definitions and check them. `names` may give the `cost` and the `gradient`."""
    program = Program()
    with _quietly(), monitored(program.files):
        Loader(program, folder).load(cells)
        return _check(program, names, expect)


def check_functions(
    *functions: Any, cost: Any = None, gradient: Any = None, expect: str | Iterable[str] = ()
) -> Report:
    """Check live functions, methods, classes or instances, and say what is wrong with them.

    Pass them in any order; or as `cost` and `gradient`, to insist on what they are. `expect` pins a
    convention, as in "mean,descent". The code runs in this process, many times, on small inputs.
    """
    given: dict[str, Any] = {}
    kinds = {"cost": cost, "gradient": gradient}
    names = {kind: _add(given, value, kind) for kind, value in kinds.items() if value is not None}
    for value in functions:
        _add(given, value, "function")
    if not given:
        raise ValueError("nothing to check; pass a cost function, a gradient function or a class")
    words, program = expectations(expect), Program(files_of(given.values()), [*given.items()])
    scratch = tempfile.TemporaryDirectory()
    with scratch, confined(scratch.name), _quietly(), monitored(program.files):
        return _check(program, names, words)


def _add(given: dict[str, Any], value: Any, kind: str) -> str | None:
    """Enter a live value under a name of its own. `jax.grad(f)` has the name of `f`."""
    name: str = getattr(unwrap(value) or value, "__name__", type(value).__name__)
    if not functions_in(value):
        raise ValueError(
            f"{name} is not a function or class written in Python; "
            "pass the function itself, without calling it"
        )
    while given.setdefault(name, value) != value:
        name = f"the {kind} of {name}" if name.isidentifier() else f"{name}'"
    return name if unwrap(value) else None  # Of a class, any method may be the one.


def _check(program: Program, names: Mapping[str, str | None], expect: Sequence[str]) -> Report:
    """`names` are those that the user gave for the cost and the gradient."""
    subjects = subjects_in(program)
    if len(subjects) > MAX_FUNCTIONS:
        why = f"It has over {MAX_FUNCTIONS} functions, the limit; check the model's part alone."
        return Report("unclear", why)
    functions = [subject for subject in subjects if subject.cut_from is None]
    for kind, name in names.items():
        named = [subject for subject in functions if name in (subject.name, subject.short_name)]
        if name and not named and name not in program.unread:
            offered = ", ".join(subject.name for subject in functions) or "none"
            return Report("unclear", f"{NO_SUCH} {name}; the file has {offered}.")
        for subject in named:
            subject.chosen_as.add(kind)
    return summarise(Judgement(survey_all(subjects, program), program, expect))


def _no_input(prompt: object = "") -> str:
    raise EOFError


def _seeded_generator(seed: Any = None) -> np.random.Generator:
    """`default_rng`, drawing a missing seed from the generator that each call seeds."""
    return default_rng(np.random.randint(2**31) if seed is None else seed)  # noqa: NPY002


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the code under test, give it no input, and seed its generators for a while."""
    with (
        ExitStack() as restoring,
        open(os.devnull, "w", errors="ignore") as sink,  # noqa: PTH123
        redirect_stdout(sink),
        redirect_stderr(sink),
        patched([(builtins, "input", _no_input), (np.random, "default_rng", _seeded_generator)]),
        patched([*old_names(), *filled_arrays()]),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        restoring.callback(random.setstate, random.getstate())
        restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        yield
