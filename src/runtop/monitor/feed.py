"""Where a source's batches go: into a track, which keeps them, and a judge, which checks them."""

import copy
import os
import time
from collections.abc import Callable

from runtop.alerts.judge import Judge
from runtop.model.batch import Batch, Format, Notice
from runtop.monitor.activity import Activity
from runtop.monitor.reading import Reading
from runtop.runs.labels import Labeller
from runtop.runs.origin import Origin
from runtop.runs.track import Track
from runtop.watch.spool import Spool

MOST_RUNS_IN_A_FILE = 10_000
_PROBLEMS_KEPT = 20


class Feed:
    """One run of one source."""

    def __init__(self, track: Track, judge: Judge, activity: Activity) -> None:
        self.track = track
        self.activity = activity
        self.console: Spool | None = None
        self.changed = True
        self._judge = judge
        self._held = Batch()
        self._judge_with_held: Judge | None = None

    @property
    def judge(self) -> Judge:
        return self._judge_with_held or self._judge

    @property
    def held_notices(self) -> list[Notice]:
        return [] if self._judge_with_held else self._held.notices

    def add(self, batch: Batch, *, live: bool) -> None:
        self.track.written = self.activity.modified
        self.track.add(batch)
        self._judge.observe(batch)
        if live and batch.points and all(points.times is None for points in batch.points):
            self._judge.observe_arrival(max(int(points.steps[-1]) for points in batch.points), time.time())
        if batch.console:
            self.console = self.console or Spool()
            self.console.append(batch.console)
        self.changed = True

    def hold(self, batch: Batch, *, judged: bool) -> None:
        """Show what the parser holds back. Rules cannot unsee a point, so a copy of the judge takes these."""
        self.track.show_provisionally(batch)
        self._held, self._judge_with_held = batch, None
        if judged and (batch.points or batch.notices):
            self._judge_with_held = copy.deepcopy(self._judge)
            self._judge_with_held.observe(batch)
        self.changed = True

    def close(self) -> None:
        if self.console:
            self.console.close()


class Feeds:
    """The runs of one source."""

    def __init__(self, origin: Origin, reading: Reading, activity_for: Callable[[], Activity]) -> None:
        self.by_key: dict[str, Feed] = {}
        self.problems: list[str] = []
        self._origin = origin
        self._reading = reading
        self._activity_for = activity_for
        self._labeller: Labeller | None = None
        self._holding: set[str] = set()

    def add(self, batches: list[Batch], kind: Format, *, live: bool = False) -> None:
        for batch in batches:
            if batch.replaces and batch.run in self.by_key:
                self.by_key.pop(batch.run).close()
            if feed := self.feed_for(batch.run, kind):
                feed.add(labelled := self._labelled(batch, kind), live=live)
                self._note(labelled.problems)

    def hold(self, batches: list[Batch], kind: Format, *, judged: bool) -> None:
        held = {key: Batch() for key in self._holding} | {batch.run: batch for batch in batches}
        self._holding = {batch.run for batch in batches}
        for key, batch in held.items():
            if feed := self.feed_for(key, kind):
                feed.hold(self._labelled(batch, kind), judged=judged)
                self._note(batch.problems if judged else [])

    def feed_for(self, key: str, kind: Format) -> Feed | None:
        if key not in self.by_key:
            if len(self.by_key) >= MOST_RUNS_IN_A_FILE:
                self._note([f"only the first {MOST_RUNS_IN_A_FILE:,} runs are kept"])
                return None
            if self.by_key and kind in (Format.TEXT, Format.CSV):
                previous = next(reversed(self.by_key.values()))
                previous.track.is_followed = previous.changed = True
            track = Track(self._labeller_for(kind), kind, key, self._reading.storage)
            judge = Judge(self._reading.config.alerts, self._origin.path)
            self.by_key[key] = Feed(track, judge, self._activity_for())
        return self.by_key[key]

    def close(self) -> None:
        for feed in self.by_key.values():
            feed.close()

    def _labelled(self, batch: Batch, kind: Format) -> Batch:
        return self._labeller_for(kind).label(batch)

    def _labeller_for(self, kind: Format) -> Labeller:
        if self._labeller is None:
            self._labeller = Labeller(self._origin, kind, self._reading.config, os.path.exists)
        return self._labeller

    def _note(self, problems: list[str]) -> None:
        self.problems += [problem for problem in problems if problem not in self.problems]
        del self.problems[_PROBLEMS_KEPT:]
