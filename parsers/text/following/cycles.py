"""Lines with no counter and no loss that repeat in a fixed order, such as the timings of a step's phases."""

from runtop.parsers.text.following.stream import Key
from runtop.parsers.text.template import Row

_ROUNDS = 4
_LONGEST = 16


class Cycles:
    def __init__(self) -> None:
        self.previous = ""  # the opening name of the last such line
        self.doubled: frozenset[Key] = frozenset()  # those that stand twice in the cycle
        self._seen: list[tuple[Key, Row]] = []

    def completed_by(self, key: Key, row: Row) -> list[Row]:
        """The lines so far, if this one shows that they form a cycle."""
        self._seen.append((key, row))
        del self._seen[: -_ROUNDS * _LONGEST]
        for period in range(2, len(self._seen) // _ROUNDS + 1):
            if self._seen[-1 - period][0] != key:
                continue
            keys, rows = zip(*self._seen[-_ROUNDS * period :], strict=True)
            if keys[period:] == keys[:-period] and len(set(keys)) > 1 and _are_measured(rows, period):
                self.doubled = frozenset(key for key in keys if keys[:period].count(key) > 1)
                self.previous = key.opening
                self._seen.clear()
                return list(rows)
        return []

    def forget(self) -> None:
        self._seen.clear()


def _are_measured(rows: tuple[Row, ...], period: int) -> bool:
    """Not so for settings that each of several processes prints."""
    values = [row.measures() for row in rows]
    are_timed = all(field.unit in ("s", "ms", "us") for row in rows for field in row.template.fields)
    return (
        are_timed
        or sum(a != b for a, b in zip(values[period:], values, strict=False)) * 2 > len(rows) - period
    )
