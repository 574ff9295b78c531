"""Run Newton's method in well-chosen units, and make sure that there is an optimum to run to."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from logitproof.manual._validation import Array
from logitproof.manual.cross_entropy import LOSS

from ._collinearity import collinear, dependencies, design_factor
from ._errors import Names, NoFitError
from ._hessian import hessian_at, overflow
from ._samples import Samples
from ._scaling import PILOT, Profile, Scaling, profile, scattered
from ._separation import check_combinations, check_single_features
from .newton import Step, newton
from .objective import Objective

SHORT = 0.5  # A reach that proves an optimum to exist, and to be near.
EXTREME = 1e13  # A logit made of two such terms is right to only three digits.
MAX_STEPS = 1000  # In the loss's tail a step gains one unit of logit, and there are 700 to gain.
SUSPICIOUS, PATIENCE = 8, 25  # Steps without proof of an optimum before each test for separation.


@dataclass(frozen=True)
class Optimum:
    """The minimum of an objective whose features are in the units of `scaling`."""

    objective: Objective
    scaling: Scaling | None
    theta: Array
    cost: float

    def original(self) -> Array:
        """θ for the features as they were given."""
        return self.scaling.original(self.theta) if self.scaling else self.theta

    @np.errstate(all="ignore")
    def standard_errors(self) -> Array:
        """The square roots of the diagonal of (mH)⁻¹, in the original units."""
        cost, _ = self.objective.cost_and_gradient(self.theta)
        if not math.isclose(cost, self.cost, rel_tol=1e-9):
            raise ValueError("the data changed after the fit; ask for standard errors before that")
        W = hessian_at(self.objective, self.theta).inverse_root()
        W = self.scaling.original(W) if self.scaling else W
        errors: Array = np.hypot.reduce(W, axis=0) / math.sqrt(self.objective.samples.m)
        return errors


@dataclass(frozen=True)
class Problem:
    """What `fit` was asked, and what is worked out from that on demand."""

    samples: Samples
    l2: float = 0.0
    standard: Scaling | None = None  # The units in which the weights are penalised.
    names: Names = None
    on_step: Callable[[float], object] = lambda cost: None

    @cached_property
    def pilot(self) -> tuple[Array, Array]:
        """A few samples from all over the data."""
        return self.samples.take(scattered(self.samples.m, min(PILOT, self.samples.chunk)))

    @cached_property
    def profile(self) -> Profile:
        """What is typical of each feature."""
        return profile(self.samples, *self.pilot)

    @cached_property
    def scaling(self) -> Scaling:
        """Units in which neither the data's curvature nor the penalty's is far above 1."""
        return self.profile.scaling(floor=math.sqrt(self.l2) * self.penalty_scale)

    @property
    def penalty_scale(self) -> Array | float:
        """The penalty is on the original weights times this."""
        return self.standard.scale if self.standard else 1.0

    @cached_property
    def objective(self) -> Objective:
        """The cost, in the units of `scaling`."""
        samples = self.samples.rescaled(self.scaling)
        return Objective(LOSS, samples, self.l2, self.scaling.scale / self.penalty_scale)

    def start(self) -> Array:
        """The best θ that ignores the features."""
        return np.append(np.zeros(self.samples.n), log_odds(self.profile.positives))

    def all_correct(self, cost: float) -> bool:
        """Whether a cost is so low that no sample can be on the wrong side."""
        return cost * self.samples.m < math.log(2)

    @cached_property
    def _factor(self) -> Array:
        R = design_factor(self.objective.samples)
        if not np.isfinite(R).all():
            raise overflow(self.samples)
        R[:, 1:] *= self.profile.deviation > 0  # What varies only by rounding is constant.
        return R

    def check_unique(self) -> None:
        """Raise if any feature is constant or collinear with others."""
        stored = self.samples.source.read(0, 1)[0].dtype
        eps = np.finfo(np.float32 if stored == np.float32 else np.float64).eps
        rounding = 2 * eps * (1 + np.abs(self.scaling.center) / self.scaling.scale)
        if found := dependencies(self._factor, rounding):
            raise collinear(found, self.names)

    def check_extremes(self) -> None:
        """Raise if one sample is so far out, in two features, that their effects cannot cancel."""

        def far(X: Array, _: Array, start: int) -> list[int]:
            return [start + i for i in np.flatnonzero((np.abs(X) > EXTREME).sum(axis=0) > 1)[:1]]

        for found in filter(None, self.objective.samples.map(far)):
            raise ValueError(
                f"sample {found[0]} (counting from 0) has values over {EXTREME:.0e} times the "
                "usual in several features, which float64 cannot weigh against the other samples; "
                "if they stand for missing values, fill them in or drop that sample"
            )

    def check_overlap(self, theta: Array) -> None:
        """Raise if the classes are separated. θ is where Newton's method has got to."""
        check_single_features(self.samples, self.names)
        check_combinations(self.objective.samples.cached(), theta, self._factor, self.names)


def log_odds(positives: float) -> float:
    """The logit of the share of class 1, which must be neither none nor all."""
    if positives in (0, 1):
        raise ValueError(
            f"there is only one class: every label is {positives:g}, so the bias has no optimum; "
            "add samples of the other class, or check which column holds the labels"
        )
    return math.log(positives / (1 - positives))


def proves_overlap(step: Step) -> bool:
    """Whether this step shows that the classes are not separated, at no extra cost.

    With pᵢ the probability of the wrong class, Newton's equation for the step d reads
    Σ pᵢ(1 − (1 − pᵢ) aᵢ·d) aᵢ = 0. If the reach is under 1 every weight in that sum is positive,
    so no direction can have aᵢ·v ≥ 0 for all i and > 0 for one. The rest is room for rounding.
    """
    return step.reach < SHORT and step.hessian.well_conditioned


def plain_optimum(problem: Problem, start: Array | None = None, *, exists: bool = False) -> Optimum:
    """Newton's method on all the data. `exists` says that a unique optimum is already proven."""
    exists = exists or problem.l2 > 0
    objective = replace(problem.objective, samples=problem.objective.samples.cached())
    steps = newton(objective, problem.start() if start is None else start)
    healthy = True
    for i, step in enumerate(islice(steps, MAX_STEPS)):
        if healthy and not (healthy := step.hessian.well_conditioned):
            problem.check_extremes()
        exists = exists or proves_overlap(step)
        if not exists:
            if i == 0 and not healthy:
                problem.check_unique()
            if i == PATIENCE or problem.all_correct(step.cost) or step.converged:
                problem.check_overlap(step.theta)
                exists = True
            elif i == SUSPICIOUS:
                check_single_features(problem.samples, problem.names)
        if step.converged:
            return Optimum(objective, problem.scaling, step.theta, step.cost)
        problem.on_step(step.cost)
    raise NoFitError(
        f"Newton's method did not settle in {MAX_STEPS:,} steps: the optimum is beyond float64's "
        "precision",
        "Look for extreme values in X, or fit with a larger penalty (l2)",
    )
