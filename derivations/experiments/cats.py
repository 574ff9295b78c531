"""Chapter 5's run on the cats. The pictures are not ours to ship, so cats.json has the results."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from logitproof import manual
from logitproof._types import Array
from logitproof.training import Descent, gradient_descent, smoothness

from ._text import fixed

STORE = Path(__file__).with_suffix(".json")
RATE, STEPS, DRAWN = 0.005, 2000, 400


def as_columns(pictures: Array) -> Array:
    """What `logitproof.load` does with pictures."""
    return pictures.reshape(len(pictures), -1).T / 255


def measure(folder: Path) -> dict[str, Any]:
    """What cats.json holds, from train_catvnoncat.h5 and test_catvnoncat.h5 in this folder."""
    from logitproof.data import load

    train, test = (load(folder / f"{part}_catvnoncat.h5") for part in ("train", "test"))
    shuffled = np.random.default_rng(0).permutation(train.Y)
    run, on_noise = (gradient_descent(train.X, Y, RATE, STEPS) for Y in (train.Y, shuffled))
    rises = np.flatnonzero(np.diff(run.costs) > 0) + 1

    def accuracy(run: Descent, X: Any, Y: Any) -> str:
        return f"{np.mean(manual.predict(run.w, run.b, X) == Y):.0%}"

    L, (n, m) = smoothness(train.X), train.X.shape
    numbers = {
        "n": f"{n:,}",
        "m": str(m),
        "shape": f"({n}, {m})",
        "rank": str(np.linalg.matrix_rank(train.X.T @ train.X)),
        "test": str(test.Y.size),
        "first": fixed(run.costs[0], 6),
        "last": fixed(run.costs[-100], 6),
        "L": fixed(L, 1),
        "limit": fixed(2 / L, 4),
        "rises": str(np.sum(rises <= 300)),
        "peak": fixed(run.costs.max(), 2),
        "last_rise": str(rises[-1]),
        "train_accuracy": accuracy(run, train.X, train.Y),
        "test_accuracy": accuracy(run, test.X, test.Y),
        "test_share": f"{test.Y.mean():.0%}",
        "shuffled": accuracy(on_noise, train.X, shuffled),
    }
    return {"numbers": numbers, "costs": run.costs[: DRAWN + 1].round(4).tolist()}


def stored() -> Any:
    return json.loads(STORE.read_text(encoding="utf-8"))
