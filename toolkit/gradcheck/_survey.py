"""Which lines to measure: every axis when there are few, random directions when there are many.

A direction tests all of its entries at once. Its weights are random, so errors do not cancel, and
when it fails, halving it leads to an entry that is then tested alone.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ._layout import TINY, Array, Indices, Mask
from ._line import Line, norm
from ._measure import Measurement, calibrate, measure, scrutinise
from ._noise import jumps
from ._problem import Problem

FEW = 64  # Up to this many entries, each is tested alone.
MANY = 10_000  # From this many, calls of f are presumed dear, and rationed:
CALLS_TO_PASS = 200
CALLS_TO_FAIL = 1000
LISTED = 5  # A search by directions ends once it has found more wrong entries than this.
SHARP = 1e-4  # An entry known to this share of its size needs no further direction.


class Survey:
    """The measurements that a verdict rests on."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self.entries: dict[int, Measurement] = {}
        self.directions: list[Measurement] = []
        self.tolerances = np.full(problem.x.size, np.inf)  # The tightest so far, for each entry.
        self.is_complete = True  # False if the search ended before it ran out of wrong entries.
        self._rng = np.random.default_rng(seed)
        self._is_open = np.isfinite(problem.claimed)  # Entries that directions still cover.
        self._noise = problem.f_precision * abs(problem.f0) / 2 + TINY

        # The first direction moves each entry in proportion to itself, and finds the noise in f.
        sizes = np.abs(problem.x) * self._is_open
        first = calibrate(self._along(sizes if sizes.any() else np.ones_like(sizes)))
        if first.is_flat and 0 < np.count_nonzero(sizes) < sizes.size:
            first = calibrate(self._along(np.ones_like(sizes)))
        self._first, self._noise = first, first.noise
        if problem.x.size <= FEW:
            for index in range(problem.x.size):
                self._test_entry(index)
        else:
            self._search(first)

    @property
    def wrong(self) -> list[int]:
        """The entries known to be wrong, in order."""
        found = {index for index, entry in self.entries.items() if entry.is_wrong}
        return sorted(found.union(np.flatnonzero(~np.isfinite(self.problem.claimed)).tolist()))

    def holds_outside(self, spans: list[slice]) -> bool:
        """Whether the claim is right everywhere but in `spans`, which hold the wrong entries."""
        weights = np.ones_like(self.problem.x)
        for span in spans:
            weights[span] = 0
        return bool(weights.any()) and (self.is_complete or self._along(weights).excess <= 1)

    def _search(self, first: Measurement) -> None:
        for index in np.flatnonzero(~self._is_open)[: LISTED + 1].tolist():
            self._test_entry(index)
        self.is_complete = len(self.wrong) <= LISTED
        self._pursue(first)
        spent, dearest = self.problem.evaluations, 30
        chosen = self._is_open.copy()
        while self._goes_on(chosen) and spent + dearest + 10 <= CALLS_TO_PASS:
            before = self.problem.evaluations
            found = self._along(chosen & self._is_open)
            cost = self.problem.evaluations - before
            spent, dearest = spent + cost, max(dearest, cost)
            self._pursue(found)
            chosen = self._least_known(chosen)

        # A coarse f, as in float32, needs long steps, and a step can be longer if it moves fewer
        # entries. So go through them again in groups, if that can be afforded.
        is_dear = self.problem.x.size >= MANY
        if (is_dear and not self.wrong) or max(
            m.clarity() for m in self.directions or [first]
        ) > 1e6:
            return
        groups = np.arange(self.problem.x.size) * (8 if is_dear else FEW) // self.problem.x.size
        for group in range(groups[-1] + 1):
            if is_dear and self.problem.evaluations > CALLS_TO_FAIL - 200:
                break
            if self._goes_on(groups == group):
                self._pursue(self._along((groups == group) & self._is_open))

    def _goes_on(self, chosen: Mask) -> bool:
        return self.is_complete and bool(np.any(chosen & self._is_open))

    def _least_known(self, chosen: Mask) -> Mask:
        """Which of `chosen` to try again. A faint entry shows once no strong one limits the step."""
        claimed = self.problem.claimed
        vagueness = np.where(chosen, self.tolerances / np.abs(claimed), 0)
        vague: Mask = vagueness > SHARP
        if vague.any() and norm(claimed[vague]) >= norm(claimed[chosen]) / 10:
            # Much the same entries would give much the same step, so keep the worst third.
            vague[np.argsort(vagueness)[: vague.size - vague.sum() // 3]] = False
        return vague

    def _pursue(self, found: Measurement, *, is_retry: bool = False) -> None:
        """Take wrong entries out of a direction, one by one, until what is left of it holds."""
        while found.excess > 1 and self.is_complete:
            if not self._test_entry(_suspect(found)).is_wrong:
                break
            self.is_complete = len(self.wrong) <= LISTED
            line = found.line
            kept = self._is_open[line.indices]
            if not (kept.any() and self.is_complete):
                return
            found = measure(
                Line(self.problem, line.indices[kept], line.direction[kept]), found.noise
            )
        found = scrutinise(found)
        if found.is_wrong and not is_retry:
            # No entry is to blame. Kinks whose gaps cancel can do that, but hardly twice.
            weights = np.zeros_like(self.problem.x)
            weights[found.line.indices] = np.abs(found.line.direction)
            self._pursue(self._along(weights), is_retry=True)
            return
        self.directions.append(found)
        self._record(found)

    def _test_entry(self, index: int) -> Measurement:
        found = measure(Line(self.problem, np.array([index]), np.ones(1)), self._noise)
        found = self._allow_for_solver(scrutinise(found))
        self.entries[index], self._is_open[index] = found, False
        self._record(found)
        return found

    def _allow_for_solver(self, found: Measurement) -> Measurement:
        """Excuse a slight error if an iterative solver inside f accounts for it."""
        error = abs(found.line.claimed - found.slope)
        is_slight = error < 1e-3 * np.abs(self.problem.claimed).max()
        if not (found.is_wrong and is_slight and self._residue):
            return found
        again = measure(found.line, max(self._residue, found.noise))
        # At a minimum, a solver's error enters the value squared and the gradient as it is.
        share = min(30 * np.sqrt(self._residue / np.abs(self.problem.f0)), 1e-4)
        again = replace(again, tolerance=again.tolerance + share * again.line.steepness)
        return found if again.is_wrong else again

    @cached_property
    def _residue(self) -> float:
        """What a solver leaves is smooth until its number of iterations changes, so look far."""
        line = self._first.line
        return jumps(line, line.unit / 2, 5 * self._noise, points=65)

    def _along(self, weights: Array | Mask) -> Measurement:
        """Measure along a random direction, each entry of which is about its weight in size."""
        indices: Indices = np.flatnonzero(weights)
        draw = self._rng.uniform(-0.5, 0.5, indices.size)
        direction = (draw + np.copysign(0.5, draw)) * weights[indices] / weights.max()
        return measure(Line(self.problem, indices, direction), self._noise)

    def _record(self, found: Measurement) -> None:
        at = found.line.indices
        tolerance = found.tolerance * (1 if found.is_wrong else max(1, found.excess))
        self.tolerances[at] = np.fmin(self.tolerances[at], tolerance / np.abs(found.line.direction))


def _suspect(found: Measurement) -> int:
    """The entry reached by halving a direction, always keeping the half with the larger error."""
    problem, indices, direction = found.line.problem, found.line.indices, found.line.direction
    error = found.line.claimed - found.slope
    while indices.size > 1:
        middle = indices.size // 2
        left = Line(problem, indices[:middle], direction[:middle])
        left_error = left.claimed - left.slope(found.step)
        right = Line(problem, indices[middle:], direction[middle:])
        right_error = error - left_error
        if not min(abs(left_error), abs(right_error)) < abs(error) / 4:  # Too close to infer.
            right_error = right.claimed - right.slope(found.step)
        half, error = (
            (left, left_error) if abs(left_error) > abs(right_error) else (right, right_error)
        )
        indices, direction = half.indices, half.direction
    return int(indices[0])
