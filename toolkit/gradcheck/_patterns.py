"""What the wrong entries have in common, which usually names the mistake."""

import math
from collections.abc import Iterator

import numpy as np

from ._layout import Array
from ._survey import Survey


def describe(survey: Survey) -> str:
    """A sentence or two on the pattern of the errors, or "" if they have none."""
    return " ".join(filter(None, [next(_mistakes(survey), ""), _place(survey)]))


def _mistakes(survey: Survey) -> Iterator[str]:
    """Each known kind of mistake that accounts for every wrong entry, the likeliest first."""
    problem = survey.problem
    at = np.array([index for index, entry in survey.entries.items() if entry.is_wrong], dtype=int)
    if not at.size:
        return
    claimed = problem.claimed[at]
    measured = np.array([survey.entries[index].slope for index in at])
    tolerance = np.array([survey.entries[index].tolerance for index in at])
    # An entry that is only just wrong fits any story.
    witnesses = np.count_nonzero(np.abs(claimed - measured) > 10 * tolerance)

    def explains(corrected: Array) -> bool:
        return bool(np.all(np.abs(corrected - measured) <= tolerance))

    def common_ratio(values: Array, basis: Array) -> float:
        """The c for which values = c · basis within the tolerances, or NaN."""
        low = np.max(values / basis - tolerance / np.abs(basis))
        high = np.min(values / basis + tolerance / np.abs(basis))
        return float(low + high) / 2 if low <= high and witnesses >= 2 else math.nan

    if not np.isfinite(claimed).all():
        yield "The gradient holds NaN or inf where f is finite: look for an overflow or a 0/0."
    if not claimed.any():
        yield "The claim is 0 where f has a slope: never filled in, detached, or rounded away."
    if witnesses and explains(-claimed):
        yield "The sign is flipped."
    if witnesses and explains(claimed / 2):
        yield "The claim is 2 times the true slope: a factor of 1/2 is missing."
    if witnesses and explains(claimed * 2):
        yield "The claim is 1/2 of the true slope: a factor of 2 is missing."
    if witnesses >= 2:
        for name, corrected in _transpositions(survey, int(at[0])):
            if explains(corrected[at]):
                yield f"The gradient for {name} is transposed."
    if math.isfinite(ratio := common_ratio(measured, claimed)):
        yield _constant_factor(ratio)
    if math.isfinite(rate := common_ratio(measured - claimed, problem.x[at])):
        if rate > 0:
            yield f"The claim lacks a term {rate:.4g}·x: is an L2 penalty in f left out of it?"
        yield f"The claim has an extra term {-rate:.4g}·x: is it penalising what f does not?"
    if np.all(np.abs(claimed - measured) < 1e-4 * np.abs(problem.claimed).max()) and at.size > 1:
        yield "The errors are small. If an iterative solver is involved, tighten its tolerance."


def _constant_factor(ratio: float) -> str:
    """Words for true slope = ratio · claim."""
    if not ratio:
        return "f does not depend on these entries, but the claim is not 0."
    count = max(abs(ratio), 1 / abs(ratio))
    if ratio < 0 or count < 2.5 or abs(count - round(count)) > 1e-4 * count:
        return f"The claim is {1 / ratio:.7g} times the true slope: a constant factor."
    if ratio < 1:
        return f"The claim is {count:.0f} times the true slope: a sum where f has a mean (1/m)?"
    return f"The claim is 1/{count:.0f} of the true slope: a mean (1/m) where f has a sum?"


def _transpositions(survey: Survey, index: int) -> Iterator[tuple[str, Array]]:
    """The claim with the block at `index` transposed, for each matrix that the block might be."""
    block = survey.problem.layout.block_of(index)
    size = math.prod(block.shape)
    for rows in (np.flatnonzero(size % np.arange(2, size // 2 + 1) == 0) + 2).tolist():
        corrected = survey.problem.claimed.copy()
        corrected[block.span] = corrected[block.span].reshape(-1, rows).T.ravel()
        yield f"{block.name}, as a {rows} × {size // rows} matrix,", corrected


def _place(survey: Survey) -> str:
    wrong = np.array(list(survey.wrong))
    blocks = [
        block
        for block in survey.problem.layout.blocks
        if np.any((block.span.start <= wrong) & (wrong < block.span.stop))
    ]
    if 0 < len(blocks) <= 3 and survey.holds_outside([block.span for block in blocks]):
        return f"The errors are in {' and '.join(block.name for block in blocks)} only."
    return ""
