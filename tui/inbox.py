"""Snapshots on their way from the link's thread to the screen's."""

import threading
from collections import deque

from msgspec.structs import replace

from runtop.model.alert import AlertChange
from runtop.model.snapshot import Snapshot

_MOST_NEWS = 1000


class Inbox:
    """Only the newest is kept, with the news of all, so a frozen terminal builds no backlog."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._newest: Snapshot | None = None
        self._news: deque[AlertChange] = deque(maxlen=_MOST_NEWS)

    def put(self, snapshot: Snapshot) -> bool:
        """Whether the inbox was empty, so that the screen has to be told."""
        with self._lock:
            earlier, self._newest = self._newest, snapshot
            self._news.extend(snapshot.news)
            return earlier is None

    def take(self) -> Snapshot | None:
        with self._lock:
            snapshot, self._newest = self._newest, None
            news = tuple(self._news)
            self._news.clear()
        return snapshot and replace(snapshot, news=news)
