"""One report for each student's folder, from the reports on the files in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .report import NOTHING, Report

WORST_FIRST = ["wrong", "unclear", "unstable", "correct"]


def per_folder(reports: Sequence[Report], classes: Sequence[Path]) -> list[Report]:
    """A student is a folder, or a loose file, directly inside one of the `classes`."""
    students: dict[Path, list[Report]] = {}
    for report in reports:
        file = Path(report.file or "")
        student = next((path for path in file.parents if path.parent in classes), file)
        students.setdefault(student, []).append(report)
    return [_worst(student, own) for student, own in students.items()]


def _worst(student: Path, reports: list[Report]) -> Report:
    """A helper is left out: a file with no model in it, or one that is judged where it is used."""
    imported = {name for report in reports for name in report.imports}

    def rank(report: Report) -> tuple[bool, bool, int]:
        is_used = f"{Path(report.file or '').stem}.py" in imported and report.verdict != "wrong"
        return report.message.startswith(NOTHING), is_used, WORST_FIRST.index(report.verdict)

    worst = min(reports, key=rank)
    name = Path(worst.file or "").relative_to(student)
    if not name.parts:
        return worst
    place = worst.place and (worst.place if ".py, " in worst.place else f"{name}, {worst.place}")
    return replace(worst, file=str(student), place=place, message=f"{name}: {worst.message}")
