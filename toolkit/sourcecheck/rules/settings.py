"""Find a learning rate, or a number of iterations, that a trainer is given and never uses."""

import ast
from numbers import Real

from ..bind import syntax
from ..bind.names import Role, roles_of
from ..bind.subjects import Subject
from .reading import Finding


def ignored_setting(trainer: Subject) -> Finding | None:
    """A `while` loop needs no count, as it may rightly run until it converges."""
    unpacks = any(type(node) is ast.keyword and node.arg is None for node in trainer.nodes)
    if unpacks or not trainer.nodes:
        return None
    if _is_ignored(trainer, Role.RATE):
        return Finding("rate-ignored", affects="gradient", subject=trainer)
    if ast.While not in map(type, trainer.nodes) and _is_ignored(trainer, Role.STEPS):
        return Finding("steps-ignored", affects="gradient", subject=trainer)
    return None


def _is_ignored(trainer: Subject, role: Role) -> bool:
    """Its only such input is an unread attribute, or an argument that is at most reported."""
    slots = [slot for slot in trainer.slots if role in roles_of(slot.name)]
    if not slots and not any(role in roles_of(name) for name in trainer.counts):
        return bool(trainer.loops) and any(roles_of(x) == {role} for x in _unread_numbers(trainer))
    named = [slot for slot in slots if roles_of(slot.name) == {role}]
    if len(named) != 1 or named[0].place != "argument" or named[0].value is None:
        return False
    reported = {value for node in trainer.nodes if type(node) is ast.Dict for value in node.values}
    read = {node.id for node in trainer.nodes if type(node) is ast.Name and node not in reported}
    return named[0].name not in read


def _unread_numbers(trainer: Subject) -> set[str]:
    """The attributes that its instance starts with, and that no code reads."""
    uses = (node for node in syntax.nodes_in(*trainer.files) if type(node) is ast.Attribute)
    read = {node.attr for node in uses if type(node.ctx) is ast.Load}
    own = getattr(trainer.instance, "__dict__", {})
    return {name for name, value in own.items() if isinstance(value, Real) and value} - read
