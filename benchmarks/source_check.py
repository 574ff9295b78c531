"""`logitproof check` on the labelled submissions: how often it is right, and how long it takes."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from .timing import duration, print_markdown

SETS = Path(__file__).parents[1] / "tests" / "sourcecheck" / "submissions"


def check(*paths: Path) -> tuple[list[dict[str, str]], float]:
    """The command's results, and the seconds that it took from start to finish."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "logitproof", "check", "--json", *paths]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    return json.loads(output), time.perf_counter() - start


def measure(folder: Path) -> list[object]:
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    files = [folder / label["file"] for label in labels]
    reports, together = check(*files)
    alone = [check(file)[1] for file in files]
    pairs = list(zip(labels, reports, strict=True))
    faulty = [(label, report) for label, report in pairs if label["fault"]]
    sound = ("correct", "unstable")
    return [
        folder.name,
        f"{sum(label['verdict'] == report['verdict'] for label, report in pairs)} of {len(pairs)}",
        f"{sum(label['fault'] == report['fault'] for label, report in faulty)} of {len(faulty)}",
        sum(label["verdict"] in sound and report["verdict"] == "wrong" for label, report in pairs),
        sum(label["verdict"] == "wrong" and report["verdict"] in sound for label, report in pairs),
        duration(statistics.median(alone)),
        duration(max(alone)),
        duration(together),
    ]


def main() -> None:
    header = ["Set", "Verdicts right", "Faults named", "Falsely accused", "Wrong but passed"]
    header += ["One file, median", "One file, slowest", "Whole set"]
    print_markdown(header, (measure(SETS / name) for name in ("first", "second")))
