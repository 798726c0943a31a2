"""A run together with its verdict: the state and alerts that the rules give it now."""

import math
import time
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from runtop.alerts.machine.time_limit import TimeLimit
from runtop.alerts.past_stalls import PastStalls
from runtop.alerts.verdict import by_urgency, decide
from runtop.model.alert import Alert
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Format
from runtop.model.context import RunContext
from runtop.model.kinds import LIVE_STATES
from runtop.model.roles import series_key
from runtop.model.snapshot import RunDetail, RunSummary
from runtop.monitor.feed import Feed
from runtop.monitor.news import News
from runtop.monitor.source import Source
from runtop.monitor.surroundings import Surroundings
from runtop.runs import pace
from runtop.runs.detail import best_validation, phases_of, ranks_of
from runtop.runs.run import Run
from runtop.runs.track import Track

_HEADLINE_METRICS = 4
_KINDS_THAT_NAME_A_CHECKPOINT = ("nonfinite", "divergence", "loss_collapse")
_SOONEST_RECHECK_SECONDS = 0.25


class WatchedRun:
    def __init__(self, run: Run, owners: Mapping[Track, tuple[Source, Feed]]) -> None:
        self.summary = RunSummary(run.id, run.name, "stopped")
        self.alerts: tuple[Alert, ...] = ()
        self.current_alerts: tuple[Alert, ...] = ()  # without those of earlier attempts
        self.recheck_at = math.inf  # monotonic
        self.revision = 0
        self._arrivals: list[pace.Arrival] = []
        self._past_stalls = PastStalls()
        self._time_limit = TimeLimit()
        self._detail: RunDetail | None = None
        self._seen: tuple[object, ...] = ()
        self.regrouped(run, owners)

    def regrouped(self, run: Run, owners: Mapping[Track, tuple[Source, Feed]]) -> None:
        self.run = run
        self.feeds = {track: owners[track][1] for track in run.tracks}
        self.sources = {track.origin.path: owners[track][0] for track in run.tracks}

    @property
    def loading(self) -> bool:
        return any(source.loading for source in self.sources.values())

    @property
    def last_write(self) -> float:
        return max(feed.activity.modified for feed in self.feeds.values())

    def is_affected_by(self, surroundings: Surroundings) -> bool:
        """Whether the machine or the scheduler now says something else of it than at the last verdict."""
        return self._look_around(surroundings) != self._seen

    def refresh(self, surroundings: Surroundings, settings: AlertSettings) -> None:
        run = self.run
        run.changed()
        in_use = {track.origin.path for track in run.in_use}
        for path, source in self.sources.items():
            source.is_spare = path not in in_use
        self._seen = self._look_around(surroundings)
        context = self._context(surroundings)
        behind = run.left_behind
        current = [self.feeds[track] for track in run.in_use if track not in behind]
        held = [notice for feed in current for notice in feed.held_notices]
        judges = [feed.judge for feed in current]
        verdict = decide(judges, context, settings, held)
        if any(alert.kind in _KINDS_THAT_NAME_A_CHECKPOINT for alert in verdict.alerts):
            # Finding them costs a walk of the folder, so healthy runs are spared it.
            context = replace(context, checkpoints=surroundings.checkpoints_of(run))
            verdict = decide(judges, context, settings, held)
        is_live = verdict.state in LIVE_STATES
        if context.seen_growing and context.step is not None:
            pace.note_arrival(self._arrivals, time.monotonic(), context.step)
        own = map(self._located, self._past_stalls.added_to(verdict.alerts))
        eta = pace.eta_seconds(run, self._arrivals) if verdict.state == "running" else None
        self.current_alerts = (
            *(surroundings.gpu_judge.explain(run.id, alert) for alert in own),
            *surroundings.gpu_judge.alerts(run.id),
            *self._time_limit.update(context.job, eta),
        )
        self.alerts = (
            *map(self._located, self._past_alerts(behind, context, settings)),
            *self.current_alerts,
        )
        speed = pace.speed_of(run, self._arrivals)
        loss = run.with_role("loss", "reward", "val_loss")
        # A job that dies at import may begin and end between two looks.
        is_new = not context.superseded and not any(each.was_there for each in self.sources.values())
        was_live = self.summary.watched_live or context.seen_growing
        self.summary = RunSummary(
            run.id,
            run.name,
            verdict.state,
            step=run.step,
            total_steps=run.total_steps,
            eta_seconds=eta,
            last_write=self.last_write,
            headline=tuple(series.metric() for series in run.headline(_HEADLINE_METRICS)),
            loss=loss.metric() if loss else None,
            speed=speed,
            alerts=tuple(
                by_urgency([alert for alert in self.alerts if alert.active and alert.severity != "info"])
            ),
            watched_live=was_live or ((is_live or is_new) and not self.loading),
            loading=self.loading,
            writer_alive=context.writer_alive,
            gpus=surroundings.gpus_of(self.sources) if is_live else (),
            job=context.job,
        )
        wait = math.inf if verdict.recheck_in is None else max(verdict.recheck_in, _SOONEST_RECHECK_SECONDS)
        self.recheck_at = time.monotonic() + wait
        self._detail = None
        self.revision += 1

    def tell(self, news: News, *, starting: bool) -> None:
        """What the first verdict on a file from before the start finds is history, unless appended since.

        So is what the machine or Slurm adds to it while runtop is `starting`, such as that the job hangs.
        """
        firsts = [self.sources[track.origin.path].is_first_verdict_on_old(track.key) for track in self.feeds]
        sources = self.sources.values()
        is_untouched = starting and all(each.was_there and not each.activity.seen_growing for each in sources)

        def is_old(alert: Alert) -> bool:
            return (any(firsts) or is_untouched) and not any(each.has_gained(alert) for each in sources)

        news.note(self.summary, self.current_alerts, is_old)

    def detail(self) -> RunDetail:
        if self._detail is None:
            run = self.run
            leading = next(iter(run.metrics.values()), None)
            self._detail = RunDetail(
                run.id,
                files=tuple(file for source in self.sources.values() for file in source.files),
                logs=tuple(self.logs()),
                facts=run.facts,
                metrics=tuple(series.metric() for series in run.metrics.values()),
                alerts=self.alerts,
                restarts=tuple(sorted(leading.restarts)) if leading else (),
                best=best_validation(run),
                phases=phases_of(run),
                ranks=ranks_of(run),
            )
        return self._detail

    def logs(self) -> dict[str, str]:
        """What the log pane can show, the main log first: each one's name, and where its text is."""
        logs = {}
        for track in sorted(self.run.tracks, key=_console_first):
            if console := self.feeds[track].console:
                logs[track.origin.path] = str(console.path)
            elif track.format in (Format.TEXT, Format.CSV, Format.JSON):
                logs.update(self.sources[track.origin.path].texts)
        return logs

    def _look_around(self, surroundings: Surroundings) -> tuple[object, ...]:
        return (
            surroundings.writer_alive(self.sources),
            surroundings.gpus_of(self.sources),
            surroundings.job_of(self.run),
            surroundings.gpu_judge.alerts(self.run.id),
        )

    def _context(self, surroundings: Surroundings) -> RunContext:
        run = self.run
        latest = min(
            (feed.activity for feed in self.feeds.values()), key=lambda activity: activity.silent_for
        )
        superseded = any(track.is_followed for track in run.tracks)
        return RunContext(
            now=time.time(),
            silent_for=latest.silent_for,
            seen_growing=not superseded and any(feed.activity.seen_growing for feed in self.feeds.values()),
            arrival_gaps=tuple(latest.gaps),
            writer_alive=None if superseded else surroundings.writer_alive(self.sources),
            job=None if superseded else surroundings.job_of(run),
            superseded=superseded,
            step=run.step,
            total_steps=run.total_steps,
            main_loss=run.main_loss and series_key(run.main_loss),
            written_at={track.origin.path: feed.activity.modified for track, feed in self.feeds.items()},
        )

    def _past_alerts(
        self, behind: list[Track], context: RunContext, settings: AlertSettings
    ) -> Iterable[Alert]:
        if not behind:
            return ()
        ended = replace(context, superseded=True, seen_growing=False, writer_alive=None, job=None)
        alerts = decide([self.feeds[track].judge for track in behind], ended, settings).alerts
        told = {(alert.kind, alert.step) for alert in self.current_alerts if not alert.active}  # by a console
        return [
            replace(alert, key=f"earlier {alert.key}", active=False)
            for alert in alerts
            if (alert.kind, alert.step) not in told
        ]

    def _located(self, alert: Alert) -> Alert:
        source = self.sources.get(alert.file or "")
        return source.locate(alert) if source else alert


def _console_first(track: Track) -> tuple[object, ...]:
    origin = track.origin
    return (
        not track.is_console,
        -track.format,
        -track.launch,
        -origin.attempt,
        origin.rank or 0,
        origin.is_error_stream,
    )
