"""What the chapters show, computed by the library: one module for each chapter.

In each module, `quoted()` gives the numbers and tables that the chapter names. Each figure and
slider that the chapter shows is made by the function of its name.
"""

import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from .. import CHAPTERS
from ._canvas import Draw


def of(page: Path) -> ModuleType | None:
    """The module for a chapter, if it has one: 03-chain-rule.md has chain_rule.py."""
    name = f"{__name__}.{page.stem[3:].replace('-', '_')}"
    return import_module(name) if page in CHAPTERS and find_spec(name) else None


def figures() -> dict[str, Draw]:
    """The function that draws each figure, by its file name: two-losses.svg has `two_losses`."""
    return {
        f"{name}.svg": getattr(of(page), name.replace("-", "_"))
        for page in CHAPTERS
        for name in re.findall(r"\(figures/([\w-]+)\.svg\)", page.read_text(encoding="utf-8"))
    }
