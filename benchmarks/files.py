"""Whole commands on CSV files, from start-up to exit, against the same job as a script."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from logitproof import load

from .timing import best_times, duration, print_markdown

# scikit-learn's default solver, unpenalised, and with no standard errors to compute.
TRAIN = """
import pickle, sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss
table = pd.read_csv(sys.argv[1])
y = table.pop(table.columns[-1]) == "yes"
X = pd.get_dummies(table, drop_first=True)
model = LogisticRegression(C=float("inf")).fit(X, y)
A = model.predict_proba(X)[:, 1]
print(model.coef_, log_loss(y, A), confusion_matrix(y, A > 0.5))
open(sys.argv[2], "wb").write(pickle.dumps(model))
"""
PREDICT = """
import pickle, sys
import numpy as np, pandas as pd
model = pickle.loads(open(sys.argv[2], "rb").read())
X = pd.get_dummies(pd.read_csv(sys.argv[1]).iloc[:, :-1], drop_first=True)
A = model.predict_proba(X)[:, 1]
table = pd.DataFrame({"probability": A, "label": np.where(A > 0.5, "yes", "no")})
table.to_csv(sys.stdout, index=False)
"""


def _table(m: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, 10)).round(5)
    table = pd.DataFrame(X).add_prefix("measure")
    table["city"] = rng.choice(["Lima", "New York", "Oslo"], m)
    table["outcome"] = np.where(rng.logistic(size=m) < X @ rng.normal(size=10), "yes", "no")
    return table


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def _rows(folder: Path) -> Iterator[list[str]]:
    big, european = folder / "big.csv", folder / "european.csv"
    table = _table(1_000_000)
    table.to_csv(big, index=False)
    table.to_csv(european, index=False, sep=";", decimal=",")
    model, pickled = folder / "model.h5", folder / "model.pickle"
    jobs = {}
    for size, path in {"200 × 3": Path("examples/exams.csv"), "1,000,000 × 12": big}.items():
        jobs[f"`train --save`, {size}"] = (
            partial(_python, "-m", "logitproof", "train", path, "--save", model),
            partial(_python, "-c", TRAIN, path, pickled),
        )
        jobs[f"`predict`, {size}"] = (
            partial(_python, "-m", "logitproof", "predict", model, path),
            partial(_python, "-c", PREDICT, path, pickled),
        )

    def pandas_load(path: Path, **form: str) -> object:
        return pd.get_dummies(pd.read_csv(path, **form), drop_first=True).to_numpy(float)

    jobs["`load`, 1,000,000 × 12"] = (partial(load, big), partial(pandas_load, big))
    jobs["`load`, the same with decimal commas"] = (
        partial(load, european),
        partial(pandas_load, european, sep=";", decimal=","),
    )
    for job, (ours, theirs) in jobs.items():
        times = best_times({"ours": ours, "theirs": theirs}, rounds=3)
        yield [job, *map(duration, times.values()), f"{times['theirs'] / times['ours']:.1f}×"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ["Job", "logitproof", "pandas and scikit-learn", "Speed-up"]
        print_markdown(header, _rows(Path(folder)))
