"""Every source being read, and whose turn it is."""

import heapq
import itertools
import logging
import os
import time
from collections.abc import Callable, Collection, Iterator

from runtop.model.options import Options
from runtop.monitor.file_source import FileSource
from runtop.monitor.reading import Reading
from runtop.monitor.source import Source
from runtop.parsers.detect import could_be_log
from runtop.runs.origin import Origin
from runtop.watch.discovery import Discovery
from runtop.watch.found import Found
from runtop.watch.pace import Pace, on_grid

_log = logging.getLogger(__name__)
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_NEWEST_FILES_FOR_A_GLANCE = 24
_BUSY_RETRY_SECONDS = 0.05
# For this long at the start, files older than that wait while the walk looks for newer ones.
_HEAD_START_SECONDS, _RECENT_SECONDS = 1.0, 900.0


def open_source(found: Found, origin: Origin, reading: Reading) -> Source:
    if not found.path.endswith(_DATABASE_SUFFIXES):
        return FileSource(found, origin, reading)
    from runtop.monitor.database_source import DatabaseSource  # most folders have no database

    return DatabaseSource(found, origin, reading)


class Sources:
    def __init__(self, options: Options, reading: Reading, wake: Callable[[], None]) -> None:
        self.by_path: dict[str, Source] = {}
        self._on_show: Collection[Source] = ()
        self.discovery = Discovery(options, could_be_log, wake)
        self._options = options
        self._reading = reading
        self._found: list[Found] = []
        self._unread: list[tuple[float, int, Source]] = []  # a heap, the newest first
        self._newcomer: Source | None = None  # the one of them that is waiting for its first turn
        self._head_start_ends = time.monotonic() + _HEAD_START_SECONDS
        self._pace = Pace()
        self._turns: list[tuple[float, int, Source]] = []
        self._turn_of: dict[Source, tuple[float, int]] = {}
        self._tickets = itertools.count()
        self._loading: set[Source] = set()
        self._most_backlog = 0
        self._started = time.time()

    @property
    def due(self) -> float:
        """The monotonic time at which there is next something to do."""
        turn = 0.0 if self._unread else self._turns[0][0] if self._turns else float("inf")
        return min(turn, self.discovery.due) if self._reading.follow or self.discovery.scanning else turn

    @property
    def progress(self) -> float | None:
        """The share of the backlog that has been read, or None once all of it has."""
        self._loading = {source for source in self._loading if source.loading}
        if not self._loading and not self.discovery.scanning:
            self._most_backlog = 0
            return None
        backlog = sum(source.backlog for source in self._loading)
        self._most_backlog = max(self._most_backlog, backlog)
        return round(1 - backlog / self._most_backlog, 2) if self._most_backlog else 0.0

    def read_until(self, deadline: float, *, starting: bool = False) -> Iterator[Source]:
        """Give each source that is due a turn, and yield it afterwards unless that changed nothing.

        Files found while `starting`, or by the first walk, were there before runtop however fresh they look.
        """
        now = time.monotonic()
        if now >= self.discovery.due:
            starting |= self.discovery.scanning
            self._adopt(self.discovery.poll(now, max(0.0, deadline - now) / 2), starting)
        for path in self.discovery.touched():
            if (source := self.by_path.get(path)) and not source.loading and not source.abandoned:
                self._schedule(source, now if source in self._on_show else self._pace.soonest(path, now))
        while source := self._next_due(now):
            written = source.activity.modified
            more = source.read()
            if source.activity.seen_growing and source.activity.modified != written:
                self._pace.grew(source.found.path, now)
            self._schedule_again(source, more)
            if not source.is_unchanged:
                yield source
            if (now := time.monotonic()) >= deadline:
                return

    def show(self, sources: Collection[Source]) -> None:
        """These are read at once, however many others are growing."""
        self._on_show = sources
        self.discovery.unhurried.difference_update(source.found.path for source in sources)

    def close(self) -> None:
        self.discovery.close()
        for source in self.by_path.values():
            source.close()

    def _next_due(self, now: float) -> Source | None:
        """Unread files join one at a time, so that a thousand old ones hold up no live one."""
        if self._unread and self._newcomer is None:
            is_old = time.time() + self._unread[0][0] > _RECENT_SECONDS
            if not (is_old and self.discovery.scanning and now < self._head_start_ends):
                self._newcomer = heapq.heappop(self._unread)[2]
                self._schedule(self._newcomer, now)
        while self._turns and self._turns[0][0] <= now:
            due, ticket, source = heapq.heappop(self._turns)
            if self._turn_of.get(source) == (due, ticket):
                del self._turn_of[source]
                self._newcomer = None if source is self._newcomer else self._newcomer
                return source
        return None

    def _adopt(self, found: list[Found], starting: bool) -> None:
        self._found += found
        if self._reading.ends_only and self.discovery.scanning:
            return
        newest_first = sorted(self._found, key=lambda each: -each.modified)
        self._found = []
        is_a_glance = self._reading.ends_only and not self._options.runs  # a named run may be in any file
        for each in newest_first[: _NEWEST_FILES_FOR_A_GLANCE if is_a_glance else None]:
            source = self.by_path[each.path] = open_source(each, self._origin_of(each), self._reading)
            source.was_there = not each.pipe and (starting or each.modified < self._started)
            _log.debug("following %s (%d bytes)", each.path, each.size)
            self._loading.add(source)
            heapq.heappush(self._unread, (-each.modified, next(self._tickets), source))

    def _origin_of(self, found: Found) -> Origin:
        one_root = len(self._options.paths) <= 1 and not self._options.slurm and not self._options.jobs
        if found.pipe:  # its path is a temporary copy's
            path = found.relative if found.root == "-" else found.root
            return Origin(path, found.relative, os.path.abspath(path), named=True)
        label = found.relative if one_root else os.path.normpath(found.path)
        return Origin(found.path, label, os.path.abspath(found.path), named=found.root == found.path)

    def _schedule_again(self, source: Source, more: bool) -> None:
        now = time.monotonic()
        if more:
            self._schedule(source, now)
        elif source.loading:
            self._schedule(source, now + _BUSY_RETRY_SECONDS)
        elif self._reading.follow and not source.abandoned:
            self._schedule(source, self._next_look(source, now))

    def _next_look(self, source: Source, now: float) -> float:
        path, interval, unhurried = source.found.path, source.interval, self.discovery.unhurried
        if source in self._on_show:
            return on_grid(now, interval)
        if not source.activity.seen_growing:
            return self._pace.next_look(path, now, interval, idle_among=len(self.by_path))
        (unhurried.add if self._pace.is_resting(path, now, interval) else unhurried.discard)(path)
        return self._pace.next_look(path, now, interval)

    def _schedule(self, source: Source, due: float) -> None:
        """Never later than the turn that it has already."""
        if source not in self._turn_of or due < self._turn_of[source][0]:
            self._turn_of[source] = turn = due, next(self._tickets)
            heapq.heappush(self._turns, (*turn, source))
