"""From measurements to a verdict, with its reason."""

import math

import numpy as np

from ._layout import TINY
from ._measure import Measurement
from ._patterns import describe
from ._problem import Problem
from ._report import Entry, GradientReport, Verdict
from ._survey import Survey

# A direction sums thousands of small kinks and roundings, so its error bar is less sure than an
# entry's. When no single entry can be blamed, it must be out by this many tolerances.
BEYOND_DOUBT = 3
CLEAR = 50  # A pass needs some slope that is known to one part in this many.


def judge(problem: Problem, seed: int) -> GradientReport:
    if spread := problem.randomness(repeats=2):
        return _random(problem, spread)
    survey = Survey(problem, seed)
    found = [*survey.entries.values(), *survey.directions]

    if survey.first.is_all_noise and not _obstacle(survey.first):
        return _inconclusive(survey.first, _too_noisy(survey))
    astray = [m for m in survey.directions if m.is_wrong and m.excess > BEYOND_DOUBT]
    if survey.wrong or astray:
        spread = problem.randomness(repeats=8)  # Three equal draws may have been luck.
        return _random(problem, spread) if spread else _failure(survey, astray)
    for measurement in found:
        if obstacle := _obstacle(measurement):
            return _inconclusive(measurement, obstacle)
    is_constant = all(m.is_flat for m in found) and np.abs(problem.claimed).max() < TINY
    if not is_constant and not any(m.clarity() > CLEAR for m in found):
        return _inconclusive(survey.first, _too_noisy(survey))
    return _success(survey, found)


def _success(survey: Survey, found: list[Measurement]) -> GradientReport:
    problem, size = survey.problem, survey.problem.x.size
    # The measured slope may itself be out by a tolerance, so only twice that is sure to show.
    resolution = 2 * float(survey.tolerances.max())
    sizes = np.abs(problem.claimed)
    if size == 1:
        reason = (
            f"The derivative, {problem.claimed[0]:.8g}, agrees with f. An error above "
            f"{resolution:.1e} would have shown."
        )
    else:
        reason = (
            f"All {size:,} entries agree with f. An error above {resolution:.1e} in any one would "
            f"have shown; the largest entry is {sizes.max():.1e}."
        )
    faint = np.count_nonzero((sizes > 0) & (sizes < 2 * survey.tolerances))
    if faint and size > 1:
        reason += f" Entries too small for values of f to tell from 0: {faint:,}."
    vaguest = max(found, key=lambda m: m.tolerance)
    return GradientReport(Verdict.PASS, reason, problem.evaluations, resolution, _exhibit=vaguest)


def _failure(survey: Survey, astray: list[Measurement]) -> GradientReport:
    problem, wrong, size = survey.problem, sorted(survey.wrong), survey.problem.x.size
    worst = sorted(
        (m for m in survey.entries.values() if m.is_wrong),
        key=lambda m: -np.nan_to_num(m.miss, nan=math.inf),
    )
    if not wrong:
        reason = (
            f"Along a random direction the claimed slope is {astray[0].line.claimed:.8g} and the "
            f"measured one {astray[0].slope:.8g} ± {astray[0].tolerance:.1g}. The error is "
            "spread too thinly to blame on any one entry."
        )
    elif not survey.is_complete or astray:
        reason = f"At least {len(wrong):,} of {size:,} entries are wrong; the search ended there."
    elif size == 1:
        reason = "The derivative is wrong."
    else:
        reason = f"{len(wrong):,} of {size:,} entries {'is' if len(wrong) == 1 else 'are'} wrong."
    pattern = describe(survey)
    return GradientReport(
        Verdict.FAIL,
        reason,
        problem.evaluations,
        2 * float(survey.tolerances.max()),
        tuple(wrong),
        tuple(
            Entry(int(m.line.indices[0]), m.line.name, m.line.claimed, m.slope, m.tolerance)
            for m in worst
        ),
        pattern,
        [*worst, *astray][0],
    )


def _obstacle(found: Measurement) -> str:
    """Why f has no slope along this line, or "" if it has one."""
    line = found.line
    if not found.step:
        how = f"raises {line.problem.last_error!r}" if line.problem.last_error else "is NaN or inf"
        return (
            f"x0 is on the edge of the domain: after the least step along {line.name}, f {how}. "
            "Check at a point inside."
        )
    if found.kink:
        left, right = (line(t) / t for t in (-found.step, found.step))
        return (
            f"f has a kink or a jump at x0: along {line.name} its slope is {left:.4g} on the left "
            f"and {right:.4g} on the right. Check at a point nearby."
        )
    return ""


def _too_noisy(survey: Survey) -> str:
    return (
        f"Noise hides the slope: values of f, about {survey.problem.f0:.3g}, are good to only "
        f"{survey.first.noise:.1g}, and f changes by little more than that near x0. Compute f in "
        "float64, without rounding or large constants, or check where it is steeper."
    )


def _inconclusive(found: Measurement, reason: str) -> GradientReport:
    calls = found.line.problem.evaluations
    return GradientReport(Verdict.INCONCLUSIVE, reason, calls, _exhibit=found)


def _random(problem: Problem, spread: float) -> GradientReport:
    reason = (
        f"f is random, or keeps state: calls at the same x0 differ by {spread:.2g}. Fix its seed "
        "and its batch inside f, and turn off dropout."
    )
    return GradientReport(Verdict.INCONCLUSIVE, reason, problem.evaluations)
