"""One report for each student's folder, from the reports on the files in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..run.files import SKIPPED
from .report import NO_SUCH, NOTHING, Report

NO_CODE = "The folder holds no .py or .ipynb file."
WORST_FIRST = ["wrong", "unclear", "unstable", "correct"]


def per_folder(reports: Sequence[Report], classes: Sequence[Path]) -> list[Report]:
    """A student is a folder, or a loose file, directly inside one of the `classes`."""
    inside = (path for folder in classes for path in folder.glob("[!.]*/"))
    students = {path: list[Report]() for path in inside if path.name not in SKIPPED}
    for report in reports:
        file = Path(report.file or "")
        student = next((path for path in [file, *file.parents] if path.parent in classes), file)
        students.setdefault(student, []).append(report)
    return [_worst(student, students[student]) for student in sorted(students)]


def _worst(student: Path, reports: list[Report]) -> Report:
    """A helper is left out: a file with no model in it, or one that is judged where it is used."""
    imported = {name for report in reports for name in report.imports}

    def rank(report: Report) -> tuple[bool, bool, int]:
        is_used = f"{Path(report.file or '').stem}.py" in imported and report.verdict != "wrong"
        is_empty = report.message.startswith((NOTHING, NO_SUCH))
        return is_empty, is_used, WORST_FIRST.index(report.verdict)

    worst = min(reports, key=rank, default=Report("unclear", NO_CODE, str(student)))
    name = Path(worst.file or "").relative_to(student)
    if not name.parts:
        return worst
    place = worst.place and (worst.place if ".py, " in worst.place else f"{name}, {worst.place}")
    return replace(worst, file=str(student), place=place, message=f"{name}: {worst.message}")
