"""Rules for which each point is plainly good or bad."""

from abc import abstractmethod

import numpy as np
from msgspec import Struct

from runtop.alerts.arrays import Mask, any_true, first_true, streaks
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Rule
from runtop.model.batch import Floats, Ints, Place, Points

_CALM_POINTS = 3
_MOST_RELAPSES = 3


class Onset(Struct, frozen=True):
    """The first of some bad points in a row, and the good one before it."""

    place: Place
    value: float
    good_step: int | None
    good_value: float | None


class StreakRule(Rule):
    """Begins an incident at enough bad points in a row, and ends it at enough good ones.

    Each relapse multiplies the good points needed, so a series that flickers does not flap.
    """

    compares_levels = False

    def forget(self) -> None:
        self.count = 0
        self.onset: Onset | None = None  # of the bad points that the series ends in
        self.first_onset: Onset | None = None
        self.last_step: int | None = None
        self.last_value: float | None = None
        self._bad = self._good = 0

    @abstractmethod
    def is_bad(self, values: Floats) -> Mask: ...

    @abstractmethod
    def is_enough(self, lengths: Ints, points: Points) -> Mask:
        """Where the number of bad points in a row makes an incident."""

    @abstractmethod
    def describe(self, onset: Onset) -> Incident: ...

    def observe(self, points: Points) -> None:
        bad = self.is_bad(points.values)
        if self.history.current or any_true(bad):
            self._follow(points, bad)
        else:
            self._bad, self.onset = 0, None
        self.count += len(points)
        self.last_step, self.last_value = int(points.steps[-1]), float(points.values[-1])

    def _follow(self, points: Points, bad: Mask) -> None:
        lengths, calm = streaks(bad, self._bad), streaks(~bad, self._good)
        if self.first_onset is None and (first := first_true(bad)) is not None:
            self.first_onset = self._onset(points, first)
        enough = np.flatnonzero(self.is_enough(lengths, points))
        index, needed, ends = 0, 0, enough
        while True:
            if not self.history.current:
                if (found := enough.searchsorted(index)) == len(enough):
                    break
                index = int(enough[found])
                self.history.begin(self.describe(self._onset(points, index + 1 - int(lengths[index]))))
            if needed != (needed := _CALM_POINTS * 8 ** min(self.history.raised - 1, _MOST_RELAPSES)):
                ends = np.flatnonzero(calm == needed)
            if (found := ends.searchsorted(index)) == len(ends):
                break
            index = int(ends[found])
            self.history.end(int(points.steps[index]))
        self._bad, self._good = int(lengths[-1]), int(calm[-1])
        self.onset = self._onset(points, len(points) - self._bad) if self._bad else None

    def _onset(self, points: Points, index: int) -> Onset:
        if index < 0 and self.onset:
            return self.onset
        place, value = place_of(points, index), float(points.values[index])
        if index == 0:
            return Onset(place, value, self.last_step, self.last_value)
        return Onset(place, value, int(points.steps[index - 1]), float(points.values[index - 1]))
