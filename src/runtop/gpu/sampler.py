"""Readings of this machine and its log writers, taken in the background."""

import logging
import threading
import time
from collections.abc import Callable, Collection

from runtop.gpu.host import HostReader, worth_redrawing
from runtop.gpu.writers import Writer, Writers
from runtop.model.machine import Host

INTERVAL = 2.0  # seconds
_REFRESH_SECONDS = 30.0  # even trivial changes are shown in the end


class Sampler:
    """No method blocks or raises."""

    def __init__(self, log_folder: str, wake: Callable[[], None]) -> None:
        self.revision = 0
        self._wake = wake
        self._reader = HostReader(log_folder)
        self._host = Host(self._reader.name)
        self._refresh_due = 0.0
        self._finder = Writers()
        self._writers: dict[str, Writer] = {}
        self._tracked: frozenset[str] = frozenset()
        self._changed: set[str] = set()
        self._searched: frozenset[str] | None = None  # what was tracked when every writer was last sought
        self._has_read = False
        self._awaited = False
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._look_again = threading.Event()

    def start(self) -> None:
        # Two threads, so that a dead mount and a hung driver each stop only their own half.
        for name, step, pause in (
            ("gpu-readings", self._read_host, self._closed),
            ("gpu-writers", self._find_writers, self._look_again),
        ):
            threading.Thread(target=self._repeat, args=(step, pause), name=name, daemon=True).start()

    def catch_up(self) -> bool:
        """Whether there is a reading, and every writer has been sought. If not, hurry, and wake when so."""
        with self._lock:
            self._awaited = self._searched != self._tracked
            if self._awaited:
                self._look_again.set()
            return not self._awaited

    def host(self) -> Host:
        return self._host

    def track(self, paths: Collection[str]) -> None:
        tracked = frozenset(paths)
        if tracked != self._tracked:
            self._tracked = tracked
            self._look_again.set()

    def note_change(self, path: str) -> None:
        """A log that has never had a known writer is searched for again only after this."""
        self._changed.add(path)

    def writer(self, path: str) -> Writer | None:
        """None if it is unknown: on another host, another user's, or not keeping the file open."""
        return self._writers.get(path)

    def close(self) -> None:
        self._closed.set()
        self._look_again.set()

    def _repeat(self, step: Callable[[], None], pause: threading.Event) -> None:
        while not self._closed.is_set():
            try:
                step()
            except Exception:
                logging.getLogger(__name__).debug("Sampling failed", exc_info=True)
            pause.wait(INTERVAL)

    def _read_host(self) -> None:
        host = self._reader.read()
        if time.monotonic() >= self._refresh_due or worth_redrawing(self._host, host):
            self._host, self._refresh_due = host, time.monotonic() + _REFRESH_SECONDS
            self._announce()
        if not self._has_read:
            self._has_read = True
            self._look_again.set()

    def _find_writers(self) -> None:
        self._look_again.clear()
        tracked, has_read = self._tracked, self._has_read
        gpus, now = self._host.gpus, time.monotonic()
        writers = self._finder.update(tracked, gpus, now, hurry=self._awaited, changed=self._changed)
        if writers != self._writers:
            self._writers = writers
            self._announce()
        if has_read and not self._finder.owes_search:
            with self._lock:
                self._searched = tracked
                if self._awaited and tracked == self._tracked:
                    self._awaited = False
                    self._wake()

    def _announce(self) -> None:
        with self._lock:
            self.revision += 1
        self._wake()
