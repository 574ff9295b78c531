"""Which lines to measure: every axis when there are few, random directions when there are many.

A direction tests all of its entries at once. Its weights are random, so errors do not cancel, and
when it fails, halving it leads to an entry that is then tested alone.
"""

import numpy as np

from ._layout import TINY, Array, Indices
from ._line import Line
from ._measure import Measurement, measure, scrutinise
from ._problem import Problem

FEW = 64  # Up to this many entries, each is tested alone.
LISTED = 5  # Among more, the search ends once it has found more wrong entries than this.
CALLS = 200  # Of f, for the directions of a gradient that passes.
SHARP = 1e-5  # An entry known to this share of its size needs no further direction.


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
        first = scrutinise(self._along(sizes if sizes.any() else np.ones_like(sizes)))
        self._noise = first.noise
        if problem.x.size <= FEW:
            for index in range(problem.x.size):
                self._test_entry(index)
        else:
            self._search(first, sizes)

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

    def _search(self, first: Measurement, sizes: Array) -> None:
        for index in np.flatnonzero(~self._is_open)[: LISTED + 1].tolist():
            self._test_entry(index)
        self._pursue(first)
        # Then all entries equally, and then ever fewer of those that are least well known: a
        # faint entry shows once the strong ones no longer limit the step.
        chosen, spent, dearest = self._is_open.copy(), self.problem.evaluations, 30
        choices = [np.ones_like(sizes), sizes]
        while self.is_complete and (chosen & self._is_open).any() and spent + dearest <= CALLS - 8:
            before = self.problem.evaluations
            weights = choices[0] * (chosen & self._is_open)
            found = self._along(weights)
            cost = self.problem.evaluations - before
            spent, dearest = spent + cost, max(dearest, cost)
            self._pursue(found)
            vagueness = self.tolerances / np.abs(self.problem.claimed)
            chosen &= vagueness > SHARP
            if chosen.sum() > (most := max(found.line.indices.size // 3, 1)):
                chosen[np.argsort(np.where(chosen, vagueness, 0))[:-most]] = False

    def _pursue(self, found: Measurement) -> None:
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
        if found.excess > 1 or found.kink:
            found = scrutinise(found)
        self.directions.append(found)
        self._record(found)

    def _test_entry(self, index: int) -> Measurement:
        found = measure(Line(self.problem, np.array([index]), np.ones(1)), self._noise)
        if found.is_wrong or found.kink:
            found = scrutinise(found)
        self.entries[index], self._is_open[index] = found, False
        self._record(found)
        return found

    def _along(self, weights: Array) -> Measurement:
        """Measure along a random direction, each entry of which is about its weight in size."""
        indices: Indices = np.flatnonzero(weights)
        draw = self._rng.uniform(-0.5, 0.5, indices.size)
        direction = (draw + np.copysign(0.5, draw)) * (weights[indices] / weights.max())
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
        if abs(left_error) > abs(error - left_error):
            indices, direction, error = indices[:middle], direction[:middle], left_error
        else:
            indices, direction, error = indices[middle:], direction[middle:], error - left_error
    return int(indices[0])
