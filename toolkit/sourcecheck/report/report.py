"""The result of a check."""

import sys
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["correct", "unstable", "wrong", "unclear"]
NOTHING = "No cost or gradient of logistic regression was found in any function or training loop."
NO_SUCH = "There is no function named"


@dataclass(frozen=True)
class Report:
    """The verdict on one file, or on some live functions. It prints as its message."""

    verdict: Verdict
    message: str
    file: str | None = None
    fault: str | None = None  # None unless the mistake is of a known kind.
    where: str | None = None  # "cost", "gradient" or "predict".
    function: str | None = None
    place: str | None = None  # "line 12", or "cell 4, line 1".
    conventions: dict[str, str] = field(default_factory=dict)  # For each function checked.
    not_checked: dict[str, str] = field(default_factory=dict)  # For each of the others, why.
    imports: list[str] = field(default_factory=list)  # The project's modules that it loaded.

    def __bool__(self) -> bool:
        """Whether the verdict is "correct", so that a report can be asserted."""
        return self.verdict == "correct"

    def __repr__(self) -> str:
        headline = self.verdict + (f" ({self.fault})" if self.fault else "")
        text = f"{f'{self.file}: ' if self.file else ''}{headline}\n{self.message}"
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return text.encode(encoding, "backslashreplace").decode(encoding)
