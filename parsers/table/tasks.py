"""A count that begins again with each task of continual learning is counted on."""

import math

import numpy as np

from runtop.model.batch import Floats


class Tasks:
    def __init__(self) -> None:
        self.before = 0.0  # the count of the tasks before the last row's
        self._task = self._count = math.nan

    def counts_before(self, tasks: Floats, counts: Floats) -> Floats:
        """What to add to the count of each of the next rows."""
        earlier = np.concatenate([[self._count], counts[:-1]])
        with np.errstate(invalid="ignore"):
            change = np.diff(tasks, prepend=self._task)
        begins = (change == 1) & (counts < earlier)
        sums = self.before + np.cumsum(np.where(begins, earlier + (counts == 0), 0))
        is_another_run = (counts < earlier) & ~begins & ((counts <= 1) | (change < 0))
        before: Floats = sums - np.maximum.accumulate(np.where(is_another_run, sums, 0))
        return before

    def note_the_last(self, task: float, count: float, before: float) -> None:
        self._task, self._count, self.before = task, count, before
