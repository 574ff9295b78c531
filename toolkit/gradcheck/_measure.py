"""Compare the claimed slope along a line with the measured one."""

import math
from dataclasses import dataclass

import numpy as np

from ._layout import EPS
from ._line import RATIO, Line, Rung, climb, norm
from ._noise import jump, scatter

RELATIVE = 1e-9


@dataclass(frozen=True)
class Measurement:
    """The slope along a line: the claim holds if it is within `tolerance` of `measured`."""

    line: Line
    rung: Rung | None
    noise: float
    reach: float
    measured: float
    tolerance: float
    is_kinked: bool

    @property
    def discrepancy(self) -> float:
        return self.line.claimed - self.measured

    @property
    def is_wrong(self) -> bool:
        return abs(self.discrepancy) > self.tolerance and not self.is_kinked

    @property
    def clarity(self) -> float:
        if not self.rung:
            return 0.0
        return (abs(self.measured) + abs(self.rung.bend) / self.rung.step * RATIO) / self.tolerance


def measure(line: Line, noise: float) -> Measurement:
    rung, reach = climb(line, noise)
    if not rung:
        return Measurement(line, None, noise, reach, math.nan, math.inf, False)
    is_kinked = abs(rung.gap) > 100 * (rung.blur + rung.drift)
    is_kinked = is_kinked and abs(line.rung(rung.step * RATIO, noise).gap / rung.gap - 1) < 0.1
    tolerance = 2 * rung.error - rung.blur + _rounding_of_claim(line, rung)
    return Measurement(line, rung, noise, reach, rung.slope, tolerance, is_kinked)


def scrutinise(measurement: Measurement) -> Measurement:
    """Measure again until the noise that was assumed covers the noise that is there."""
    for _ in range(6):
        line, rung, noise = measurement.line, measurement.rung, measurement.noise
        if not rung:
            break
        found = scatter(line, rung.step)
        if found <= 2 * max(noise, line.jitter):
            height = jump(line, rung, measurement.reach * RATIO, max(noise, line.jitter))
            is_flat = line(rung.step) == line(-rung.step) == 0
            size = abs(line.problem.f0) + line.jitter / EPS
            if not height or not (is_flat or height < 1e-3 * size):
                break
            found = height / 2
        measurement = measure(line, found)
    return measurement


def _rounding_of_claim(line: Line, rung: Rung) -> float:
    problem, at = line.problem, line.indices
    eps = float(np.max(problem.claimed_precision[at]))
    terms = norm(np.nan_to_num(problem.claimed[at] * line.direction))
    bend = max(abs(rung.bend) - rung.blur * rung.step, 0)
    position = float(np.median(np.abs(problem.x[at] / line.direction)))
    hidden = (
        math.sqrt(abs(problem.f0)) * math.sqrt(bend) + bend * (position / rung.step)
    ) / rung.step
    return (
        RELATIVE * terms + 8 * eps * (terms + hidden) + 1e-307 * float(np.abs(line.direction).sum())
    )
