from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from logitproof import manual
from logitproof.manual._fast import threads

SHAPES = [(2, 100_001), (40, 70_001), (2_100, 1_101)]


def problem(n, m):
    rng = np.random.default_rng(0)
    X = rng.integers(256, size=(n, m), dtype=np.uint8)
    return rng.normal(size=n) / (100 * n), 0.1, X, rng.integers(2, size=m, dtype=np.uint8)


@pytest.mark.parametrize("shape", SHAPES)
def test_results_repeat_exactly_on_any_number_of_threads(shape, monkeypatch):
    args = problem(*shape)
    threaded = manual.cost_and_gradient(*args)
    monkeypatch.setattr(threads, "THREADS", 1)
    np.testing.assert_equal(manual.cost_and_gradient(*args), threaded)


@pytest.mark.parametrize("shape", SHAPES)
def test_predictions_keep_their_order(shape):
    w, b, X, _ = problem(*shape)
    np.testing.assert_array_equal(manual.predict(w, b, X), w @ X + b > 0)


@pytest.mark.parametrize("column", [0, 50_000, -1])
@pytest.mark.parametrize("shape", SHAPES[:2])
def test_bad_values_are_found_in_any_block(shape, column):
    w, b, X, Y = problem(*shape)
    bad_X, bad_Y = X.astype(float), Y.copy()
    bad_X[0, column], bad_Y[column] = np.inf, 2
    with pytest.raises(ValueError, match="X contains NaN or inf"):
        manual.gradient(w, b, bad_X, Y)
    with pytest.raises(ValueError, match="label 2"):
        manual.gradient(w, b, X, bad_Y)


def test_blas_gets_its_threads_back_after_overlapping_calls_and_errors():
    w, b, X, Y = problem(*SHAPES[0])
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as callers:
        before = threadpool_info()
        calls = [callers.submit(manual.cost, w, b, X, Y + k % 2) for k in range(12)]
        assert sum(isinstance(call.exception(), ValueError) for call in calls) == 6
        assert threadpool_info() == before
