"""The rows that have been added to a table since it was last read."""

from collections.abc import Callable, Sequence
from typing import Any

Row = tuple[Any, ...]
Query = Callable[[str, Sequence[object]], list[Row]]


class RewrittenError(Exception):
    """Rows were deleted or renumbered, so the database has to be read again."""


class Cursor:
    """Rows begin with their rowid. `peek` changes nothing, so a read that fails half-way can be repeated."""

    def __init__(self, query: Query, table: str, columns: str, limit: int) -> None:
        self.caught_up = False
        self._query = query
        self._sql = f"SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
        self._limit = limit
        self._last: Row | None = None

    def peek(self) -> list[Row]:
        if self._last is None:
            return self._query(self._sql, (0, self._limit))
        rows = self._query(self._sql, (self._last[0], self._limit + 1))
        if rows[:1] != [self._last]:
            raise RewrittenError
        return rows[1:]

    def advance(self, rows: list[Row]) -> None:
        self.caught_up = len(rows) < self._limit
        self._last = rows[-1] if rows else self._last
