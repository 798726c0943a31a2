"""A tracker's SQLite database, which holds many runs."""

import math

import numpy as np

from runtop.model.batch import Batch
from runtop.monitor.activity import Activity
from runtop.monitor.feed import Feeds
from runtop.monitor.reading import Reading
from runtop.monitor.source import Source
from runtop.parsers.stores import Store
from runtop.runs.origin import Origin
from runtop.watch.found import Found
from runtop.watch.sqlite import Database


class DatabaseSource(Source):
    def __init__(self, found: Found, origin: Origin, reading: Reading) -> None:
        # Each run has its own activity: one that is writing must not make the old ones look alive.
        super().__init__(
            found, origin, Activity(found.modified), Feeds(origin, reading, lambda: Activity(0.0))
        )
        self._database = Database(found.path)
        self._store: Store | None = None
        self._read_at: object = None

    def _read(self) -> bool:
        stamp = self._database.stamp()
        if stamp != self._read_at:
            try:
                self._store = self._store or Store(self._database.query)
                batches = self._store.read()
            except BlockingIOError:
                return False  # the job is writing; the next look will do
            self._feeds.add(batches, self._store.format)
            for batch in batches:
                self._note_activity(batch)
            if not self._store.caught_up:
                return True
            self._read_at, self.loading = stamp, False
        self.activity.checked()
        for feed in self.feeds:
            feed.activity.checked()
        return False

    def _note_activity(self, batch: Batch) -> None:
        if not (feed := self._feeds.by_key.get(batch.run)):
            return
        if self.loading:
            times = (np.fmax.reduce(points.times) for points in batch.points if points.times is not None)
            latest = max(filter(math.isfinite, times), default=0.0)
            feed.activity.was_written(min(float(latest), self._database.modified()))
        else:
            feed.activity.grew()
            self.activity.grew()
