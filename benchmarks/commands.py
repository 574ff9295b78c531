"""The commands that have no peer, timed whole, start-up included. Each is the best of three."""

import subprocess
import sys
import tempfile
from pathlib import Path

from .timing import best_times, duration, print_markdown

EXAMS = Path(__file__).parents[1] / "examples" / "exams.csv"
COMMANDS = [
    "--help",
    "vectors",
    "verify",
    "verify --examples 5",
    "verify --data exams.csv",
    "study",
]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, EXAMS.name).write_bytes(EXAMS.read_bytes())

        def row(command):
            argv = [sys.executable, "-m", "logitproof", *command.split()]
            run = {
                command: lambda: subprocess.run(argv, cwd=scratch, check=True, capture_output=True)
            }
            return f"`logitproof {command}`", duration(best_times(run, rounds=3)[command])

        print_markdown(["Command", "Time"], map(row, COMMANDS))
