"""`check_functions`, on live code."""

import io
import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import logitproof
from logitproof import check_functions

m = 1000  # As a script would have left it.


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def cost(w, X, y):
    return np.sum(np.logaddexp(0, X @ w) - y * (X @ w)) / m


def gradient(w, X, y):
    print("noise")
    return X.T @ (sigmoid(X @ w) - y) / len(y)


def summed(w, X, y):
    return X.T @ (sigmoid(X @ w) - y)


def score(w, X, y):
    return X.T @ (y - sigmoid(X @ w))


def penalised(w, X, y, lam):
    return gradient(w, X, y) + lam / len(y) * w


class Model:
    def __init__(self):
        self.w, self.b = np.array([1.0, 2.0, 3.0]), 4.0

    def fit(self, X, y, lr=0.1):
        self.w = np.zeros(X.shape[1])
        for _ in range(100):
            error = sigmoid(X @ self.w + self.b) - y
            self.w -= lr * X.T @ error / len(y)
            self.b -= lr * error.sum()


def test_a_right_pair_in_either_order():
    assert check_functions(cost, gradient)
    assert check_functions(gradient, cost).verdict == "correct"


def test_the_message_can_be_worked_by_hand():
    report = check_functions(cost, summed)
    line = summed.__code__.co_firstlineno
    assert not report
    assert (report.fault, report.where, report.function) == ("scale", "gradient", "summed")
    assert str(report).splitlines()[:8] == [
        "wrong (scale)",
        f"summed (line {line}): The gradient is summed over the samples, with no 1/m, "
        "so it is m times too large.",
        f"  At:       line {line + 1}: return X.T @ (sigmoid(X @ w) - y)",
        "  Input:    w = [0, 0, 0], X = [[1, 1, 2], [1, 2, 3]], y = [1, 0]",
        "  Got:      [0, 0.5, 0.5]",
        "  Expected: [0, 0.25, 0.25]",
        "  Fix:      Divide the gradient by m, the number of samples.",
        "  Read:     logitproof study --mistake gradient-not-averaged",
    ]


@pytest.mark.parametrize(
    ("function", "met", "unmet", "fault"),
    [
        (summed, "sum,descent", "mean,descent", "scale"),
        (gradient, "mean", "sum", "scale"),
        (score, "ascent", "descent", "sign"),
        (cost, "labels-01", "labels-pm1", "label-coding"),
        (penalised, "lambda/2m", "lambda/2", "regularisation"),
        (penalised, "penalised-intercept", "free-intercept", "regularisation"),
    ],
)
def test_a_convention_is_a_fault_only_when_another_is_pinned(function, met, unmet, fault):
    assert check_functions(function)
    assert check_functions(function, expect=met)
    report = check_functions(function, expect=unmet)
    assert (report.verdict, report.fault) == ("wrong", fault)
    assert "Got:" in report.message


def test_a_class_an_instance_and_a_method():
    model = Model()
    for given in (Model, model, model.fit):
        assert check_functions(given).fault == "bias-gradient"
    assert (model.w.tolist(), model.b) == ([1, 2, 3], 4)


def test_a_partial_and_a_lambda():
    assert check_functions(partial(penalised, lam=0.5))
    report = check_functions(gradient=lambda w, X, y: X.T @ (X @ w - y))
    assert report.fault == "missing-sigmoid"


def test_a_loop_on_one_line_is_stopped():
    def gradient(w, X, y):
        while True: pass  # noqa: E701  # fmt: skip

    assert "does not finish" in check_functions(gradient).message


def test_a_rate_and_a_count_of_steps_are_not_reported_as_a_penalty_and_a_size():
    def ottimizza(w, X, y, giri, tasso):
        for _ in range(giri):
            w = w - tasso * gradient(w, X, y)

    assert " of (w, X, y);" in check_functions(ottimizza).conventions["ottimizza"]


def test_the_library_passes_its_own_check():
    assert check_functions(logitproof.manual.textbook.propagate).verdict == "unstable"


def test_the_session_is_left_as_it_was(capsys):
    before = (sys.gettrace(), np.empty, input, np.random.get_state()[1].tolist())  # noqa: NPY002
    check_functions(cost, gradient, Model)
    after = (sys.gettrace(), np.empty, input, np.random.get_state()[1].tolist())  # noqa: NPY002
    assert (after, m, capsys.readouterr().out) == (before, 1000, "")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((), {}, "nothing to check"),
        ((np.ones(3),), {}, "without calling it"),
        ((cost,), {"expect": "average"}, "not a convention"),
        ((cost,), {"expect": "mean,sum"}, "only one of mean, sum"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        check_functions(*arguments, **options)


def textbook(w, X, y):
    return -np.mean(y * np.log(sigmoid(X @ w)) + (1 - y) * np.log(1 - sigmoid(X @ w)))


def test_the_textbook_formula_is_called_right_and_can_be_accepted():
    report = check_functions(textbook, gradient)
    assert report.verdict == "unstable"
    assert report.message.startswith("The mathematics is right")
    assert check_functions(textbook, gradient, expect="textbook")
    assert not check_functions(textbook, summed, expect="textbook")


def test_a_logged_cost_may_have_another_scale_unless_that_is_pinned():
    def fit(X, y, rate=0.1):
        w = np.zeros(X.shape[1])
        for _ in range(100):
            w -= rate * summed(w, X, y)
            print(cost(w, X, y))

    report = check_functions(cost, fit)
    assert report
    assert "Remark: The cost in cost is only logged" in report.message
    assert check_functions(cost, fit, expect="mean").fault == "scale"


def test_a_gradient_from_jax_is_judged():
    def loss(w, X, y):
        return jnp.mean(jnp.logaddexp(0, X @ w) - y * (X @ w))

    report = check_functions(cost=loss, gradient=jax.grad(loss))
    assert report
    assert report.conventions["the gradient of loss"].startswith("gradient of")
    assert check_functions(cost=loss, gradient=jax.grad(loss, argnums=1)).verdict != "correct"


def test_a_report_prints_on_a_windows_console(monkeypatch):
    report = check_functions(penalised, expect="lambda/2")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert "λ" in report.message
    assert "\\u03bb" in str(report)
    print(report)


def test_code_that_writes_to_its_probabilities_changes_no_later_call():
    def backward(X, y, probs):
        probs -= y
        return X.T @ probs / len(y)

    def direction(X, y, h):
        return X.T @ (h - y) / len(y)

    assert [check_functions(f).verdict for f in (backward, direction)] == ["correct", "correct"]
