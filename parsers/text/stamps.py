"""A line's time, as Unix seconds. A date without a zone is local time."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from runtop.model.batch import Floats
from runtop.parsers.dates import all_in_seconds, in_seconds
from runtop.parsers.text.template import Stamp


def time_of(stamp: Stamp, values: Sequence[float]) -> float | None:
    parts = [values[slot] for slot in stamp.slots]
    if stamp.order == "unix":
        return in_seconds(parts[0])
    minute = 3 if stamp.month else 4
    time = (
        _hour(stamp, *parts[:minute], *parts[minute + 2 :])
        + parts[minute] * 60
        + parts[minute + 1] * stamp.second_scale
    )
    return time if math.isfinite(time) else None


def times_of(stamp: Stamp, parts: list[Floats]) -> Floats:
    """`time_of` for many lines; `parts` has a column for each of the stamp's slots."""
    if stamp.order == "unix":
        return all_in_seconds(parts[0])
    minute = 3 if stamp.month else 4
    hours = np.array(parts[:minute] + parts[minute + 2 :])
    changes = np.flatnonzero(np.append(True, (hours[:, 1:] != hours[:, :-1]).any(axis=0)))
    starts = [_hour(stamp, *hour) for hour in hours[:, changes].T.tolist()]
    each = np.repeat(starts, np.diff(changes, append=hours.shape[1]))
    times: Floats = each + parts[minute] * 60 + parts[minute + 1] * stamp.second_scale
    return times


@lru_cache(maxsize=256)
def _hour(stamp: Stamp, *parts: float) -> float:
    """When the hour began; NaN if there is no such hour."""
    try:
        numbers = [int(part) for part in parts]
        year, month, day = _date(stamp, numbers)
        hour, *offset = numbers[2 if stamp.month else 3 :]
        if stamp.meridiem:
            hour = hour % 12 + (12 if stamp.meridiem == "P" else 0)
        start = datetime(year, month, day, hour, tzinfo=UTC if stamp.zone else None).timestamp()
    except (ValueError, OverflowError, OSError):
        return math.nan
    if not offset:
        return start if year > 2000 else math.nan
    west = stamp.zone == "-" or offset[0] < 0
    hours, minutes = (abs(offset[0]), offset[1]) if len(offset) > 1 else divmod(abs(offset[0]), 100)
    return start + (hours * 3600 + minutes * 60) * (1 if west else -1)


def _date(stamp: Stamp, numbers: list[int]) -> tuple[int, int, int]:
    if stamp.month:
        day, year = sorted(numbers[:2])
        return year, stamp.month, day
    first, second, third = numbers[:3]
    if first > 31 or (third < 100 and stamp.order == "numeric") or (third < 100 and first > 12):
        return first if first > 99 else first + 2000, second, third
    if third < 100 and first != second and max(first, second) <= 12:
        raise ValueError("day and month could be either way round")
    year = third if third > 99 else third + 2000
    month_first = second > 12 or (stamp.order == "slashed" and first <= 12)
    return (year, first, second) if month_first else (year, second, first)
