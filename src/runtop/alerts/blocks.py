"""Rules that compare new points with limits which they relearn now and then."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from runtop.alerts.arrays import all_true, join, last_of, select
from runtop.alerts.rule import Rule
from runtop.model.batch import Points

LOOK_BACK = 256  # the most points before the new ones that a rule may read


class BlockRule(Rule):
    """Cuts a series into blocks by count, so the cuts fall alike however the points arrive.

    A block is a sixteenth of what came before it: a young curve changes fast and an old one slowly,
    and millions of points cost only thousands of turns of the loop. NaN and infinity are left out.
    """

    smallest_block: ClassVar[int] = 2
    largest_block: ClassVar[int] = 8192

    @property
    def look_back(self) -> int:
        """How many points to keep for the next batch."""
        return self.block_size

    def forget(self) -> None:
        self.count = 0
        self.block_size = self._room = self.smallest_block
        self.tail: Points | None = None

    def observe(self, points: Points) -> None:
        finite = np.isfinite(points.values)
        if not all_true(finite):
            points = select(points, finite)
        seen = join(self.tail, points)
        start, end = len(seen) - len(points), len(seen)
        while start < end:
            stop = min(start + self._room, end)
            self.judge(seen, start, stop)
            self.count += stop - start
            self._room -= stop - start
            if not self._room:
                self.learn(seen, stop)
                self.block_size = min(max(self.count // 16, self.smallest_block), self.largest_block)
                self._room = self.block_size
            start = stop
        self.settle()
        self.tail = last_of(seen, min(self.look_back, LOOK_BACK))

    def judge(self, seen: Points, start: int, stop: int) -> None:
        """Check new points, all of one block. `count` is the number before them."""

    @abstractmethod
    def learn(self, seen: Points, stop: int) -> None:
        """A block of `block_size` points ends just before `stop`."""

    def settle(self) -> None:
        """Finish what `learn` has put off. Most blocks of a backlog are too calm to need exact limits."""
