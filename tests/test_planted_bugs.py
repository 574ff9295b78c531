"""The proof can fail: each bug here is planted in `manual`, and some claim must catch it."""

import inspect
from functools import cache, partial

import pytest

from logitproof import manual
from logitproof.manual import chain_rule, cross_entropy, linear, mse, textbook
from logitproof.manual._fast import jit, one_pass, products
from logitproof.manual._fast.jit import series
from logitproof.properties import all_claims
from logitproof.testing.mistakes import CORRECT, MISTAKES

Loss = type(cross_entropy.LOSS)

# Slips too fine for the table of known mistakes: (function, its text, what replaces that).
EDITS = {
    "no 1/m": (chain_rule.gradient, "dZ.T / m", "dZ.T"),
    "db summed": (chain_rule.gradient, "dZ.sum() / m", "dZ.sum()"),
    "float32 features": (chain_rule.gradient, "X @", "X.astype(np.float32) @"),
    "float32 logits": (chain_rule.logits, "w @ X + b", "np.float32(w @ X + b).astype(float)"),
    "one coordinate off by 1e-8": (
        chain_rule.gradient,
        "    return",
        "    dw[-1] *= 1 + 1e-8\n    return",
    ),
    "dw off by 1e-10": (chain_rule.gradient, "dZ.T / m", "dZ.T / m * (1 + 1e-10)"),
    "db off by 1e-10": (chain_rule.gradient, "dZ.sum() / m", "dZ.sum() / m * (1 + 1e-10)"),
    "Hessian off by 1e-10": (chain_rule.hessian, "X1.T / m", "X1.T / m * (1 + 1e-10)"),
    "penalty off by 1e-10": (chain_rule.penalty, "/ 2", "/ 2.0000000002"),
    "Hessian with the bias first": (chain_rule.hessian, "X, np.ones_like(h)", "np.ones_like(h), X"),
    "Hessian penalises the bias": (Loss.hessian, "diag_indices(len(w))", "diag_indices(len(H))"),
    "Hv loses the bias": (chain_rule.hessian_vector_product, "v[-1]", "0.0"),
    "Hv loses the penalty": (Loss.hessian_vector_product, "l2 * v", "0 * v"),
    "A(1 - A)": (cross_entropy.curvature, "e / (1.0 + e) ** 2", "sigmoid(Z) * (1 - sigmoid(Z))"),
    "A - Y": (cross_entropy.loss_and_slope, "s * odds / (1.0 + odds)", "sigmoid(Z) - Y"),
    "log(1 + e)": (cross_entropy.loss_and_slope, "np.log1p(odds)", "np.log(1 + odds)"),
    "saturates early": (cross_entropy.loss_and_slope, "t, SATURATED", "t, 20.0"),
    "sigmoid from tanh": (cross_entropy.sigmoid, "odds / (1.0 + odds)", "(1 + np.tanh(Z / 2)) / 2"),
    "MSE loses its 2": (mse.loss_and_slope, "2.0 * s * p", "s * p"),
    "MSE curvature is Gauss-Newton's": (mse.curvature, "2.0 * q - p", "q"),
    "linear residual reversed": (linear.loss_and_slope, "Z - Y", "Y - Z"),
    "linear curvature 1": (linear.curvature, "2.0", "1.0"),
    "textbook sign": (textbook.propagate.__wrapped__, "dZ = A - Y", "dZ = Y - A"),
}
FAST_EDITS = {
    "exp's series cut short": (series.exp, "range(2, 14)", "range(2, 11)"),
    "log1p's series cut short": (series.log1p, "range(3, 23, 2)", "range(3, 17, 2)"),
    "a group restarts the logits": (one_pass._by_row, "weights, Z[i]", "weights, b"),
    "only the last sample counts": (one_pass._by_column, "dw[j] +=", "dw[j] ="),
    "block loses its last samples": (products._Block.__matmul__, "+ X[:, end:] @ v[end:]", ""),
}


def first_failure(examples=100, among=""):
    claims = [claim for claim in all_claims() if among in claim.check.__module__]
    outcomes = (claim.run(examples, shrink=False) for claim in claims)
    return next((outcome.error for outcome in outcomes if outcome.error), None)


def plant(recipe, monkeypatch):
    for name in "cost", "gradient", "cost_and_gradient":
        monkeypatch.setattr(manual, name, getattr(recipe, name))


def edit(function, old, new, monkeypatch):
    source = inspect.getsource(function)
    assert old in source
    # `if True:` lets a method's indented source compile. The last match is code, not docstring.
    indent = "if True:\n" if source.startswith(" ") else ""
    scope = dict(function.__globals__)
    exec(indent + new.join(source.rsplit(old, 1)), scope)
    monkeypatch.setattr(function, "__code__", inspect.unwrap(scope[function.__name__]).__code__)
    for name in "compile_for", "_compile":  # Compile afresh, and keep no planted machine code.
        monkeypatch.setattr(jit, name, cache(getattr(jit, name).__wrapped__))


def test_planting_alone_breaks_no_claim(monkeypatch):
    plant(CORRECT, monkeypatch)
    edit(chain_rule.gradient, "dZ.T", "dZ", monkeypatch)
    assert first_failure(examples=10) is None


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.name)
def test_known_mistake_is_caught(mistake, monkeypatch):
    plant(mistake, monkeypatch)
    assert isinstance(first_failure(), Exception if mistake.fault == "crash" else AssertionError)


@pytest.mark.parametrize("name", EDITS)
def test_slip_is_caught(name, monkeypatch):
    edit(*EDITS[name], monkeypatch)
    assert isinstance(first_failure(), AssertionError)


@pytest.mark.parametrize("name", FAST_EDITS)
def test_slip_in_a_fast_path_is_caught(name, monkeypatch):
    edit(*FAST_EDITS[name], monkeypatch)
    assert isinstance(first_failure(among="fast_blocks"), AssertionError)


def test_no_claim_about_manual_is_idle(monkeypatch):
    """Each of them, alone, fails on some bug."""
    known = {mistake.name: mistake for mistake in MISTAKES}
    names = "gradient-sign", "cost-sign", "first-sample-skipped", "gradient-not-averaged"
    bugs = [partial(plant, known[name]) for name in (*names, "positives-only")]
    bugs += [
        partial(edit, cross_entropy.curvature, "return e", "return -e"),
        partial(edit, mse.loss_and_slope, "return p**2", "return s * Z"),
        partial(edit, *EDITS["linear curvature 1"]),
        partial(edit, *FAST_EDITS["exp's series cut short"]),
        partial(edit, *FAST_EDITS["block loses its last samples"]),
    ]
    idle = [claim for claim in all_claims() if "derivation" not in claim.check.__module__]
    idle = [claim for claim in idle if "fast_training" not in claim.check.__module__]
    for bug in bugs:
        with monkeypatch.context() as patch:
            bug(patch)
            idle = [claim for claim in idle if not claim.run(20, shrink=False).error]
    assert not [claim.name for claim in idle]
