"""File events from watchdog. They only make the polling prompt, so any of this may fail in silence.

watchdog's Observer would watch every folder of a tree, data sets and virtual environments too, and pass each
write through four threads. Its inotify layer lets us choose the folders and take the events in batches.
"""

from __future__ import annotations

import contextlib
import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from msgspec import Struct

if TYPE_CHECKING:
    from watchdog.observers.inotify_c import CallbackId, InotifyEvent, InotifyFD, Mask, WatchDescriptor

MAX_WATCHES = 4096  # the user's other programs draw on the same allowance, which may be as low as 8,192
_START_AFTER = 0.3  # seconds; importing watchdog would hold up the first frame
_GATHER = 0.1  # between batches, while the kernel merges repeated events
_FLOOD = 100  # events from one folder in one batch
_MUTED_FOR = 10.0


class Change(Struct, frozen=True):
    folder: str  # its real path, with a final slash
    name: str = ""  # none if events may have been missed
    is_folder: bool = False
    written: bool = False  # rather than created, moved or deleted


class Events:
    def __init__(self, deliver: Callable[[list[Change]], None]) -> None:
        self._deliver = deliver
        self._lock = threading.RLock()
        self._inotify: InotifyFD | None = None
        self._watches: dict[str, _Watch] = {}  # the longest unchanged first
        self._muted: dict[str, float] = {}
        self._batch: list[Change] = []
        self._closed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="file events", daemon=True).start()

    def watch(self, folder: str, replaced: bool, *, evict: bool) -> None:
        """With `evict`, it may take the place of the folder that has been quiet longest."""
        with self._lock:
            watch = self._watches.pop(folder, None)
            if watch is None and len(self._watches) >= MAX_WATCHES:
                if not evict:
                    return
                self._disarm(self._watches.pop(next(iter(self._watches))))
            if watch and replaced:
                self._disarm(watch)
            self._watches[folder] = watch = watch or _Watch(folder, self._batch)
            self._arm(watch)

    def unmute(self) -> None:
        """Listen again to the folders whose flood of events has had time to pass."""
        with self._lock:
            for folder in [folder for folder, until in self._muted.items() if until <= time.monotonic()]:
                del self._muted[folder]
                if watch := self._watches.get(folder):
                    self._arm(watch)

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            if self._inotify:
                self._inotify.close()

    def _run(self) -> None:
        if self._closed.wait(_START_AFTER) or not (inotify := self._open()):
            return
        for folder in list(self._watches):
            with self._lock:
                if watch := self._watches.get(folder):
                    self._arm(watch)
        self._deliver([Change(folder) for folder in list(self._watches)])
        while True:
            events = inotify.read_events()  # after `close`, this releases the descriptors
            if self._closed.is_set():
                return
            with self._lock:
                changes = self._digest(inotify, events)
            self._deliver(changes)
            time.sleep(_GATHER)

    def _open(self) -> InotifyFD | None:
        logging.getLogger("watchdog").addHandler(logging.NullHandler())  # or it writes over the screen
        try:
            from watchdog.observers.inotify_c import InotifyFD

            with self._lock:
                self._inotify = None if self._closed.is_set() else InotifyFD()
        except Exception:  # no inotify on this system, or no instance left
            return None
        return self._inotify

    def _digest(self, inotify: InotifyFD, events: list[InotifyEvent]) -> list[Change]:
        for event in {(event.wd, event.mask, event.name): event for event in events}.values():
            inotify.handle_event(event)
        changes, self._batch[:] = self._batch[:], []
        if floods := {wd for wd, count in Counter(event.wd for event in events).items() if count > _FLOOD}:
            for watch in self._watches.values():
                if watch.descriptor in floods:
                    self._disarm(watch)
                    self._muted[watch.folder] = time.monotonic() + _MUTED_FOR
        return changes

    def _arm(self, watch: _Watch) -> None:
        if not self._inotify or watch.descriptor is not None or watch.folder in self._muted:
            return
        if self._closed.is_set():
            return
        try:
            watch.descriptor = self._inotify.add_callback(os.fsencode(watch.folder), _mask(), watch, watch.id)
        except OSError:  # the folder is gone, or the user's watches are used up
            return

    def _disarm(self, watch: _Watch) -> None:
        if self._inotify and watch.descriptor is not None:
            with contextlib.suppress(OSError):
                self._inotify.remove_callbacks([(watch.descriptor, watch.id)])
        watch.descriptor = None


class _Watch(Struct):
    """One folder's callback, as watchdog calls it."""

    folder: str
    batch: list[Change]
    descriptor: WatchDescriptor | None = None

    @property
    def id(self) -> CallbackId:
        return cast("CallbackId", id(self))

    def on_event(self, event: InotifyEvent) -> None:
        self.batch.append(Change(self.folder, os.fsdecode(event.name), event.is_directory, event.is_modify))

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        if wd == self.descriptor:
            self.descriptor = None
            self.on_events_lost()

    def on_events_lost(self) -> None:
        self.batch.append(Change(self.folder))

    def on_queue_overflow(self) -> None:
        """Nothing to rebuild, as no watch here is recursive."""


def _mask() -> Mask:
    from watchdog.observers.inotify_c import InotifyConstants as Flags

    return cast(
        "Mask", Flags.IN_MODIFY | Flags.IN_CREATE | Flags.IN_MOVE | Flags.IN_DELETE | Flags.IN_ONLYDIR
    )
