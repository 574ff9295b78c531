"""Large data goes through `manual` compiled, or in blocks. That changes only the rounding."""

import numpy as np
from hypothesis import strategies as st

from logitproof import manual
from logitproof.manual import chain_rule, cross_entropy, linear, mse
from logitproof.manual._fast import blocks, fused, one_pass
from logitproof.testing import assert_within, bounds, cases

from ._claim import claim
from ._inputs import seeds


@claim(z=st.floats(-800, 800), seed=seeds, effort=0.5)
def test_compiled_losses_equal_plain_ones(z, seed):
    """Compiled, each sample's loss and slope equal NumPy's"""
    rng, m = np.random.default_rng(seed), fused.LONG_ROW + seed % 20
    Z, Y = z * rng.random(m) ** rng.integers(40, size=m), rng.integers(2, size=m) * 1.0
    for name, module in ("cross-entropy", cross_entropy), ("mse", mse):
        plain = np.array(module.loss_and_slope(Z, Y))
        bound = 2 * bounds.ULPS[name] * (bounds.EPS * np.abs(plain) + bounds.TINY)
        assert_within(np.array(module.LOSS.loss_and_slope(Z, Y)), plain, bound, name)


@claim(case=cases(l2=False), seed=seeds, effort=0.2)
def test_compiled_pass_equals_plain_pass(case, seed):
    """The compiled pass over X equals one plain pass, in either memory order"""
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 2 * one_pass.GROUP + 2, one_pass.NARROW + 5])
    threaded = one_pass.ONE_CORE // one_pass._work(n, 1)
    case = _grown(case, n, rng.choice([fused.LONG_ROW, threaded]), rng)
    _assert_plain(case, manual, cross_entropy, "cross-entropy")


@claim(case=cases(max_features=3, l2=False), seed=seeds, effort=0.1)
def test_blocks_equal_one_pass(case, seed):
    """Blocks on threads equal one plain pass over all the samples"""
    case = _grown(case, 7, 2 * blocks.MAX_SAMPLES, np.random.default_rng(seed))
    _assert_plain(case, linear, linear, "linear")  # The other losses take the compiled pass.
    hessian = chain_rule.hessian(cross_entropy.curvature(case.Z, case.Y), case.X, case.m)
    assert_within(case.apply(manual.hessian), hessian, 2 * bounds.hessian(case), "the Hessian")


def _grown(case, n, m, rng):
    """The case's features and samples, drawn again and again: n of one, and over m of the other."""
    case = case.samples(rng.integers(case.m, size=m + rng.integers(1, 999)))
    rows = np.arange(n) % case.n
    X = np.asarray(case.X[rows], order=rng.choice(["C", "F"]))
    return case.but(X=X, w=case.w[rows] / np.bincount(rows)[rows])


def _assert_plain(case, fast, plain, name):
    loss, dZ = plain.loss_and_slope(case.Z, case.Y)
    gradient = np.append(*chain_rule.gradient(dZ, case.X, case.m))
    assert_within(case.apply(fast.cost), loss.mean(), 2 * bounds.cost(case, name), "the cost")
    assert_within(case.apply(fast.gradient), gradient, 2 * bounds.gradient(case, name), "dw and db")
