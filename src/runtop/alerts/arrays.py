"""Small array helpers. numpy's own median and quantile cost ten times as much on short arrays."""

from __future__ import annotations

from dataclasses import replace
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


def median(values: Floats) -> float:
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2]) / 2 + float(ordered[(len(ordered) - 1) // 2]) / 2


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
    kept = select(points, np.arange(len(points) - count, len(points)))
    return replace(
        kept, steps=_narrowed(kept.steps), offsets=_narrowed(kept.offsets), lines=_narrowed(kept.lines)
    )


def _narrowed(column: Any) -> Any:
    """A thousand runs keep a dozen tails each. `join` widens them again."""
    return column if column is None or np.abs(column).max() >= 1 << 31 else column.astype(np.int32)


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
