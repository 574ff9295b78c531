"""Watch a learner's code run: stop what does not end, and pause at each pass of a loop."""

import ast
import sys
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FrameType
from typing import Any, Self

from ..bind.syntax import LoopNode, walk
from .events import LISTENERS

MAX_LINES = 6000  # A gradient in plain loops takes a few hundred on the cases that are used.
Watcher = Callable[[FrameType, str, Any], object]


class Exhausted(BaseException):
    """The call ran too many lines: it trains, or never ends."""


class _PassesDone(BaseException):
    pass


class _Round(int):
    """A loop counter that is a multiple of everything, so that `if i % 100 == 0:` is entered."""

    def __mod__(self, other: int) -> int:
        return 0

    def __add__(self, other: int) -> int:
        return _Round(int(self) + other) if isinstance(other, int) else NotImplemented


@dataclass(frozen=True)
class Loop:
    """A loop in a function."""

    code: CodeType
    node: LoopNode

    @cached_property
    def body(self) -> range:
        return range(self.node.body[0].lineno, (self.node.end_lineno or 0) + 1)

    def meets(self, other: Loop) -> bool:
        """Whether they are the same loop, or one is inside the other."""
        return self.node.lineno < other.body.stop and other.node.lineno < self.body.stop


@dataclass
class Tracer:
    """Counts the lines and calls of the learner's code, up to a limit, and shows them to `watch`.

    Given a loop, it calls `visit(variables, at_pass)` at each line on the way there, as each pass
    starts and as the last one ends, and then abandons the call. `visit` may change the variables.
    With `at_end`, the call goes on, and that is given the variables each time the loop is left.
    """

    watch: Watcher | None = None
    loop: Loop | None = None
    visit: Callable[[dict[str, Any], bool], None] = lambda variables, begun: None
    shared: Collection[str] = ()  # The globals to count among the loop's variables.
    passes: int = 1
    every_line: bool = False  # Whether to visit at each line of a pass too.
    at_end: Callable[[dict[str, Any]], None] | None = None
    lines: int = 0
    calls: Counter[CodeType] = field(default_factory=Counter)
    _start: int | None = None
    _failed: int = -1

    def __enter__(self) -> Self:
        LISTENERS.append(self._on_event)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        LISTENERS.pop()
        return kind is _PassesDone

    def _on_event(self, code: CodeType, event: str, arg: Any) -> None:
        self.lines += 1
        if self.lines > MAX_LINES:
            raise Exhausted
        if self.watch:
            self.watch(sys._getframe(2), event, arg)
        if event == "call":
            self.calls[code] += 1
        elif event == "exception":
            self._failed = -1 if isinstance(arg, StopIteration) else self.lines
        elif self.loop and code is self.loop.code:
            self._on_loop_event(sys._getframe(2), event)

    def _on_loop_event(self, frame: FrameType, event: str) -> None:
        assert self.loop is not None
        body = self.loop.body
        line = frame.f_lineno or body.start  # Some jumps belong to no line.
        has_left = event == "return" or not self.loop.node.lineno <= line < body.stop
        if self._start is None:
            if event == "line":
                self._start = frame.f_lasti if frame.f_lineno in body else None
                self._visit(frame)
        elif has_left and self._failed == self.lines - 1:
            self.loop = None  # An error has cut the pass short, though a handler may run yet.
        elif has_left and self.at_end:
            if event == "line" or not self._is_returning(line):
                self._change(frame, self.at_end)
            self._start = None
        elif event == "return":
            self._visit(frame)
        elif has_left:
            self._visit(frame)
            raise _PassesDone
        elif frame.f_lasti == self._start or body.start == self.loop.node.lineno:
            self._visit(frame)
            self.passes -= 1
            if not self.passes:
                raise _PassesDone
        elif self.every_line:
            self._visit(frame, between=False)

    def _is_returning(self, line: int) -> bool:
        """Whether a `return` inside the loop has already taken the variables' values."""
        nodes = walk(self.loop.node) if self.loop else []
        return any(type(x) is ast.Return and x.lineno <= line <= (x.end_lineno or 0) for x in nodes)

    def _visit(self, frame: FrameType, *, between: bool = True) -> None:
        begun = between and self._start is not None
        self._change(frame, lambda variables: self.visit(variables, begun))

    def _change(self, frame: FrameType, edit: Callable[[dict[str, Any]], None]) -> None:
        assert self.loop is not None
        local, shared = frame.f_locals, frame.f_globals
        variables = {name: shared[name] for name in self.shared if name in shared} | dict(local)
        counter = getattr(getattr(self.loop.node, "target", None), "id", "")
        if type(variables.get(counter)) is int:
            variables[counter] = _Round(variables[counter])
        edit(variables)
        for name, value in variables.items():
            (local if name in local else shared)[name] = value
