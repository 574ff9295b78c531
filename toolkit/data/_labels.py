"""Labels and categories: which spellings are the same word, and which label is class 1."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from ._dataset import listing, quoted

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\ufeff"))


def tidy(text: str) -> str:
    """Text with no stray spaces, and its accents in one form."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def key(text: str) -> tuple[float, str]:
    """Equal for two spellings of one label. Numbers sort by size, and before words."""
    word = unicodedata.normalize("NFKC", tidy(text)).casefold()
    word = word.rstrip(".") or word
    signed = re.sub(r"^\((.*)\)$|^(.+)-$|^−(.*)", r"-\1\2\3", word)
    try:
        number = float(re.sub(r",(?!\d{3}$)", ".", signed))
    except ValueError:
        return math.inf, word
    return (number, "") if math.isfinite(number) and "_" not in word else (math.inf, word)


def spellings(counts: Mapping[str, int]) -> list[Counter[str]]:
    """The spellings of each distinct label, with their counts, in the labels' sort order."""
    groups: dict[tuple[float, str], Counter[str]] = {}
    for text, count in counts.items():
        groups.setdefault(key(text), Counter())[tidy(text)] += count
    return [groups[label] for label in sorted(groups)]


def usual(group: Counter[str]) -> str:
    """The most frequent spelling."""
    return min(group, key=lambda text: (-group[text], text))


def two_classes(
    counts: Mapping[str, int], target: str, line: Callable[[str], int] | None = None
) -> tuple[str, str]:
    """The labels of class 0 and class 1, which is the larger number or the later word.

    `line` finds a label in the file, so that a stray one can be pointed out.
    """
    groups = spellings(counts)
    if len(groups) == 2:
        return usual(groups[0]), usual(groups[1])
    if len(groups) == 1:
        raise ValueError(
            f"the target {quoted(target)} has only one class, {quoted(usual(groups[0]))}, and a "
            "fit needs two; add samples of the other class, or name another target with --target"
        )
    groups.sort(key=Counter.total, reverse=True)
    tally = ", ".join(f"{quoted(usual(group))} ({group.total():,}×)" for group in groups[:5])
    if len(groups) > 5:
        tally += " and more"
    elif line:
        tally += f", the last of them on line {line(usual(groups[-1]))}"
    raise ValueError(
        f"the target {quoted(target)} has more than two classes: {tally}; "
        "recode them as two, or name another target with --target"
    )


def positions(texts: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each text is among the known ones: as written, or else in another spelling; or −1."""
    exact = {text: i for i, text in enumerate(known)}
    keys = [key(text) for text in known]
    repeats = Counter(keys)
    loose = {label: i for i, label in enumerate(keys) if repeats[label] == 1}
    return [exact.get(tidy(text), loose.get(key(text), -1)) for text in texts]


def unknown_label(label: str, classes: Sequence[str]) -> str:
    """What to say of a test file's label that training never saw."""
    return (
        f"the label {quoted(label)} is neither of the training labels, {listing(classes)}; "
        "recode it as one of them"
    )
