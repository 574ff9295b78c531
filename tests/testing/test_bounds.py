import numpy as np
import pytest
from hypothesis import Phase, find, settings

from logitproof import manual
from logitproof.testing import Case, assert_at_most, assert_within, bounds, cases

KINDS = {
    "one sample": lambda case: case.m == 1,
    "one feature": lambda case: case.n == 1,
    "n > m": lambda case: case.n > case.m > 1,
    "m = n": lambda case: case.n == case.m > 1,
    "one class": lambda case: case.m > 3 and np.ptp(case.Y) == 0,
    "zero weights": lambda case: case.X.any() and not case.theta.any(),
    "saturated": lambda case: np.abs(case.Z).max() > 100,
    "mixed scales": lambda case: np.abs(case.X).max() > 1e7,
    "penalised": lambda case: case.l2 > 0,
    "unpenalised": lambda case: case.w.any() and case.l2 == 0,
}


@pytest.mark.parametrize("kind", KINDS)
def test_generated_cases_cover(kind):
    quick = settings(max_examples=300, phases=[Phase.generate])
    assert KINDS[kind](find(cases(), KINDS[kind], settings=quick))


@pytest.mark.parametrize("quantity", ["cost", "gradient", "hessian"])
@pytest.mark.parametrize(
    ("loss", "module"), [("cross-entropy", manual), ("mse", manual.mse), ("linear", manual.linear)]
)
def test_bounds_expose_a_relative_error_of_1e_12(quantity, loss, module):
    case = Case([0.5, -0.25], 0.1, [[1, 2, 3], [2, 1, 0.5]], [0, 0, 1], l2=0.1)
    size = np.abs(case.apply(getattr(module, quantity)))
    assert np.all(2 * getattr(bounds, quantity)(case, loss) < 1e-12 * size)


def test_a_case_prints_as_python():
    case = Case([0.1], 1 / 3, [[1e-300, 2]], [0, 1], l2=0.7)
    assert eval(repr(case)).as_dict() == case.as_dict()


@pytest.mark.parametrize("got", [[1, 2.2], [1, np.nan], [1, np.inf], [[1, 2]], 1])
@pytest.mark.parametrize("check", [assert_within, assert_at_most])
def test_comparisons_fail_on_errors_nan_and_shapes(check, got):
    check([1, 2.05], [1, 2], 0.1)
    with pytest.raises(AssertionError):
        check(got, [1, 2], 0.1)
