"""Random smooth functions, composed by Hypothesis and differentiated by JAX."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from hypothesis import strategies as st

SIZE = 4

# Each is smooth on all the reals. `xp` is NumPy, for values, or jax.numpy, for the truth.
OPERATIONS = {
    "sin": lambda xp, a: xp.sin(a),
    "tanh": lambda xp, a: 2 / (1 + xp.exp(-2 * a)) - 1,
    "exp": lambda xp, a: xp.exp(a),
    "arctan": lambda xp, a: xp.arctan(a),
    "square": lambda xp, a: a * a,
    "log": lambda xp, a: xp.log(1 + a * a),
    "root": lambda xp, a: xp.sqrt(1 + a * a),
    "roll": lambda xp, a: a[np.array([1, 2, 3, 0])],
    "cumsum": lambda xp, a: xp.cumsum(a),
    "add": lambda xp, a, b: a + b,
    "subtract": lambda xp, a, b: a - b,
    "multiply": lambda xp, a, b: a * b,
    "divide": lambda xp, a, b: a / (1 + b * b),
}
_BINARY = ["add", "subtract", "multiply", "divide"]
_UNARY = [name for name in OPERATIONS if name not in _BINARY]


@dataclass(frozen=True)
class Composed:
    """A program: each step applies an operation to earlier results, and then scales it."""

    steps: tuple[tuple[str, tuple[int, ...], float], ...]
    seed: int

    @property
    def x0(self):
        return np.random.default_rng(self.seed).normal(size=SIZE)

    def __call__(self, x, xp=np):
        results = [x]
        for name, inputs, scale in self.steps:
            results.append(scale * OPERATIONS[name](xp, *(results[i] for i in inputs)))
        return results[-1].sum()

    def gradient(self):
        with jax.enable_x64(True):
            return np.array(jax.grad(self)(jnp.asarray(self.x0), jnp))

    def is_finite(self):
        with np.errstate(all="ignore"):
            return bool(np.isfinite(self(self.x0)) and np.isfinite(self.gradient()).all())


@st.composite
def functions(draw):
    steps = []
    for last in range(draw(st.integers(2, 8))):
        name = draw(st.sampled_from(_UNARY + _BINARY))
        inputs = (last, draw(st.integers(0, last))) if name in _BINARY else (last,)
        steps.append((name, inputs, draw(st.sampled_from([1.0, 1.0, -1.0, 0.7, 3.0, 0.01, 40.0]))))
    return Composed(tuple(steps), draw(st.integers(0, 2**32)))


def with_mistake(function):
    """The gradient with one entry off by between 1e-5 and 1 times the largest; and that entry."""
    rng, gradient = np.random.default_rng(function.seed + 1), function.gradient()
    index = int(rng.integers(SIZE))
    gradient[index] += rng.choice([-1, 1]) * 10 ** rng.uniform(-5, 0) * np.abs(gradient).max()
    return gradient, index
