"""The runs that the sources' tracks form, kept up to date as files come and grow."""

import time

from runtop.model.options import Options, is_named_by
from runtop.model.snapshot import RunSummary
from runtop.monitor.feed import Feed
from runtop.monitor.news import News
from runtop.monitor.source import Source
from runtop.monitor.watched import WatchedRun
from runtop.runs.grouping import group_into_runs
from runtop.runs.identity import JobOf
from runtop.runs.run import Run
from runtop.runs.track import Track

MOST_RUNS = 20_000
# Grouping looks at every track, so it may take only this share of the time.
_GROUPING_SHARE = 0.05


class Roster:
    def __init__(self, options: Options, news: News) -> None:
        self.runs: dict[str, WatchedRun] = {}
        self.summaries: dict[str, RunSummary | None] = {}  # in the same order; None until first judged
        self.stale: dict[str, None] = {}  # ids of the runs whose verdict is out of date, in order
        self.left_out = 0  # runs beyond the limit
        self.regroup_at: float | None = None  # monotonic; None while the grouping is up to date
        self._options = options
        self._news = news
        self._oldest_wanted = time.time() - options.since if options.since else None
        self._outlines: dict[Source, list[tuple[Feed, object]]] = {}
        self._run_of: dict[Track, str] = {}
        self._was_loading: set[Source] = set()
        self._may_regroup_at = 0.0

    def note(self, source: Source) -> None:
        """Take in what a source's turn has changed."""
        finished_loading = not source.loading and source in self._was_loading
        (self._was_loading.add if source.loading else self._was_loading.discard)(source)
        feeds, known = list(source.feeds), self._outlines.get(source, [])
        same_feeds = feeds == [feed for feed, _ in known]
        if same_feeds and not finished_loading and not any(feed.changed for feed in feeds):
            return
        outlines: list[tuple[Feed, object]] = [
            (feed, (feed.track.outline, self._is_recent(feed))) for feed in feeds
        ]
        if outlines != known and self.regroup_at is None:
            self.regroup_at = self._may_regroup_at
        self._outlines[source] = outlines
        for feed in feeds:
            if (feed.changed or finished_loading) and feed.track in self._run_of:
                self.stale[self._run_of[feed.track]] = None
            feed.changed = False

    def regroup(self, job_of: JobOf) -> None:
        started = time.monotonic()
        sources = sorted(self._outlines, key=lambda source: source.origin.label)
        owners = {feed.track: (source, feed) for source in sources for feed, _ in self._outlines[source]}
        wanted = [run for run in group_into_runs(owners, job_of) if self._is_wanted(run, owners)]
        self.left_out = max(0, len(wanted) - MOST_RUNS)
        earlier, self.runs = self.runs, {}
        for run in wanted[:MOST_RUNS]:
            self._news.inherit(run.id, {self._run_of[track] for track in run.tracks if track in self._run_of})
            watched = earlier.get(run.id)
            if watched is None:
                watched = WatchedRun(run, owners)
                self.stale[run.id] = None
            elif (watched.run.name, watched.run.tracks, watched.run.home) != (run.name, run.tracks, run.home):
                watched.regrouped(run, owners)
                self.stale[run.id] = None
            self.runs[run.id] = watched
        self.summaries = {
            run_id: each.summary if each.revision else None for run_id, each in self.runs.items()
        }
        self._run_of = {
            track: run_id for run_id, watched in self.runs.items() for track in watched.run.tracks
        }
        self.stale = {run_id: None for run_id in self.stale if run_id in self.runs}
        self.regroup_at = None
        self._may_regroup_at = started + (time.monotonic() - started) / _GROUPING_SHARE

    def _is_recent(self, feed: Feed) -> bool:
        return self._oldest_wanted is None or feed.activity.modified >= self._oldest_wanted

    def _is_wanted(self, run: Run, owners: dict[Track, tuple[Source, Feed]]) -> bool:
        if not any(self._is_recent(owners[track][1]) for track in run.tracks):
            return False
        globs = self._options.runs
        return not globs or any(is_named_by(glob, run.id, run.name) for glob in globs)
