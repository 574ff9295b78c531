"""Check any gradient against values of its function, with no step size or tolerance to choose."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._line import Line
from ._measure import measure, scrutinise
from ._problem import Problem

__all__ = ["GradientReport", "assert_gradient", "check_gradient"]


@dataclass(frozen=True)
class GradientReport:
    verdict: str
    wrong_indices: tuple[int, ...]
    evaluations: int


def check_gradient(
    f: Callable[..., Any], grad: Any, x0: Any, *, args: tuple[Any, ...] = (), seed: int = 0
) -> GradientReport:
    """Whether `grad` is the gradient of `f` at `x0`."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        problem = Problem(f, grad, x0, args)
        rng, x = np.random.default_rng(seed), problem.x
        noise = problem.f_precision * abs(problem.f0) / 2 + 1e-307
        direction = (
            np.where(x != 0, x, 1) * rng.uniform(0.5, 1, x.size) * rng.choice([-1, 1], x.size)
        )
        noise = scrutinise(measure(Line(problem, np.arange(x.size), direction), noise)).noise
        found = [measure(Line(problem, np.array([i]), np.ones(1)), noise) for i in range(x.size)]
        found = [scrutinise(m) if m.is_wrong else m for m in found]
    wrong = tuple(
        i for i, m in enumerate(found) if m.is_wrong or not np.isfinite(problem.claimed[i])
    )
    unsure = any(m.is_kinked or not m.rung for m in found)
    verdict = "fail" if wrong else "inconclusive" if unsure else "pass"
    return GradientReport(verdict, wrong, problem.evaluations)


def assert_gradient(
    f: Callable[..., Any], grad: Any, x0: Any, *, args: tuple[Any, ...] = (), seed: int = 0
) -> GradientReport:
    """As `check_gradient`, but raise AssertionError on anything but a pass."""
    report = check_gradient(f, grad, x0, args=args, seed=seed)
    if report.verdict != "pass":
        raise AssertionError(str(report))
    return report
