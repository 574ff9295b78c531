"""Check files, each in a child process of its own."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..models.expectations import expectations
from ..report.report import Report

TIMEOUT, MEMORY = 30.0, 2048  # Seconds and MiB, for each file.
SUFFIXES = (".py", ".ipynb")
SKIPPED = ("__pycache__", "__MACOSX", "__init__.py", "site-packages", "venv", "node_modules")
LOST = Report("unclear", "The process that runs the files ended early. Check this one alone.")
ENVIRONMENT = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    **{"JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": ""},  # The inputs are made on the processor.
    **{"JAX_ENABLE_X64": "1", "JAX_TRACEBACK_FILTERING": "off"},
    **{"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"},
}


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files named, and those at any depth in the folders named, but for hidden ones."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise ValueError(f"{path}: no such file or folder")
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        if not (found := [file for file in found if _is_submission(file, path)]):
            lack = "holds no .py or" if path.is_dir() else "is not a .py file, a folder or an"
            raise ValueError(f"{path} {lack} .ipynb notebook")
        files += found
    return list(dict.fromkeys(files))


def _is_submission(file: Path, folder: Path) -> bool:
    hidden = any(part[0] == "." or part in SKIPPED for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and file.is_file() and not hidden


def check_files(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    cost: str | None = None,
    gradient: str | None = None,
    expect: str | Iterable[str] = (),
    timeout: float = TIMEOUT,
    memory: int = MEMORY,
    on_report: Callable[[Report], object] = lambda report: None,
) -> list[Report]:
    """One report for each file, in order. The code is executed, and this is no sandbox.

    `cost` and `gradient` name the functions, and `expect` pins a convention, as in "mean,descent".
    Each file gets `timeout` seconds and, on Linux, `memory` MiB.
    """
    if not 0 < timeout < math.inf or memory < 256:
        raise ValueError(
            "the timeout must be a positive number of seconds, and the memory at least 256 MiB"
        )
    files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    options = {"cost": cost, "gradient": gradient, "expect": expectations(expect)}
    server: Any = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.server"],
        env=os.environ | ENVIRONMENT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,  # So that it outlives a signal to us, and clears up.
    )
    reports = []
    with server:
        pickle.dump((files, options | {"timeout": timeout, "memory": memory}), server.stdin)
        server.stdin.flush()
        for file in files:
            report = pickle.load(server.stdout) if server.stdout.peek() else LOST
            reports.append(replace(report, file=str(file)))
            on_report(reports[-1])
    return reports
