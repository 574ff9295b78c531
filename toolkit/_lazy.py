"""Package exports that are imported on first use."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def exports(package: str, modules: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A `__getattr__` that serves each of `modules`, and the names listed for it."""

    def find(name: str) -> Any:
        for module, names in modules.items():
            if name == module or name in names:
                home = import_module(f"{package}.{module}")
                return home if name == module else getattr(home, name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
