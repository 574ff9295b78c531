"""Check any gradient against values of its function, with no step size or tolerance to choose.

Reading order: `_line` measures a slope, `_noise` measures what blurs it, `_measure` holds the
claim against it, `_doubt` looks again, `_survey` chooses the lines, and `_verdict` decides.
"""

from collections.abc import Callable
from typing import Any

from ._problem import Problem, silence
from ._report import Entry, GradientReport, Verdict
from ._verdict import judge

__all__ = ["Entry", "GradientReport", "Verdict", "assert_gradient", "check_gradient"]


def check_gradient(
    f: Callable[..., Any], grad: Any, x0: Any, *, args: tuple[Any, ...] = (), seed: int = 0
) -> GradientReport:
    """Find out whether `grad` is the gradient of the scalar function `f` at `x0`.

    `x0` is a number, an array or tensor, or nested dicts, tuples and lists of them. `f` is called
    as `f(x, *args)`, where x is a fresh copy with the types of `x0`.

    `grad` is a function called likewise, the gradient's value at `x0`, or True if `f` returns
    `(value, gradient)`. The gradient is laid out as `x0` is. `seed` picks the random directions.
    """
    with silence():
        return judge(Problem(f, grad, x0, args if isinstance(args, tuple) else (args,)), seed)


def assert_gradient(
    f: Callable[..., Any], grad: Any, x0: Any, *, args: tuple[Any, ...] = (), seed: int = 0
) -> GradientReport:
    """As `check_gradient`, but raise AssertionError, with the report, on anything but a pass."""
    __tracebackhide__ = True  # pytest then points at the caller's line.
    report = check_gradient(f, grad, x0, args=args, seed=seed)
    if not report:
        raise AssertionError(report)
    return report
