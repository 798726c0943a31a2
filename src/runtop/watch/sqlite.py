"""Read a database that a job is writing, without a lock and without a file beside it.

SQLite's own read-only mode does neither: its shared lock holds up a commit (for good, if runtop is
suspended), and it creates `-wal` and `-shm` files. So the file is opened as immutable, between the
writer's transactions, and a result counts only if it is known not to be torn.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import quote

from runtop.model.batch import NotALogError, UnreadableError

Rows = list[tuple[Any, ...]]

_MAGIC = b"SQLite format 3\0"
_HEADER_BYTES = 32  # covers the database's change counter and a journal's random salt
_ATTEMPTS, _PAUSE_SECONDS = 20, 0.001
# A journal that stays this long belongs to a lasting connection, or to a job killed in mid-commit.
_LASTING_SECONDS = 0.3
# Some file systems keep whole seconds, so a file this fresh may change again under the same time.
_FRESH_SECONDS = 2.0
_LONGEST_VALUE = 64 << 20


class _State(NamedTuple):
    suffix: str
    header: bytes
    inode: int
    size: int
    modified: float


class Database:
    def __init__(self, path: str) -> None:
        self._path = os.path.realpath(path)  # journals lie beside the file, not beside a link to it
        self._journal_since: float | None = None
        self._copy: _PrivateCopy | None = None

    def stamp(self) -> object:
        """Differs from the last one whenever the content may."""
        states = self._states()
        fresh = any(abs(time.time() - state.modified) < _FRESH_SECONDS for state in states)
        return object() if fresh else states

    def modified(self) -> float:
        return max(state.modified for state in self._states())

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Rows:
        """The rows, short of any being added. Raises BlockingIOError while the writer is busy."""
        if not _MAGIC.startswith(_state_of(self._path).header[: len(_MAGIC)]):
            raise NotALogError("not an SQLite database")
        earlier: Rows | None = None
        for _ in range(_ATTEMPTS):
            stamp = self.stamp()
            try:
                rows = self._read(sql, parameters)
            except sqlite3.DatabaseError as error:
                if self.stamp() == stamp:
                    raise UnreadableError(f"SQLite says: {error}") from error
                continue
            if rows is None:
                time.sleep(_PAUSE_SECONDS)
            elif self.stamp() == stamp:
                return rows
            elif earlier is not None and rows[: len(earlier)] == earlier:
                return earlier  # two reads that were torn by different commits would not agree
            else:
                earlier = rows
        raise BlockingIOError("the database is being written")

    def _read(self, sql: str, parameters: Sequence[object]) -> Rows | None:
        journal = self._journal()
        if journal is None:
            self._journal_since = self._copy = None
            return _select(self._path, "immutable=1", sql, parameters)
        self._journal_since = self._journal_since or time.monotonic()
        lasted = max(time.monotonic() - self._journal_since, time.time() - journal.modified - _FRESH_SECONDS)
        if lasted < _LASTING_SECONDS:
            return None
        self._copy = self._copy or _PrivateCopy(self._path)
        return self._copy.select(sql, parameters) if self._copy.update(journal) else None

    def _states(self) -> list[_State]:
        return [_state_of(self._path), *filter(None, [self._journal()])]

    def _journal(self) -> _State | None:
        """The write-ahead log or rollback journal without which the file alone is not the database."""
        for suffix in ("-wal", "-journal"):
            try:
                state = _state_of(self._path, suffix)
            except FileNotFoundError:
                continue
            if state.header[:8].strip(b"\0"):
                return state
        return None


class _PrivateCopy:
    """The database and its journal in a temporary folder, where SQLite may put the two together."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._folder = tempfile.TemporaryDirectory(prefix="runtop-")
        self._path = os.path.join(self._folder.name, "copy.db")
        self._journal: _State | None = None

    def update(self, journal: _State) -> bool:
        """False if the writer began another journal meanwhile."""
        if journal == self._journal:
            return True
        # Until a write-ahead log starts over, it holds every page that has changed in the file.
        only_grew = self._journal and journal.suffix == "-wal" and journal.header == self._journal.header
        self._journal = None
        for name in os.listdir(self._folder.name):
            if name != "copy.db":
                os.remove(os.path.join(self._folder.name, name))
        try:
            if not only_grew:
                shutil.copyfile(self._source, self._path)
            shutil.copyfile(self._source + journal.suffix, self._path + journal.suffix)
            if _state_of(self._source, journal.suffix).header == journal.header:
                self._journal = journal
        except FileNotFoundError:
            return False
        return self._journal is not None

    def select(self, sql: str, parameters: Sequence[object]) -> Rows:
        rolls_back = self._journal and self._journal.suffix == "-journal"
        return _select(self._path, "mode=rw" if rolls_back else "mode=ro", sql, parameters)


def _state_of(path: str, suffix: str = "") -> _State:
    descriptor = os.open(path + suffix, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        header = os.read(descriptor, _HEADER_BYTES)
    finally:
        os.close(descriptor)
    return _State(suffix, header, status.st_ino, status.st_size, status.st_mtime)


def _select(path: str, options: str, sql: str, parameters: Sequence[object]) -> Rows:
    with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?{options}", uri=True)) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        connection.text_factory = lambda text: text.decode(errors="replace")
        return connection.execute(sql, parameters).fetchall()
