"""Exact points of one series."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints, Points


class Columns(Struct, frozen=True):
    steps: Ints
    times: Floats  # NaN where unknown
    values: Floats

    @classmethod
    def of(cls, points: Points) -> Columns:
        times = np.full(len(points), np.nan) if points.times is None else points.times
        return cls(points.steps, times, points.values)

    @classmethod
    def joined(cls, parts: Sequence[Columns]) -> Columns:
        """A copy, which keeps no parser's block alive."""
        if not parts:
            return NO_POINTS
        return cls(
            np.concatenate([part.steps for part in parts]),
            np.concatenate([part.times for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice | NDArray[np.bool_]) -> Columns:
        return Columns(self.steps[part], self.times[part], self.values[part])

    def with_values(self, values: Floats) -> Columns:
        return Columns(self.steps, self.times, values)

    def restarts(self) -> Ints:
        """The indexes at which the step goes back."""
        return (self.steps[1:] < self.steps[:-1]).nonzero()[0] + 1

    def newest_attempt(self) -> Columns:
        """Without the points that a later resume went over again."""
        restarts = self.restarts()
        if not len(restarts):
            return self
        limits = np.full(len(self), np.iinfo(np.int64).max)
        limits[restarts - 1] = self.steps[restarts]
        return self[self.steps < np.minimum.accumulate(limits[::-1])[::-1]]


NO_POINTS = Columns(np.empty(0, np.int64), np.empty(0), np.empty(0))
