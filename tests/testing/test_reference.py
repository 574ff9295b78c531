import numpy as np
import pytest
from scipy.special import expit

from logitproof import assert_matches_reference, manual


def usual_cost(w, b, X, Y):
    Z = w @ X + b
    return np.mean(np.logaddexp(0, Z) - Y * Z)


def usual_gradient(w, b, X, Y):
    dZ = expit(w @ X + b) - Y
    return X @ dZ / len(Y), dZ.mean()


def textbook_cost(w, b, X, Y):
    return manual.textbook.propagate(w, b, X, Y)[0]


def test_right_code_passes_in_its_own_form():
    assert_matches_reference(usual_cost, usual_gradient)
    assert_matches_reference(textbook_cost, usual_gradient, form="textbook")
    assert_matches_reference(manual.cost, manual.gradient, form="exact", examples=50)


def test_the_textbook_cost_fails_by_default_with_the_remedy():
    with pytest.raises(AssertionError, match=r"(?s)the cost is.*Case\(.*logaddexp"):
        assert_matches_reference(textbook_cost, None)


def test_the_exact_form_refuses_cancellation():
    with pytest.raises(AssertionError, match="rounding explains"):
        assert_matches_reference(None, usual_gradient, form="exact")


def test_a_penalty_is_tried_where_the_function_takes_one():
    with pytest.raises(AssertionError, match=r"\(dw, db\) at \[0\]"):
        assert_matches_reference(None, lambda w, b, X, Y, l2=0: usual_gradient(w, b, X, Y))


def test_changing_an_argument_fails():
    def cost(w, b, X, Y):
        J = usual_cost(w, b, X, Y)
        w += 1
        return J

    with pytest.raises(AssertionError, match="changed its argument w"):
        assert_matches_reference(cost, None)


def test_nothing_to_test_is_refused():
    with pytest.raises(ValueError, match="both None"):
        assert_matches_reference(None, None)
