"""Gradient descent against the loop that one would write, and scikit-learn's compiled SGD."""

import warnings
from functools import partial

import numpy as np

from logitproof import fit, gradient_descent, manual

from .fit_tables import cats, correlated
from .timing import best_times, duration, print_markdown


def plain_loop(X, Y, rate, steps):
    n, m = X.shape
    w, b, costs = np.zeros(n), 0.0, []
    for _ in range(steps):
        A = 1 / (1 + np.exp(-(w @ X + b)))
        costs.append(-np.mean(Y * np.log(A) + (1 - Y) * np.log(1 - A)))
        w, b = w - rate * (X @ (A - Y)) / m, b - rate * np.mean(A - Y)
    return w, b


def plain_sgd(X, Y, rate, epochs):
    w, b, rng = np.zeros(len(X)), 0.0, np.random.default_rng(0)
    for _ in range(epochs):
        for i in rng.permutation(len(Y)):
            x = X[:, i]
            error = 1 / (1 + np.exp(-(w @ x + b))) - Y[i]
            w, b = w - rate * error * x, b - rate * error
    return w, b


def compiled_sgd(X, Y, rate, epochs):
    from sklearn.linear_model import SGDClassifier

    model = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=rate, max_iter=epochs, tol=None
    ).fit(X.T, Y)
    return model.coef_[0], model.intercept_[0]


def row(work, ours, name, peer):
    times = best_times({"ours": ours, "peer": peer}, rounds=4, budget=0.3)
    ratio = times["peer"] / times["ours"]
    return [work, duration(times["ours"]), name, duration(times["peer"]), f"{ratio:.3g}×"]


def rows():
    label, X, Y = cats()
    rate = 0.005 if label == "the cats" else 0.001  # Noise is chaotic at the cats' rate.
    ours, peer = partial(gradient_descent, X, Y, rate, 2000), partial(plain_loop, X, Y, rate, 2000)
    np.testing.assert_allclose(ours().w, peer()[0], atol=1e-12)
    yield row(f"2,000 batch steps, {label}", ours, "NumPy loop", peer)

    for n, m, steps in (2, 100, 2000), (20, 100_000, 100):
        X, Y = correlated(n, m)
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
        ours, peer = (partial(run, X, Y, 0.1, steps) for run in (gradient_descent, plain_loop))
        yield row(f"{steps:,} batch steps, {m:,} × {n}", ours, "NumPy loop", peer)

    work, ours = (
        "2 SGD epochs, 100,000 × 20",
        partial(gradient_descent, X, Y, 0.001, 2, method="sgd"),
    )
    yield row(work, ours, "NumPy loop", partial(plain_sgd, X, Y, 0.001, 2))
    compiled = partial(compiled_sgd, X, Y, 0.001, 2)
    yield row(work, ours, "SGDClassifier", compiled)

    ours = partial(gradient_descent, X, Y, None, 2, method="minibatch", batch_size=128)
    assert fit(X, Y).cost < ours().cost < manual.cost(*compiled(), X, Y)
    yield row("2 mini-batch epochs of 128, to a lower cost", ours, "SGDClassifier", compiled)


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        print_markdown(["Work", "logitproof", "Peer", "Time", "Ratio"], rows())
