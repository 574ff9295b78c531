"""Each step of the chapters follows from those before it, and they end in the code that runs."""

import mpmath
import numpy as np

from logitproof import autodiff, manual
from logitproof.derivations import proofs
from logitproof.testing import assert_within, bounds, cases

from ._claim import claim


@claim()
def test_chapters_derive_the_gradient():
    """Chapters 1 to 3: SymPy proves each step from the sigmoid to the gradient"""
    _assert_proven("01", "02", "03")


@claim()
def test_chapters_derive_convexity_and_descent():
    """Chapters 4 and 5: SymPy proves each step on convexity and descent"""
    _assert_proven("04", "05")


@claim()
def test_chapters_derive_the_numerics():
    """Chapters 6 to 8: SymPy proves each step on checking and stable forms"""
    _assert_proven("06", "07", "08")


@claim(case=cases(max_features=2, max_samples=3), effort=0.2)
def test_final_formulas_equal_the_code(case):
    """The chapters' final formulas, lambdified, equal the hand code and JAX's"""
    penalised = _two_by_three(case)
    case = penalised.but(l2=0)
    J, H = _formula(case, "J").item(), _formula(case, r"\nabla^2 J")
    gradient = np.append(_formula(case, "dw"), _formula(case, "db"))
    with_l2 = np.append(_formula(penalised, r"\frac{\partial J_\lambda}{\partial w}"), gradient[-1])
    mse = _formula(case, r"\nabla J_{\mathrm{mse}}").ravel()
    linear = _formula(case, r"\nabla J_{\mathrm{lin}}").ravel()
    for code in manual, autodiff:
        assert_within(case.apply(code.cost), J, bounds.cost(case), "J")
        assert_within(case.apply(code.gradient), gradient, bounds.gradient(case), "the gradient")
        assert_within(case.apply(code.hessian), H, bounds.hessian(case), "H")
        assert_within(penalised.apply(code.gradient), with_l2, bounds.gradient(penalised), "L2")
        assert_within(case.apply(code.mse.gradient), mse, bounds.gradient(case, "mse"), "MSE")
        assert_within(case.apply(code.linear.gradient), linear, bounds.gradient(case, "linear"))


def _assert_proven(*numbers):
    chapters = {name: shown for name, shown in proofs.chapters().items() if name[:2] in numbers}
    assert len(chapters) == len(numbers), "a chapter is missing"
    for name, displays in chapters.items():
        faults = [fault for display in displays for fault in display.faults]
        assert not faults, f"{name}: {faults[0]}"
        assert any(display.steps for display in displays), f"{name} proves nothing"


def _two_by_three(case):
    """The size of the formulas: a missing feature gets no weight, and samples repeat."""
    w, X = np.append(case.w, 0)[:2], np.vstack([case.X, case.X])[:2]
    return case.but(w=w, X=X).samples(np.arange(3) % case.m)


def _formula(case, latex):
    """With enough bits that 1 − a keeps 200 of them, however saturated the logit."""
    with mpmath.workprec(200 + 2 * int(np.abs(case.Z).max())):
        return proofs.formula(latex)(case.w, case.b, case.X, case.Y, case.l2)
