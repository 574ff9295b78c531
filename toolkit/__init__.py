"""Logistic regression derived by hand and proven against automatic differentiation.

Each name is imported on first use, so `import logitproof` loads nothing heavy.
"""

from typing import TYPE_CHECKING

from . import _lazy

if TYPE_CHECKING:
    from .data import load
    from .gradcheck import assert_gradient, check_gradient, check_jacobian, check_loss, check_vjp
    from .sourcecheck import check_functions
    from .testing import assert_matches_reference
    from .training import fit, gradient_descent

__all__ = [
    "assert_gradient",
    "assert_matches_reference",
    "check_functions",
    "check_gradient",
    "check_jacobian",
    "check_loss",
    "check_vjp",
    "fit",
    "gradient_descent",
    "load",
]

__getattr__ = _lazy.exports(
    __name__,
    {
        "data": ["load"],
        "gradcheck": [
            "assert_gradient",
            "check_gradient",
            "check_jacobian",
            "check_loss",
            "check_vjp",
        ],
        "sourcecheck": ["check_functions"],
        "testing": ["assert_matches_reference"],
        "training": ["fit", "gradient_descent"],
    },
)


def __dir__() -> list[str]:
    return __all__
