"""How often each of many files is looked at.

A read costs about the same for one new line as for fifty, so when many files grow, lines may pile up.
"""

import math

_READS_PER_SECOND = 20  # that find something, of all files together
_LOOKS_PER_SECOND = 100  # at files that have never been seen to grow
_SHORTEST_REST, _LONGEST_REST = 0.2, 5.0
_A_SCREENFUL = 25  # beyond so many, most are not even listed, and the rate of reads falls
_GROWING_FOR = 15.0


class Pace:
    """Times are monotonic, and fall on a common grid so that one waking serves many files."""

    def __init__(self) -> None:
        self._grew_at: dict[str, float] = {}  # the longest ago first

    def grew(self, path: str, now: float) -> None:
        self._grew_at.pop(path, None)
        self._grew_at[path] = now

    def soonest(self, path: str, now: float) -> float:
        """When to read a file that is known to have changed."""
        rest = self._rest(now)
        return on_grid(now, rest) if now - self._grew_at.get(path, -math.inf) < rest else now

    def is_resting(self, path: str, now: float, interval: float) -> bool:
        """Whether no write could bring this file's next look forward."""
        rest = self._rest(now)
        return rest >= interval and self._grew_at.get(path, -math.inf) + rest >= on_grid(now, rest)

    def next_look(self, path: str, now: float, interval: float, *, idle_among: int = 0) -> float:
        """`idle_among` is the count of all files, if this one has never been seen to grow."""
        if path in self._grew_at:
            interval = max(interval, self._rest(now))
        return on_grid(now, max(interval, min(idle_among // _LOOKS_PER_SECOND, 10 * interval)))

    def _rest(self, now: float) -> float:
        while self._grew_at and now - self._grew_at[path := next(iter(self._grew_at))] > _GROWING_FOR:
            del self._grew_at[path]
        growing = len(self._grew_at)
        rest = min(_LONGEST_REST, growing / _READS_PER_SECOND * max(1, growing / _A_SCREENFUL))
        if rest < _SHORTEST_REST:
            return 0.0
        return rest if rest < 0.5 else round(rest * 2) / 2


def on_grid(now: float, spacing: float) -> float:
    return (now // spacing + 1) * spacing
