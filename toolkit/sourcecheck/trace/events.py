"""Report the calls, lines and returns of a learner's code, and leave all other code at full speed.

`sys.settrace` would have Python instrument every function anew for each of thousands of calls.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from sys import monitoring
from types import CodeType
from typing import Any

TOOL = 4  # Python keeps the other numbers for debuggers, coverage and profilers.
EVENTS = monitoring.events
LOCAL = {EVENTS.LINE: "line", EVENTS.JUMP: "jump", EVENTS.PY_RETURN: "return"}
GLOBAL = {EVENTS.PY_START: "start", EVENTS.RAISE: "exception", EVENTS.PY_UNWIND: "unwind"}
# The last one is told of each event, under `sys.settrace`'s name for it, until it raises an error.
LISTENERS: list[Callable[[CodeType, str, Any], None] | None] = [None]


@contextmanager
def monitored(files: Collection[str]) -> Iterator[None]:
    """For as long as this lasts, tell the listener what the code in `files` does."""

    def tell(event: str, code: CodeType, place: int, arg: Any = None) -> object:
        if code.co_filename not in files:
            return monitoring.DISABLE if event == "start" else None
        if event == "start":
            event = "call"
            monitoring.set_local_events(TOOL, code, sum(LOCAL))
        elif event == "unwind":
            event, arg = "return", None
        elif event == "jump":  # A loop on one line starts that line again.
            if arg > place or _line_at(code, arg) != _line_at(code, place):
                return monitoring.DISABLE
            event = "line"
        if listener := LISTENERS[-1]:
            LISTENERS[-1] = None
            listener(code, event, arg)
            LISTENERS[-1] = listener
        return None

    monitoring.use_tool_id(TOOL, "logitproof")
    try:
        for number, name in (LOCAL | GLOBAL).items():
            monitoring.register_callback(TOOL, number, partial(tell, name))
        monitoring.set_events(TOOL, sum(GLOBAL))
        monitoring.restart_events()
        yield
    finally:
        monitoring.free_tool_id(TOOL)


@lru_cache(maxsize=1024)
def _line_at(code: CodeType, offset: int) -> int | None:
    return next(line for start, end, line in code.co_lines() if start <= offset < end)
