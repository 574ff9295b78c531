"""Find a rate, a number of iterations or a λ that a trainer is given and never uses."""

import ast
from collections.abc import Iterator

from ..bind import syntax
from ..bind.names import Role, as_written, roles_of
from ..bind.subjects import Subject, unwrap
from .reading import Finding

MISTAKES = {Role.RATE: "rate-ignored", Role.STEPS: "steps-ignored", Role.L2: "penalty-ignored"}


def ignored_setting(trainer: Subject) -> Finding | None:
    """A `while` loop needs no count, as it may rightly run until it converges."""
    if not trainer.nodes or any(type(x) is ast.keyword and x.arg is None for x in trainer.nodes):
        return None  # Its settings may be passed on with `**`.
    for role, mistake in MISTAKES.items():
        names = [*_unread_argument(trainer, role)] if role is not Role.L2 else []
        names += _unread_options(trainer, role) if trainer.loops else ()
        if names and not (role is Role.STEPS and ast.While in map(type, trainer.nodes)):
            note = f"Nothing reads `{names[0]}`."
            return Finding(mistake, note=note, affects="gradient", subject=trainer)
    return None


def _unread_argument(trainer: Subject, role: Role) -> Iterator[str]:
    """Its only input with such a name, if that is an argument which is at most reported."""
    named = [slot for slot in trainer.slots if roles_of(slot.name) == {role}]
    reported = {value for node in trainer.nodes if type(node) is ast.Dict for value in node.values}
    read = {node.id for node in trainer.nodes if type(node) is ast.Name and node not in reported}
    for slot in named if len(named) == 1 else ():
        if slot.place == "argument" and slot.value is not None and slot.name not in read:
            yield slot.name


def _unread_options(trainer: Subject, role: Role) -> Iterator[str]:
    """Its constructor's arguments that are dropped, or kept as numbers that nothing reads."""
    constructor = unwrap(type(trainer.instance).__init__, trainer.files)
    others = trainer.counts | {slot.name for slot in trainer.slots if slot.place != "self"}
    kept = {as_written(name): x for name, x in getattr(trainer.instance, "__dict__", {}).items()}
    if not (constructor and kept) or any(role in roles_of(name) for name in others):
        return
    code = constructor.__code__
    given = [name for name in code.co_varnames[: code.co_argcount] if roles_of(name) == {role}]
    for node in syntax.nodes_in(code.co_filename):
        if type(node) is ast.FunctionDef and node.lineno == code.co_firstlineno:
            yield from (name for name in given if syntax.loaded(node).isdisjoint([name, "locals"]))
    uses = (node for node in syntax.nodes_in(*trainer.files) if type(node) is ast.Attribute)
    read = {node.attr for node in uses if type(node.ctx) is ast.Load}
    if given and not any(role in roles_of(name) for name in read & kept.keys()):
        numbers = (name for name, value in kept.items() if type(value) in (int, float) and value)
        yield from (name for name in numbers if roles_of(name) == {role})
