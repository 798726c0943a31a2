"""An exact comparison for the screen, made by reading the runs' files again a little at a time."""

import time
from collections.abc import Sequence

from runtop.model.config import Config
from runtop.model.snapshot import ComparedRun
from runtop.monitor.reading import Reading
from runtop.monitor.sources import open_source
from runtop.monitor.watched import WatchedRun
from runtop.runs.archive import Archive
from runtop.runs.compare import compare
from runtop.runs.run import Run
from runtop.runs.series import Storage


class Rereading:
    def __init__(self, runs: Sequence[WatchedRun], config: Config) -> None:
        self.seconds_spent = 0.0
        self._runs = [watched.run for watched in runs]
        self._archive = Archive()
        reading = Reading(config, follow=False, storage=Storage(self._archive))
        originals = {path: source for watched in runs for path, source in watched.sources.items()}
        self._sources = {
            path: open_source(each.found, each.origin, reading) for path, each in originals.items()
        }
        self._unread = list(self._sources.values())

    def advance(self, deadline: float) -> tuple[ComparedRun, ...] | None:
        """Read on, and return the comparison once everything is read."""
        started = time.monotonic()
        while self._unread:
            if not self._unread[-1].read() and not self._unread[-1].loading:
                self._unread.pop()
            if time.monotonic() >= deadline:
                break
        self.seconds_spent += time.monotonic() - started
        return None if self._unread else compare([exact for run in self._runs if (exact := self._exact(run))])

    def close(self) -> None:
        self._archive.close()
        for source in self._sources.values():
            source.close()

    def _exact(self, run: Run) -> Run | None:
        wanted = {(track.origin.path, track.key): track for track in run.tracks}
        feeds = ((path, feed) for path, source in self._sources.items() for feed in source.feeds)
        tracks = [feed.track for path, feed in feeds if (path, feed.track.key) in wanted]
        for track in tracks:
            track.launch = wanted[track.origin.path, track.key].launch
        return Run(run.id, run.name, tracks, run.home) if tracks else None
