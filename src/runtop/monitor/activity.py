"""When a log was written to, by a clock that a time change or a suspend does not move."""

import time
from collections import deque

_GAPS_KEPT = 64
_SAME_WRITE_SECONDS = 0.05
_FOR_GOOD_SECONDS = 86400.0


class Activity:
    def __init__(self, modified: float) -> None:
        self.modified = modified  # Unix seconds
        self.seen_growing = False
        self.gaps: deque[float] = deque(maxlen=_GAPS_KEPT)
        self._checked_at = time.monotonic()
        self._grew_at = self._checked_at - max(0.0, time.time() - modified)

    @property
    def silent_for(self) -> float:
        """Up to the last look at the file: while runtop is stopped or a mount hangs, nothing is known."""
        return self._checked_at - self._grew_at

    def checked(self) -> None:
        self._checked_at = time.monotonic()

    def was_written(self, modified: float) -> None:
        """Learn of a write that happened before runtop caught up with the file."""
        if modified > self.modified:
            self.modified = modified
            self.checked()
            self._grew_at = self._checked_at - max(0.0, time.time() - modified)

    def fall_silent(self) -> None:
        """Take it that nothing more will come."""
        self._grew_at = self._checked_at - _FOR_GOOD_SECONDS

    def grew(self) -> None:
        self.checked()
        if self.seen_growing and self.silent_for > _SAME_WRITE_SECONDS:
            self.gaps.append(self.silent_for)
        self._grew_at, self.modified, self.seen_growing = self._checked_at, time.time(), True
