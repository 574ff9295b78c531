"""The time that `check_gradient` adds to each call of f, beside that of SciPy's checker."""

from functools import partial

import numpy as np
from scipy.optimize import check_grad

from logitproof import check_gradient

from .timing import best_times, duration, print_markdown


def f(x):
    return x @ x + x[0] ** 3


def grad(x):
    return 2 * x + np.r_[3 * x[0] ** 2, np.zeros(x.size - 1)]


def row(n):
    x0 = np.random.default_rng(0).normal(size=n)
    calls = check_gradient(f, grad, x0).evaluations
    contenders = {"f": partial(f, x0), "ours": partial(check_gradient, f, grad, x0)}
    if n <= 20_000:
        contenders["scipy"] = partial(check_grad, f, grad, x0)
    times = best_times(contenders, rounds=3)
    scipy = ["", ""]
    if "scipy" in times:
        scipy = [duration(times["scipy"]), duration(times["scipy"] / (n + 1) - times["f"])]
    added = duration(times["ours"] / calls - times["f"])
    return f"{n:,}", calls, duration(times["ours"]), added, *scipy


def main():
    header = "Parameters", "Calls", "Whole check", "Added per call"
    sizes = 3, 64, 1000, 20_000, 1_000_000
    print_markdown([*header, "SciPy, whole check", "SciPy, added per call"], map(row, sizes))
