"""Dates and timestamps, as days since 1970 began. A time with no zone is taken as UTC."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa

from .._dataset import Array, quoted
from ._cells import Cells, to_numpy

ISO = "%Y-%m-%d"
_FORMS = [
    ISO,
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
]
_TIME = re.compile(
    r"[T, ]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s?([ap]m)?"
    r" ?(?:UTC|GMT|Z)?(?:([-+])(\d\d?):?(\d\d)?)?$",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**16)
def _midnight(date: str, form: str) -> float:
    try:
        return datetime.strptime(date, form).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return math.nan


def _seconds(text: str, form: str) -> float:
    text = text.strip()
    if form == ISO and text[4:5] == "-":
        try:
            moment = datetime.fromisoformat(text)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except ValueError:
            pass  # Such as 2024-1-5 9:30, which is not quite ISO.
    if not (time := _TIME.search(text)):
        return _midnight(text, form)
    hour, minute, second = (float(part or 0) for part in time.groups()[:3])
    if hour > 24 or minute > 59 or second > 60:
        return math.nan
    if time[4]:
        hour = hour % 12 + 12 * (time[4].lower() == "pm")
    if time[5]:  # The zone's offset.
        hour, minute = hour - int(time[5] + time[6]), minute - int(time[5] + (time[7] or "0"))
    return _midnight(text[: time.start()], form) + 3600 * hour + 60 * minute + second


def dates(cells: Cells, trained: str = "") -> tuple[Array, str] | None:
    """The day of each distinct cell, or NaN, and their format; None if most are no dates.

    Where 01/02/2024 could be read either way, only the training file's format can settle it.
    """
    with suppress(pa.ArrowInvalid):  # Arrow is much faster, for ISO times with no zone.
        cells.distinct[:20].cast(pa.timestamp("us"))
        microseconds = to_numpy(cells.distinct.cast(pa.timestamp("us")).cast(pa.int64()))
        return microseconds / 1e6 / 86_400, ISO
    sample = [text for text in cells.distinct[:20].to_pylist() if re.search(r"\d.*\d", text)]
    readings = {
        form: np.array([_seconds(text, form) for text in cells.texts]) / 86_400
        for form in _FORMS
        if any(math.isfinite(_seconds(text, form)) for text in sample)
    }
    read = {form: int(cells.counts[np.isfinite(days)].sum()) for form, days in readings.items()}
    best = [form for form in read if read[form] == max(read.values())]
    if not best or 2 * read[best[0]] < cells.table.m:
        return None
    form = trained if trained in best else best[0]
    for other in best:
        differ = np.abs(readings[other] - readings[form]) > 0
        if form != trained and differ.any():
            problem = f"{quoted(cells.first(differ))} could have the day or the month first"
            raise cells.error(differ, f"{problem}; write the dates as YYYY-MM-DD")
    return readings[form], form
