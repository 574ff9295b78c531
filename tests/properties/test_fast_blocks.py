"""Large data goes through `manual` in blocks, on threads. That changes only the rounding."""

import numpy as np
from hypothesis import strategies as st

from logitproof import manual
from logitproof.manual import _blocks, _kernels, chain_rule, cross_entropy
from logitproof.testing import assert_within, bounds, cases

from ._claim import claim
from ._inputs import seeds


@claim(case=cases(max_features=3, l2=False), seed=seeds, effort=0.1)
def test_blocks_equal_one_pass(case, seed):
    """Blocks on threads equal one plain pass over all the samples"""
    rng = np.random.default_rng(seed)
    case = case.samples(rng.integers(case.m, size=2 * _blocks.MAX_SAMPLES + rng.integers(1, 999)))
    case = case.but(X=np.asarray(case.X, order=rng.choice(["C", "F"])))
    loss, dZ = cross_entropy.loss_and_slope(case.Z, case.Y)
    gradient = np.append(*chain_rule.gradient(dZ, case.X, case.m))
    hessian = chain_rule.hessian(cross_entropy.curvature(case.Z, case.Y), case.X, case.m)
    assert_within(case.apply(manual.cost), loss.mean(), 2 * bounds.cost(case), "the cost")
    assert_within(case.apply(manual.gradient), gradient, 2 * bounds.gradient(case), "the gradient")
    assert_within(case.apply(manual.hessian), hessian, 2 * bounds.hessian(case), "the Hessian")


@claim(t=st.floats(-700, cross_entropy.SATURATED), seed=seeds, effort=0.2)
def test_pooled_logarithms_equal_single_ones(t, seed):
    """Losses summed with one logarithm to sixteen samples equal the plain sum"""
    rng = np.random.default_rng(seed)
    odds = np.exp(t - rng.exponential(size=(rng.integers(1, 50), _kernels.LONG)))
    plain = np.log1p(odds).sum(axis=0)
    # Each sum rounds once a term, and pooling three times more, by at most ε/2 of the total.
    bound = (2.5 * len(odds) + 2) * bounds.EPS * plain
    assert_within(_kernels.pooled_log1p(odds).sum(axis=0), plain, bound)
