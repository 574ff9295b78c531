import ast
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from logitproof import autodiff, manual
from logitproof.testing import Case, assert_within, bounds


def test_takes_only_validation_from_manual_and_has_no_custom_rule():
    for path in Path(autodiff.__file__).parent.glob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert "custom_" not in source
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom) and "manual" in ast.unparse(node):
                assert "_validation" in ast.unparse(node)


def test_float64_does_not_leak_into_the_callers_jax():
    with jax.enable_x64(False):
        assert autodiff.cost([0], 0, [[1]], [1]) == np.log(2)
        assert jnp.ones(1).dtype == np.float32


def test_problems_too_large_to_be_padded():
    rng = np.random.default_rng(0)
    case = Case(rng.normal(size=11), 0.3, rng.normal(size=(11, 40)), rng.random(40) < 0.5, 0.1)
    for name in "gradient", "hessian":
        by_hand, by_jax = (case.apply(getattr(side, name)) for side in (manual, autodiff))
        assert_within(by_hand, by_jax, 2 * getattr(bounds, name)(case))
