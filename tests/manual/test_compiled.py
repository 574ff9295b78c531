import os
import pickle
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from logitproof import manual
from logitproof.manual import chain_rule, cross_entropy, mse
from logitproof.manual._fast import compiled, one_pass
from logitproof.testing import Case, assert_within, bounds, exact


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


LAYOUTS = {
    "C": lambda X: X,
    "F": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "every other sample": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "some columns of a table": lambda X: np.vstack([X, X]).T.copy()[:, : len(X)].T,
    "read-only and unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f8"),
    "float32": lambda X: X.astype(np.float32),
}


def problem(n, m):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, m)).astype(np.float32).astype(float)
    return Case(rng.normal(size=n), 0.3, X, rng.random(m) < 0.5)


def assert_plain(result, case, module=cross_entropy, name="cross-entropy"):
    loss, dZ = module.loss_and_slope(case.Z, case.Y)
    gradient = np.append(*chain_rule.gradient(dZ, case.X, case.m))
    assert_within(result[0], loss.mean(), 2 * bounds.cost(case, name))
    assert_within(np.append(*result[1]), gradient, 2 * bounds.gradient(case, name))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n", [3, one_pass.NARROW + 1, one_pass.MAX_FEATURES + 1])
def test_any_layout(n, layout):
    case = problem(n, 701)
    X, Y = LAYOUTS[layout](case.X), LAYOUTS[layout](np.array([case.Y, case.Y]))[0]
    assert_plain(manual.cost_and_gradient(case.w, case.b, X, Y), case)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n", "m"), [(1, 500), (one_pass.GROUP, 512), (one_pass.NARROW, 1025)])
def test_edges_of_tiles_and_groups(n, m, order):
    case = problem(n, m)
    result = mse.LOSS.cost_and_gradient(case.w, case.b, np.asarray(case.X, order=order), case.Y)
    assert_plain(result, case, mse, "mse")


@pytest.mark.parametrize("label", [np.nan, np.inf, -1, 0.5, 2, 5e-324, 1 - 2**-53])
def test_no_bad_label_gets_through(label):
    case = problem(3, 701)
    with pytest.raises(ValueError, match=r"^Y "):
        manual.cost(case.w, case.b, case.X, np.append(case.Y[:-1], label))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_logit_that_overflows_is_refused_even_where_its_loss_is_zero(sign):
    X = np.ones((3, 701))
    X[:, 5] = sign * 1e308
    with pytest.raises(ValueError, match="overflow"):
        manual.cost(np.ones(3), 0.0, X, np.ones(701))


def test_a_million_equal_losses_gather_little_rounding():
    """A tile adds at most 512 terms, then a block 128 tiles, then the 16 blocks add up."""
    J = manual.cost(np.zeros(1), 0.0, np.zeros((1, 10**6)), np.zeros(10**6))
    assert_within(J, np.log(2), (512 + 128 + 16) * bounds.EPS / 2 * np.log(2))


def test_compiled_loss_is_within_its_ulps_of_mpmath():
    Z = np.concatenate([np.linspace(-700, 700, 301), np.linspace(-2, 2, 301)])
    true = np.array([exact.per_sample(z, 0)[:2] for z in Z]).T
    found = np.array(cross_entropy.LOSS.loss_and_slope(Z, np.zeros_like(Z)))
    assert_within(found, true, bounds.ULPS["cross-entropy"] * np.spacing(true))


@np.errstate(invalid="ignore")
def test_nan_and_inf_come_through_as_in_numpy():
    Z, Y = np.resize([np.nan, np.inf, -np.inf], 600), np.zeros(600)
    np.testing.assert_equal(
        cross_entropy.LOSS.loss_and_slope(Z, Y), cross_entropy.loss_and_slope(Z, Y)
    )


def test_a_cost_can_be_sent_to_another_process():
    case = problem(3, 701)
    assert case.apply(pickle.loads(pickle.dumps(manual.cost))) == case.apply(manual.cost)


def test_what_cannot_be_compiled_is_refused():
    def branches(x):
        x[0] = 1 if x[0] else 2

    with pytest.raises(TypeError, match="cannot branch"):
        compiled(branches, (), np.ones(1))
    with pytest.raises(TypeError, match="float64"):
        compiled(branches, (), np.ones(1, dtype=np.float32))


def test_subnormal_slopes_are_kept():
    Z = np.linspace(-760, -709, 600)
    found = cross_entropy.LOSS.loss_and_slope(Z, np.zeros(600))
    assert_within(np.array(found), np.exp([Z, Z]), 2 * np.spacing(0.0))


def printed(script, folder):
    start = "import sys, numpy as np, logitproof as lp; from logitproof import manual\n"
    command = [sys.executable, "-c", start + textwrap.dedent(script)]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=60).strip()


def test_small_problems_load_no_compiler(tmp_path):
    script = """
        X, Y = [[1, 2, 3, 4]], [0, 1, 0, 1]
        lp.fit(X, Y), lp.gradient_descent(X, Y), print("llvmlite" in sys.modules)
    """
    assert printed(script, tmp_path) == "False"


def test_numpy_does_the_work_where_compiled_code_may_not_run(tmp_path):
    script = """
        import llvmlite.binding
        def refuse(): raise PermissionError
        llvmlite.binding.check_jit_execution = refuse
        X, Y = np.ones((600, 600)), np.arange(600) % 2
        lp.gradient_descent(X, Y), lp.gradient_descent(X, Y, iterations=2, method="sgd")
        print(f"{manual.cost([0], 0, X[:1], Y):.6f}")
    """
    assert printed(script, tmp_path) == "0.693147"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_another_thread_compiles(tmp_path):
    script = """
        import os, signal, threading
        from logitproof.manual._fast import jit
        jit._COMPILING.acquire()
        threading.Timer(0.1, jit._COMPILING.release).start()
        if not os.fork():
            signal.alarm(30)
            print(f"{manual.cost([0], 0, np.ones((1, 600)), np.ones(600)):.6f}")
    """
    assert printed(script, tmp_path) == "0.693147"


def test_a_call_after_the_main_thread_has_ended(tmp_path):
    script = """
        import atexit
        X, Y = np.ones((1, 100_000)), np.ones(100_000)
        atexit.register(lambda: print(f"{manual.cost([0], 0, X, Y):.6f}"))
    """
    assert printed(script, tmp_path) == "0.693147"
