"""`logitproof check` on labelled files: how often it is right, and how long it takes.

    python -m benchmarks.source_check [FOLDER...]

A folder holds a labels.json: a list of objects with `file`, `verdict`, `fault` and perhaps
`other_verdict`, where two can be defended. With no folder, the sets in
tests/sourcecheck/submissions are scored. Each disagreement is listed after the tables.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from .timing import duration, print_markdown

SETS = Path(__file__).parents[1] / "tests" / "sourcecheck" / "submissions"
SOUND = ("correct", "unstable")
Entry = dict[str, str]  # A label or a report.


def check(*files: Path) -> tuple[list[Entry], float]:
    """The command's reports, and the seconds that it took from start to finish."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "logitproof", "check", "--json", *files]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    return json.loads(output), time.perf_counter() - start


def score(pairs: Sequence[tuple[Entry, Entry]], *keys: str) -> list[object]:
    """Verdicts right, falsely accused, and wrong but passed, allowing a label's `keys`."""
    missed = [
        (label["verdict"], report["verdict"])
        for label, report in pairs
        if report["verdict"] not in map(label.get, keys)
    ]
    return [
        f"{len(pairs) - len(missed)} of {len(pairs)}",
        sum(wanted in SOUND and got == "wrong" for wanted, got in missed),
        sum(wanted == "wrong" and got in SOUND for wanted, got in missed),
    ]


def main(folders: Sequence[Path] = ()) -> None:
    scores, times, disagreements = [], [], []
    for folder in folders or [labels.parent for labels in sorted(SETS.glob("*/labels.json"))]:
        labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
        files = [folder / label["file"] for label in labels]
        reports, together = check(*files)
        alone = [check(file)[1] for file in files]
        times.append(
            [folder.name, *map(duration, (statistics.median(alone), max(alone), together))]
        )

        pairs = list(zip(labels, reports, strict=True))
        named = [label["fault"] == report["fault"] for label, report in pairs if label["fault"]]
        scores.append([folder.name, *score(pairs, "verdict"), f"{sum(named)} of {len(named)}"])
        if any(label.get("other_verdict") for label in labels):
            lenient = score(pairs, "verdict", "other_verdict")
            scores.append([f"{folder.name}, allowing a second verdict", *lenient, ""])
        for label, report in pairs:
            wanted, got = ((entry["verdict"], entry["fault"]) for entry in (label, report))
            if wanted != got:
                disagreements.append(f"- {folder.name}/{label['file']}: {got}, labelled {wanted}")

    header = ["Set", "Verdicts right", "Falsely accused", "Wrong but passed", "Faults named"]
    print_markdown(header, scores)
    print()
    print_markdown(["Set", "One file, median", "One file, slowest", "All in one command"], times)
    print("", *disagreements, sep="\n")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
