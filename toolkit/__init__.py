"""Logistic regression derived by hand and proven against automatic differentiation.

Each name is imported on first use, so `import logitproof` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data import load
    from .gradcheck import assert_gradient, check_gradient
    from .sourcecheck import check_functions
    from .testing import assert_matches_reference
    from .training import fit, gradient_descent

__all__ = [
    "assert_gradient",
    "assert_matches_reference",
    "check_functions",
    "check_gradient",
    "fit",
    "gradient_descent",
    "load",
]

_HOMES = {
    "assert_gradient": "gradcheck",
    "assert_matches_reference": "testing",
    "check_functions": "sourcecheck",
    "check_gradient": "gradcheck",
    "fit": "training",
    "gradient_descent": "training",
    "load": "data",
}
_MODULES = {"autodiff", "derivations", "estimator", "manual", "properties", *_HOMES.values()}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES])
