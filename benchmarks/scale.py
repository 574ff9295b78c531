"""Time and peak memory of `train` and `predict` on HDF5 files of up to 2 GB. Needs a Unix."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from logitproof import fit, load

from .timing import duration, print_markdown

FEATURES = 25
BLOCK = 100_000

# A process inherits its parent's record of peak memory, so a small one starts and measures it.
MEASURE = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "logitproof", *sys.argv[1:]], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
"""


def _write(path: Path, m: int) -> None:
    rng = np.random.default_rng(0)
    w = rng.normal(size=FEATURES) / 3
    with h5py.File(path, "w") as file:
        X, y = file.create_dataset("X", (m, FEATURES), "f8"), file.create_dataset("y", (m,), "i1")
        for start in range(0, m, BLOCK):
            X[start : start + BLOCK] = rows = rng.normal(size=(BLOCK, FEATURES))
            y[start : start + BLOCK] = rng.logistic(size=BLOCK) < rows @ w


def _run(*arguments: object, keep: bool) -> tuple[bytes, list[str]]:
    """A command's output, if kept, and its time and peak memory."""
    command = [sys.executable, "-c", MEASURE, *map(str, arguments)]
    output = subprocess.PIPE if keep else subprocess.DEVNULL
    start = time.perf_counter()
    done = subprocess.run(command, check=True, stdout=output, stderr=subprocess.PIPE)
    peak = int(done.stderr.split()[-1])
    return done.stdout, [duration(time.perf_counter() - start), f"{peak / 1e6:.0f} MB"]


def _rows(folder: Path) -> Iterator[list[str]]:
    path, model = folder / "data.h5", folder / "model.h5"
    for m in (10**5, 10**6, 10**7):
        _write(path, m)
        report, training = _run("train", path, "--save", model, "--json", keep=True)
        _, predicting = _run("predict", model, path, keep=False)
        data = load(path)
        w = list(json.loads(report)["coefficients"].values())
        gap = np.abs(w / fit(data.X, data.Y).w - 1).max()
        yield [
            f"{m:,}",
            f"{path.stat().st_size / 1e6:,.0f} MB",
            *training,
            *predicting,
            f"{gap:.0e}",
        ]


def main() -> None:
    header = ["Rows", "File", "`train`", "Peak", "`predict`", "Peak", "w against a fit in memory"]
    with tempfile.TemporaryDirectory() as folder:
        print_markdown(header, _rows(Path(folder)))
