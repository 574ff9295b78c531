"""More features than samples: work in the span of the samples.

Every gradient of the loss is a combination X·dZ of the samples, so a descent from w = 0 keeps
w = Xα, and so does the penalised optimum. Then Z = Kα + b and ‖w‖² = αᵀKα, where K = XᵀX is the
m × m Gram matrix, and n drops out of the work.
"""

from dataclasses import replace

import numpy as np

from logitproof.manual.cross_entropy import LOSS

from ._optimum import Optimum, Problem, log_odds, plain_optimum
from ._samples import Samples, joined
from ._separation import check_single_features, separated
from .objective import Objective


def wide_optimum(problem: Problem) -> Optimum:
    """The optimum, from a problem with m features."""
    samples = problem.samples.rescaled(problem.standard if problem.l2 else problem.scaling)
    X, Y = joined(list(samples.chunks()))
    if not np.isfinite(X).all():
        samples.check_finite()
    log_odds(Y.mean())
    center = X.mean(axis=1)
    X = X - center[:, np.newaxis]
    order = np.argsort(-np.abs(X).max(axis=1))
    Q, R = np.linalg.qr(X[order])
    reduced = Problem(Samples.holding(R[:-1], Y), problem.l2, on_step=problem.on_step)
    if not problem.l2:
        check_single_features(problem.samples, problem.names)
        raise separated([], None)
    optimum = plain_optimum(replace(reduced, samples=Samples.holding(R, Y)))
    u, w = optimum.original(), np.empty(len(X))
    w[order] = Q @ u[:-1]
    theta = np.append(w, u[-1] - w @ center)
    return Optimum(Objective(LOSS, samples, problem.l2), problem.standard, theta, optimum.cost)
