"""`fit` on many samples: Newton's method on a subsample, then a few passes over all of them.

The subsample's optimum is near the true one, and its Hessian is near the true Hessian. So steps
that use that Hessian with the gradient of all the data gain a digit or more each, at the price of
a gradient. And if the subsample has an optimum then so have the data, since any plane that
separated them would separate it too. Whenever this goes badly, plain Newton takes over.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from logitproof.manual._validation import Array
from logitproof.manual.cross_entropy import LOSS

from ._optimum import PATIENCE, Optimum, Problem, plain_optimum, proves_overlap
from ._subsample import subsample
from .newton import newton, reach
from .objective import Objective

CostAndGradient = Callable[[Array], tuple[float, Array]]

TOLERANCE = 1e-17  # On gᵀH⁻¹g. The step that follows leaves the logits right to about 1e-10.
MAX_PASSES = 30
FAR_FROM_ZERO = 1e4  # A feature this many spreads from 0 is centred before use, not after.


def subsample_size(n: int, m: int) -> int:
    """Larger costs more to solve, and smaller takes more passes to finish."""
    return max(m // 40, 40 * n, 2000)


def tall_optimum(problem: Problem, size: int) -> Optimum:
    """The optimum of all the data, by way of about `size` samples."""
    small = subsample(problem, size)
    for step in islice(newton(small, problem.start()), PATIENCE):
        if step.reach < 0.5:
            break
    if not proves_overlap(step):
        return plain_optimum(problem)
    W, theta = step.hessian.inverse_root(), step.theta + step.step
    for theta, cost, converged in quasi_newton(_on_all(problem), theta, W):  # noqa: B020
        if converged and reach(small, step.theta, theta - step.theta) < 5:
            return Optimum(problem.objective, problem.scaling, theta, cost)
        problem.on_step(cost)
    return plain_optimum(problem, theta, exists=True)


def quasi_newton(
    cost_and_gradient: CostAndGradient, theta: Array, W: Array
) -> Iterator[tuple[Array, float, bool]]:
    """BFGS from the inverse Hessian WᵀW: θ, its cost, and whether that is the optimum.

    It gives up, without converging, once a step fails to lower the cost.
    """
    inverse = W.T @ W
    cost, gradient = cost_and_gradient(theta)
    for _ in range(MAX_PASSES):
        yield theta, cost, False
        step = -inverse @ gradient
        if -gradient @ step <= TOLERANCE:
            yield theta + step, cost, True
            return
        new_cost, new_gradient = cost_and_gradient(theta + step)
        change = new_gradient - gradient
        if not (new_cost <= cost * (1 + 1e-12) and (curving := step @ change) > 0):
            return
        v = inverse @ change / curving
        v -= step * (1 + change @ v) / (2 * curving)
        inverse -= np.outer(step, v) + np.outer(v, step)
        theta, cost, gradient = theta + step, new_cost, new_gradient


def _on_all(problem: Problem) -> CostAndGradient:
    """The objective of all the data. Where it is safe, θ changes units so that X need not."""
    scaling = problem.scaling
    if (np.abs(scaling.center) > FAR_FROM_ZERO * scaling.scale).any():
        return problem.objective.cost_and_gradient
    raw = Objective(LOSS, problem.samples, problem.l2, 1 / problem.penalty_scale)

    def cost_and_gradient(theta: Array) -> tuple[float, Array]:
        cost, gradient = raw.cost_and_gradient(scaling.original(theta))
        gradient[:-1] = (gradient[:-1] - scaling.center * gradient[-1]) / scaling.scale
        return cost, gradient

    return cost_and_gradient
