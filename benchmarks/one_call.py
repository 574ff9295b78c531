"""One `cost_and_gradient` call, against scikit-learn's `LinearModelLoss` and jitted JAX.

All get X in the same memory order, with no copy inside the timing: JAX has X and Y on its device
already. All take the parameters from NumPy and return NumPy, as they would inside an optimiser.
Neither peer validates its input. JAX runs the usual `logaddexp`, and a loss tuned to one `exp`.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from sklearn._loss import HalfBinomialLoss
from sklearn.linear_model._linear_loss import LinearModelLoss

from logitproof import manual
from logitproof.autodiff import cross_entropy

from .timing import best_times, duration, print_markdown

TALL_AND_NARROW = [(100_000, 3), (100_000, 20), (1_000_000, 2), (1_000_000, 5), (1_000_000, 20)]
OTHERS = [(100, 2), (1_000, 10), (1_000, 40), (10_000, 50), (209, 12_288), (1_500, 3_000)]
OTHERS += [(10_000, 200), (30_000, 100), (100_000, 200), (200_000, 500)]


def _usual(Z, Y):
    return jnp.logaddexp(0, Z) - Y * Z


@partial(jax.jit, static_argnums=(1, 2))
@jax.value_and_grad
def _by_jax(theta, loss, order, X, Y):
    """JAX's arrays are always in C order, so an X in F order is given to it transposed."""
    return jnp.mean(loss((theta[:-1] @ X if order == "C" else X @ theta[:-1]) + theta[-1], Y))


def _row(m, n, order):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, m)) if order == "C" else rng.normal(size=(m, n)).T
    Y, theta = rng.integers(2, size=m).astype(float), rng.normal(size=n + 1) / np.sqrt(n)
    w, b = theta[:-1], float(theta[-1])
    by_sklearn = LinearModelLoss(HalfBinomialLoss(), fit_intercept=True).loss_gradient
    resident = jnp.asarray(X if order == "C" else X.T), jnp.asarray(Y)

    def with_jax(loss):
        J, gradient = _by_jax(theta, loss, order, *resident)
        return float(J), np.asarray(gradient)

    peers = {
        "sklearn": partial(by_sklearn, theta, X.T, Y),
        "jax": partial(with_jax, _usual),
        "tuned": partial(with_jax, cross_entropy.loss),
    }
    gradient = np.append(*manual.gradient(w, b, X, Y))
    for peer in peers.values():
        np.testing.assert_allclose(peer()[1], gradient, atol=1e-12)
    times = best_times({"ours": partial(manual.cost_and_gradient, w, b, X, Y), **peers}, rounds=4)
    ours, sklearn, usual, tuned = times.values()
    cells = [*map(duration, (ours, sklearn, usual)), f"{min(sklearn, usual) / ours:.2f}×"]
    return f"{m:,} × {n:,}", order, *cells, duration(tuned), f"{tuned / ours:.2f}×"


def main() -> None:
    header = ["Samples × features", "Order", "logitproof", "scikit-learn", "JAX", "Speed-up"]
    with jax.enable_x64(True):
        print_markdown(
            [*header, "Tuned JAX", "Over it"],
            (_row(m, n, order) for m, n in TALL_AND_NARROW + OTHERS for order in "CF"),
        )
