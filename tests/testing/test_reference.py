import re
from functools import partial

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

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


def test_dropping_the_last_batch_fails_on_the_first_size_that_has_one():
    def gradient(w, b, X, Y):
        used = len(Y) // 32 * 32 or len(Y)
        dw, db = usual_gradient(w, b, X[:, :used], Y[:used])
        return dw * used / len(Y), db * used / len(Y)

    with pytest.raises(AssertionError, match=r"X=\[\[0.0\] \* 33\]") as failure:
        assert_matches_reference(None, gradient)
    assert "formula is right" not in str(failure.value)


def test_a_penalty_is_tested_under_any_name_and_never_skipped_in_silence():
    def gradient(w, b, X, Y, lam=0.0, sign=1):
        dw, db = usual_gradient(w, b, X, Y)
        return dw + sign * lam * w, db

    with pytest.warns(UserWarning, match="gradient's sign was not tested"):
        assert_matches_reference(None, gradient, penalty="lam", examples=20)
    with pytest.warns(UserWarning, match=r"\*\*named was not tested"):
        assert_matches_reference(None, lambda *given, **named: gradient(*given), examples=1)
    with pytest.warns(UserWarning, match="lam, sign was not tested.*penalty='lam'"):
        assert_matches_reference(None, partial(gradient, sign=-1), examples=20)
    with pytest.raises(AssertionError, match=r"l2=1.0"):
        assert_matches_reference(None, partial(gradient, sign=-1), penalty="lam", examples=20)
    with pytest.raises(ValueError, match="penalty is 'alpha'"):
        assert_matches_reference(None, gradient, penalty="alpha")
    with pytest.raises(ValueError, match="penalty="):
        assert_matches_reference(None, lambda w, b, X, Y, lam: None)


def in_float32(function, factor=1):
    def narrow(*arguments):
        result = function(*map(np.float32, arguments))
        return (factor * result[0], result[1]) if isinstance(result, tuple) else float(result)

    return narrow


def test_float32_is_held_to_its_own_bounds_and_says_so():
    with pytest.warns(UserWarning, match="float32's bounds"):
        assert_matches_reference(in_float32(usual_cost), in_float32(usual_gradient))
    with pytest.raises(AssertionError, match="float32's bounds"):
        assert_matches_reference(None, in_float32(usual_gradient, 1.0001))


def test_float32_inside_a_float64_result_is_named():
    with pytest.raises(AssertionError, match="some step may compute in float32"):
        assert_matches_reference(lambda *given: in_float32(usual_cost)(*given) + 1e-13, None)


def test_a_float32_cost_that_drops_its_last_batch_fails():
    def cost(w, b, X, Y):
        used = len(Y) // 4096 * 4096 or len(Y)
        return usual_cost(w, b, X[:, :used], Y[:used])

    with pytest.raises(AssertionError, match=r"\* 4096"):
        assert_matches_reference(in_float32(cost), None, examples=5)


@pytest.mark.parametrize("cut", [5, 10, 20])
def test_a_softplus_that_turns_linear_too_soon_fails(cut):
    def cost(w, b, X, Y):
        t = (1 - 2 * Y) * (w @ X + b)
        return np.where(t > cut, t, np.logaddexp(0, t)).mean()

    with pytest.raises(AssertionError):
        assert_matches_reference(cost, None, form="exact", examples=5)


def test_tensors_that_track_gradients():
    torch = pytest.importorskip("torch")

    def cost(w, b, X, Y):
        Z = torch.tensor(w, requires_grad=True) @ torch.tensor(X) + b
        return torch.nn.functional.binary_cross_entropy_with_logits(Z, torch.tensor(Y))

    assert_matches_reference(cost, None, examples=50)


def test_the_counterexample_is_the_smallest_and_the_advice_passes():
    def naive(w, b, X, Y):
        return np.mean(np.log1p(np.exp((1 - 2 * Y) * (w @ X + b))))

    with pytest.raises(AssertionError, match=r"w=\[[^,]*\], b=[^,]*, X=\[\[[^,]*\]\]") as failure:
        assert_matches_reference(naive, None)
    advised = re.search(r"loss as (.*);", str(failure.value))[1]
    assert_matches_reference(
        lambda w, b, X, Y: eval(advised, {"np": np, "Y": Y, "Z": w @ X + b}).mean(), None
    )
    with pytest.raises(AssertionError, match="form='stable'") as failure:
        assert_matches_reference(usual_cost, None, form="exact")
    assert "logaddexp(0, Z)" not in str(failure.value)


def softmax_cost(W, b, X, Y):
    return -log_softmax(W.T @ X + b[:, None], axis=0)[Y, np.arange(len(Y))].mean()


def softmax_gradient(W, b, X, Y, axis=0):
    dZ = softmax(W.T @ X + b[:, None], axis=axis) - Y
    return X @ dZ.T / X.shape[1], dZ.mean(axis=1)


def test_softmax_with_class_numbers_or_one_hot_labels():
    assert_matches_reference(softmax_cost, lambda *a: softmax_gradient(*a), model="softmax")
    reference = manual.softmax
    assert_matches_reference(reference.cost, reference.gradient, model="softmax", form="exact")
    with pytest.raises(AssertionError, match="SoftmaxCase"):
        assert_matches_reference(None, partial(softmax_gradient, axis=1), model="softmax")


def test_nothing_to_test_is_refused():
    with pytest.raises(ValueError, match="both None"):
        assert_matches_reference(None, None)


@pytest.mark.parametrize("result", [None, "cost"])
def test_a_result_that_is_no_number_fails_as_an_assertion(result):
    with pytest.raises(AssertionError, match="expected numbers"):
        assert_matches_reference(lambda w, b, X, Y: result, manual.gradient)
