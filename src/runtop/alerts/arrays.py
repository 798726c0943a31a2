"""Small array helpers. On short arrays, numpy's own functions for these cost three to ten times as much."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints, Points

Mask: TypeAlias = NDArray[np.bool_]


def first_true(mask: Mask, start: int = 0) -> int | None:
    if start >= len(mask):
        return None
    index = start + int(mask[start:].argmax())
    return index if mask[index] else None


def streaks(mask: Mask, carried: int = 0) -> Ints:
    """How many in a row are true at each place, with `carried` before the first."""
    places = np.arange(1, len(mask) + 1)
    lengths: Ints = places - np.maximum.accumulate(np.where(mask, -carried, places))
    return lengths


def quantile(ordered: Floats, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])


def in_order(values: Floats) -> Floats:
    ordered = values.copy()
    ordered.sort()
    return ordered


def median(values: Floats) -> float:
    ordered, count = in_order(values), len(values)
    return float(ordered[count // 2]) / 2 + float(ordered[(count - 1) // 2]) / 2


def median_of(values: Collection[float]) -> float:
    """As `statistics` has it, which brings fractions, decimals and random numbers along."""
    ordered, middle = sorted(values), len(values) // 2
    return ordered[middle] if len(values) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def mean_of(values: Collection[float]) -> float:
    return math.fsum(values) / len(values)


def highest(values: Floats) -> float:
    return float(values[values.argmax()])


def lowest(values: Floats) -> float:
    return float(values[values.argmin()])


def any_true(mask: Mask) -> bool:
    return bool(np.count_nonzero(mask))


def all_true(mask: Mask) -> bool:
    return int(np.count_nonzero(mask)) == len(mask)


def changes(values: Floats, before: float) -> Floats:
    """How much each value exceeds the one before it."""
    return values - np.concatenate(([before], values[:-1]))


def select(points: Points, which: Mask | Ints, values: Floats | None = None) -> Points:
    """A copy of some points, with other values if they are given."""
    return Points(
        points.metric,
        points.steps[which],
        points.values[which] if values is None else values,
        None if points.times is None else points.times[which],
        None if points.offsets is None else points.offsets[which],
        None if points.lines is None else points.lines[which],
        rank=points.rank,
    )


def last_of(points: Points, count: int) -> Points:
    """The newest points, in arrays that do not keep a large batch alive."""
    if len(points) <= count + 8:
        return points[-count:]
    return Points(
        points.metric,
        _narrowed(points.steps[-count:]),
        points.values[-count:].copy(),
        None if points.times is None else points.times[-count:].copy(),
        None if points.offsets is None else _narrowed(points.offsets[-count:]),
        None if points.lines is None else _narrowed(points.lines[-count:]),
        rank=points.rank,
    )


def _narrowed(column: Ints) -> Any:
    """A copy. A thousand runs keep a dozen tails each, and `join` widens them again."""
    narrow = column.astype(np.int32)
    return column.copy() if any_true(narrow != column) else narrow


def join(earlier: Points | None, later: Points) -> Points:
    if earlier is None:
        return later

    def column(one: Any, other: Any, missing: float) -> Any:
        if one is None and other is None:
            return None
        one = np.full(len(earlier), missing) if one is None else one
        return np.concatenate((one, np.full(len(later), missing) if other is None else other))

    return Points(
        later.metric,
        np.concatenate((earlier.steps, later.steps)),
        np.concatenate((earlier.values, later.values)),
        column(earlier.times, later.times, np.nan),
        column(earlier.offsets, later.offsets, 0),
        column(earlier.lines, later.lines, 0),
        rank=later.rank,
    )
