"""What the chapters show, computed by the library: one module for each chapter.

In each module, `quoted()` gives the numbers and tables that it names, `FIGURES` lists the
functions that draw figures/NAME.svg, and `SLIDERS` holds what only the site can show.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .. import CHAPTERS
from ._canvas import Draw
from ._slider import Slider


def of(page: Path) -> ModuleType:
    """The module for a chapter: 03-chain-rule.md has chain_rule.py."""
    return import_module(f".{page.stem[3:].replace('-', '_')}", __name__)


def figures() -> dict[str, Draw]:
    """Every figure, by its file name."""
    functions = (draw for page in CHAPTERS for draw in getattr(of(page), "FIGURES", []))
    return {f"{draw.__name__.replace('_', '-')}.svg": draw for draw in functions}


def sliders() -> dict[str, Callable[[], Slider]]:
    """Every slider, by the name in its `<!-- slider NAME -->`."""
    functions = (make for page in CHAPTERS for make in getattr(of(page), "SLIDERS", []))
    return {make.__name__: make for make in functions}
