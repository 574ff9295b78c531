"""Training's fast paths give what the plain loops of `descent.py` and `newton.py` give."""

import math
from itertools import islice

import numpy as np
from hypothesis import strategies as st

from logitproof import manual
from logitproof.testing import Case, assert_within, bounds
from logitproof.testing.bounds import EPS
from logitproof.training._likelihood import MIN_SAMPLES, SMALL, total_and_slope
from logitproof.training._optimum import plain_optimum
from logitproof.training._problem import Problem
from logitproof.training._quasi_newton import ACCURACY, LAST_FALL
from logitproof.training._rates import safe_rate
from logitproof.training._samples import Samples
from logitproof.training._small import small_optimum
from logitproof.training._stochastic import compiled_epoch
from logitproof.training._tall import tall_optimum
from logitproof.training._uncorrelated import uncorrelated_optimum
from logitproof.training._wide import AGREEMENT, by_gram, by_qr
from logitproof.training._wide_descent import STRETCH, gram_steps, parameters
from logitproof.training.descent import descend, shuffled_epoch
from logitproof.training.objective import LOSSES, Objective

from ._claim import claim
from ._inputs import seeds

penalties = st.sampled_from([0.0, 0.001, 0.3])


@claim(seed=seeds, effort=0.2)
def test_log_likelihood_equals_the_sum_of_losses(seed):
    """Minus the logarithm of the likelihood is the sum of the samples' losses"""
    rng = np.random.default_rng(seed)
    m = MIN_SAMPLES + seed % 100
    for spread, lead in (1, 0), (5, 0), (700, 0), (1, 5), (1, 30), (0, -4.5):
        Y = rng.integers(2, size=m).astype(float)
        Z = spread * rng.uniform(-1, 1, m) + lead * (2 * Y - 1)
        total, _ = total_and_slope(Z, Y)
        exact = math.fsum(manual.cross_entropy.loss(Z, Y))
        # A slope's 8 ULP grow by at most 1/SMALL, in a small probability or a small mean loss.
        assert_within(total, exact, 8 * EPS / SMALL * exact, "the total")


@claim(seed=seeds, l2=penalties, loss=st.sampled_from(["cross-entropy", "mse"]), effort=0.12)
def test_gram_descent_equals_plain_descent(seed, l2, loss):
    """Descent on the Gram matrix takes the plain loop's steps"""
    case = _table(seed, n=9 + seed % 20, m=2 + seed % 7, l2=l2)
    objective = Objective(LOSSES[loss], Samples.holding(case.X, case.Y), l2)
    rate, steps = safe_rate(objective, case.m), STRETCH + 2
    states, costs = zip(*islice(gram_steps(objective, case.theta, rate), steps), strict=True)
    path = parameters(objective, case.theta, np.array(states))
    assert_within(path[0], case.theta, 0.0, "the start")
    # Each step is judged from the point before it, so errors do not pile up in the bound.
    # θ is a sum over the samples, whose terms have grown by at most rate·|x|/m a step.
    size = np.abs(case.theta) + steps * rate * np.abs(case.X1).mean(axis=1)
    drift = (case.n + case.m) * EPS * np.linalg.norm(size)
    for i in (0, STRETCH - 1, STRETCH):
        here = case.at(path[i])
        plain = descend(objective, path[i], lambda *_: rate)
        (_, cost), (after, _) = islice(plain, 2)
        slope = np.linalg.norm(case.X1, axis=0).mean() + l2 * np.linalg.norm(size)
        assert_within(costs[i], cost, 2 * bounds.cost(here, loss) + slope * drift, "the cost")
        assert_within(path[i + 1], after, 2 * (rate * bounds.gradient(here, loss) + drift), "θ")


@claim(seed=seeds, l2=penalties, effort=0.08)
def test_compiled_steps_equal_plain_ones(seed, l2):
    """Compiled stochastic and mini-batch descent take the plain loop's steps"""
    case, batch = _table(seed, n=5, m=100, l2=l2), 7
    objective = Objective(LOSSES["cross-entropy"], Samples.holding(case.X, case.Y), l2)
    most = safe_rate(objective, 1) / 2

    def rate(epoch, step):
        return most / (1 + step % 3)

    fast = compiled_epoch(objective, rate, batch, np.random.default_rng(seed))(case.theta, 0)
    plain = shuffled_epoch(objective, rate, batch, np.random.default_rng(seed))(case.theta, 0)
    # A safe step on a convex loss brings no two points further apart, so the m steps' errors add.
    size = 1 + np.linalg.norm(case.theta) + np.linalg.norm(plain)
    assert_within(fast, plain, case.m * (case.n + 8) * EPS * size, "θ")


@claim(seed=seeds, l2=st.sampled_from([0.001, 0.3]), effort=0.08)
def test_wide_fit_equals_plain_newton(seed, l2):
    """Newton's method in the span of the samples finds plain Newton's optimum"""
    case = _table(seed, n=9 + seed % 20, m=2 + seed % 7, l2=l2)
    samples = Samples.holding(case.X, case.Y)
    plain = case.at(plain_optimum(Problem(samples, l2)).original())
    for path in by_gram, by_qr:
        theta, _ = path(samples, case.Y, l2)
        assert_within(case.at(theta).Z, plain.Z, AGREEMENT, "the logits")
        cost = case.at(theta).apply(manual.cost)
        assert_within(cost, plain.apply(manual.cost), _cost_bound(plain, theta), "the cost")


@claim(seed=seeds, l2=penalties, awkward=st.booleans(), effort=0.08)
def test_tall_fit_equals_plain_newton(seed, l2, awkward):
    """A subsample start and a quasi-Newton finish find plain Newton's optimum"""
    case = _table(seed, n=(2, 5, 12)[seed % 3], m=1500, l2=l2)
    if awkward:  # A rare value, seen with both labels, and a far outlier.
        case.X[0], case.X[1, -1] = np.arange(case.m) < 4, 1e4
    problem = Problem(Samples.holding(case.X, case.Y), l2)
    _assert_is_plain_optimum(tall_optimum(problem, size=300), problem, case)


@claim(seed=seeds, l2=penalties, effort=0.05)
def test_uncorrelated_fit_equals_plain_newton(seed, l2):
    """L-BFGS on a float32 copy of many features finds plain Newton's optimum"""
    case = _table(seed, n=40 + seed % 20, m=1000, l2=l2)
    problem = Problem(Samples.holding(np.asfortranarray(case.X), case.Y), l2)
    _assert_is_plain_optimum(uncorrelated_optimum(problem, passes=200), problem, case)


@claim(seed=seeds, l2=penalties, effort=0.1)
def test_small_fit_equals_plain_newton(seed, l2):
    """Newton's method without safeguards, on a small table, finds plain Newton's optimum"""
    case = _table(seed, n=1 + seed % 4, m=200, l2=l2)
    problem = Problem(Samples.holding(case.X, case.Y), l2)
    _assert_is_plain_optimum(small_optimum(problem), problem, case)


def _assert_is_plain_optimum(fast, problem, case):
    assert fast is not None, "the fast path gave up on an ordinary table"
    theta, plain = fast.original(), case.at(plain_optimum(problem).original())
    assert_within(theta, plain.theta, ACCURACY * np.abs(plain.theta), "θ")
    assert_within(fast.cost, plain.apply(manual.cost), _cost_bound(plain, theta), "the cost")


def _table(seed, n, m, l2):
    """Correlated features of mixed scale, labels that they predict in part, and a start."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, m)) + rng.standard_normal(m)
    Y = rng.standard_normal(n) @ X / np.sqrt(n) > rng.logistic(size=m)
    Y[:2] = False, True
    X *= 10 ** rng.uniform(-1, 1, (n, 1))
    return Case(rng.standard_normal(n) * (seed % 2), rng.standard_normal(), X, Y, l2)


def _cost_bound(optimum, theta):
    """A solver stops within `LAST_FALL` of the least cost, and each evaluation of it is rounded."""
    return LAST_FALL + bounds.cost(optimum) + bounds.cost(optimum.at(theta))
