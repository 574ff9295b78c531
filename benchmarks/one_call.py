"""One `cost_and_gradient` call, against scikit-learn's `LinearModelLoss` and jitted JAX.

Each peer gets X in the layout that it prefers to see, with no copy inside the timing: JAX has X and
Y on its device already. All three take the parameters from NumPy and return NumPy, as they would
inside an optimiser. Neither peer validates its input.
"""

import jax
import jax.numpy as jnp
import numpy as np
from sklearn._loss import HalfBinomialLoss
from sklearn.linear_model._linear_loss import LinearModelLoss

from logitproof import manual

from .timing import best_times, duration, print_markdown

SHAPES = [(100, 2), (1_000, 10), (10_000, 50), (209, 12_288), (100_000, 3), (1_000_000, 5)]
SHAPES += [(1_000_000, 20), (100_000, 200), (200_000, 500)]


@jax.jit
@jax.value_and_grad
def _by_jax(theta, rows, Y):
    Z = rows @ theta[:-1] + theta[-1]
    return jnp.mean(jnp.logaddexp(0, Z) - Y * Z)


def _row(m, n, order):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, m)) if order == "C" else rng.normal(size=(m, n)).T
    Y, theta = rng.integers(2, size=m).astype(float), rng.normal(size=n + 1) / np.sqrt(n)
    w, b, rows = theta[:-1], float(theta[-1]), X.T
    by_sklearn = LinearModelLoss(HalfBinomialLoss(), fit_intercept=True).loss_gradient
    resident = jnp.asarray(rows), jnp.asarray(Y)

    def with_jax():
        J, gradient = _by_jax(theta, *resident)
        return float(J), np.asarray(gradient)

    ours = np.append(*manual.gradient(w, b, X, Y))
    for _, theirs in by_sklearn(theta, rows, Y), with_jax():
        np.testing.assert_allclose(theirs, ours, atol=1e-12)
    times = best_times(
        {
            "ours": lambda: manual.cost_and_gradient(w, b, X, Y),
            "sklearn": lambda: by_sklearn(theta, rows, Y),
            "jax": with_jax,
        },
        rounds=3,
    )
    ratio = min(times["sklearn"], times["jax"]) / times["ours"]
    return f"{m:,} × {n:,}", order, *map(duration, times.values()), f"{ratio:.1f}×"


def main() -> None:
    with jax.enable_x64(True):
        print_markdown(
            ["Samples × features", "Order of X", "logitproof", "scikit-learn", "JAX", "Speed-up"],
            (_row(m, n, order) for m, n in SHAPES for order in "CF"),
        )
