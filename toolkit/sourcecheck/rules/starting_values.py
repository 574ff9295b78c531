"""The check supplies whatever a loop needs before its first pass, but the program must too."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..bind import loops, syntax
from ..bind.names import as_written, suggests
from ..bind.subjects import Slot, Subject
from ..models.cases import wide
from ..run.loader import Program
from ..trace.values import UNSET
from .errors import describe_error, is_undefined, line_of
from .reading import Finding, Reading

BY_NAME = {"setattr", "__setattr__", "__getattr__", "__dict__", "vars"}  # Such code can set any.
CONSTRUCTOR = r"ini?t"  # With any number of underscores.


def starting_mistakes(step: Reading, program: Program) -> Iterator[Finding]:
    """What would stop a right step from ever being taken."""
    subject = step.subject
    if not step.is_step or program.absent or program.unread or not subject.nodes:
        return
    error = program.failed_constructors.get(type(subject.instance))
    if isinstance(error, NameError) and is_undefined(error, subject, program):
        yield _crash(subject, f"{describe_error(error, subject)}.", line_of(error, subject.files))
    for slot in subject.slots:
        if step.probe.loop and subject.cut_from == "" and slot in step.probe.bound:
            update = loops.updates(step.probe.loop.node).get(slot.name)
            if update and slot.value is UNSET and not _is_set_elsewhere(slot, update, subject):
                at = subject.function.__code__.co_filename, update.lineno
                yield _crash(subject, f"`{slot}` is updated, but never given a first value.", at)
        if step.probe.loop and slot.place == "self" and _is_never_set(slot, subject):
            yield from _if_it_fails(step, slot, None, f"`{slot}` is never given a first value.")
        if slot.name in subject.counts and type(slot.value) is float:
            note = f"`{slot}` is {slot.value}, and `range` needs an integer."
            yield from _if_it_fails(step, slot, slot.value, note)


def _crash(subject: Subject, note: str, line: tuple[str, int] | None) -> Finding:
    return Finding("crash", note=note, affects="gradient", subject=subject, line=line)


def _if_it_fails(step: Reading, slot: Slot, value: object, note: str) -> Iterator[Finding]:
    """A finding, if the step raises an error once a slot has the value that the program leaves."""
    as_left = replace(step, probe=replace(step.probe, overrides={slot: value}))
    if isinstance(error := as_left.outcome(wide(step.size)[0]), TypeError | AttributeError):
        yield _crash(step.subject, note, line_of(error, step.subject.files))


def _is_set_elsewhere(variable: Slot, update: ast.stmt, subject: Subject) -> bool:
    names = (node for node in syntax.nodes_in(*subject.files) if type(node) is ast.Name)
    stores = {node for node in names if node.id == variable.name and type(node.ctx) is ast.Store}
    return bool(stores.difference(syntax.walk(update)))


def _is_never_set(attribute: Slot, subject: Subject) -> bool:
    """Whether it is only updated, set to None, or set in a constructor whose name is misspelt."""
    inherits = hasattr(subject.instance, "__orig_bases__")  # From a class that may be absent.
    if inherits or not (attribute.value is UNSET or attribute.value is None):
        return False
    name, nodes = as_written(attribute.name), syntax.nodes_in(*subject.files)
    used = set(map(syntax.name_of, nodes))
    idle: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.AugAssign(target) | ast.Assign([target], ast.Constant(None)):
                idle.add(target)
            case ast.Assign([target], value) if ast.unparse(target) in ast.unparse(value):
                idle.add(target)
            case ast.FunctionDef(method) if suggests(CONSTRUCTOR, method):
                idle.update(() if method in {"__init__", *used} else syntax.walk(node))
            case ast.AnnAssign(ast.Name(field)) if field == name:  # A dataclass's.
                return False
    stores = (x for x in nodes if type(x) is ast.Attribute and type(x.ctx) is ast.Store)
    return used.isdisjoint(BY_NAME) and idle.issuperset(x for x in stores if x.attr == name)
