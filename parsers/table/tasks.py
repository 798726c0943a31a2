"""A count that begins again with each task of continual learning is counted on."""

import math

import numpy as np

from runtop.model.batch import Floats


class Tasks:
    def __init__(self) -> None:
        self.before = 0.0  # the count of the earlier tasks
        self._task = self._count = math.nan  # of the last row
        self._latest: tuple[Floats, Floats, Floats] | None = None

    def offsets(self, tasks: Floats, counts: Floats) -> Floats:
        """What to add to the count of each row."""
        earlier = np.concatenate([[self._count], counts[:-1]])
        change = np.diff(tasks, prepend=self._task)
        begins = (change == 1) & (counts < earlier)
        sums = self.before + np.cumsum(np.where(begins, earlier + (counts == 0), 0))
        # Any other way back to the start is another run's.
        is_back = (counts < earlier) & ~begins & ((counts <= 1) | (change < 0))
        offsets: Floats = sums - np.maximum.accumulate(np.where(is_back, sums, 0))
        self._latest = tasks, counts.copy(), offsets
        return offsets

    def keep(self, rows: int) -> None:
        """Go on from this many of the last rows; the others were another run's."""
        if self._latest:
            self._task, self._count, self.before = (float(column[rows - 1]) for column in self._latest)
            self._latest = None
