"""`fit` on a small table, where calls of NumPy take longer than their arithmetic.

This is Newton's method with full steps and no safeguard. Any table on which that does not plainly
succeed is left to `newton.py`.
"""

import numpy as np

from logitproof.manual.cross_entropy import curvature

from ._hessian import WELL_CONDITIONED
from ._likelihood import total_and_slope
from ._optimum import Optimum
from ._problem import FAR_FROM_ZERO, Problem
from ._scaling import Scaling
from .newton import FINAL_REACH

MAX_STEPS = 12


def is_small(problem: Problem) -> bool:
    """Whether a step is too little arithmetic for any other path to repay its setting up."""
    n, m = problem.samples.n, problem.samples.m
    return m <= 10_000 and m * (n + 10) ** 2 < 8_000_000


def small_optimum(problem: Problem) -> Optimum | None:
    """The optimum, if it is reached in a few steps and its Hessian is well conditioned."""
    X, Y = problem.samples.read(0, problem.samples.m)
    (n, m), A = X.shape, np.ones((len(X) + 1, len(Y)))
    A[:-1] = X
    center = A[:-1].sum(axis=1) / m
    A[:-1] -= center[:, np.newaxis]
    units = Scaling(center, np.sqrt(np.vecdot(A[:-1], A[:-1]) / m))
    if not (abs(center) < FAR_FROM_ZERO * units.scale).all():
        return None
    A[:-1] /= units.scale[:, np.newaxis]
    objective = problem.objective_in(units)
    penalty = np.diag(np.append(m * objective.l2, 0.0))  # Sums stand for means from here on.

    theta, Z, costs = np.zeros(n + 1), np.zeros(m), []
    for _ in range(MAX_STEPS):
        pull, H = penalty.dot(theta), (A * curvature(Z, Y)).dot(A.T) + penalty
        total, dZ = total_and_slope(Z, Y)
        costs.append(float(total + pull.dot(theta) / 2) / m)
        gradient = A.dot(dZ) + pull
        try:
            inverse = np.linalg.inv(H)
        except np.linalg.LinAlgError:
            return None
        theta, before = theta - (step := inverse.dot(gradient)), Z
        Z = theta.dot(A)
        if abs(Z - before).max() <= FINAL_REACH:
            break
    else:
        return None
    if not abs(inverse.diagonal()).sum() * H.trace() < 1 / WELL_CONDITIONED:
        return None
    for cost in costs:
        problem.on_step(cost)
    return Optimum(objective, units, theta, costs[-1] - float(gradient.dot(step)) / (2 * m))
