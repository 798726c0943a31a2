"""The parts of a snapshot that are made to measure: curves, the log window and the comparison."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from runtop.model.formatting import reason_for
from runtop.model.options import Options
from runtop.model.snapshot import ComparedRun, Curve, LogWindow
from runtop.model.view import CurveRequest, LogRequest
from runtop.monitor.rereading import Rereading
from runtop.monitor.roster import Roster
from runtop.monitor.watched import WatchedRun
from runtop.runs.buckets import FIRST_TIME
from runtop.runs.curve import curve_of

if TYPE_CHECKING:
    from runtop.watch.logview import LogReader

_LOG_SECONDS = 0.02
_COMPARE_AGAIN_SECONDS = 5.0
# Comparing reads the files again, so live runs are compared anew for no more than this share of the time.
_COMPARING_SHARE = 0.05


class Answers:
    def __init__(self, options: Options, roster: Roster) -> None:
        self._options = options
        self._roster = roster
        self._curves: dict[CurveRequest, tuple[WatchedRun, int, Curve]] = {}
        self._search: tuple[str, LogRequest] | None = None  # an unfinished one, and its file
        self._compared: tuple[str, ...] = ()
        self._compared_at: list[int] = []
        self._comparison: tuple[ComparedRun, ...] | None = None
        self._rereading: Rereading | None = None
        self._compare_again_at = 0.0

    @cached_property
    def _log_reader(self) -> "LogReader":
        from runtop.watch.logview import LogReader  # only the screen has a log pane

        return LogReader()

    @property
    def busy(self) -> bool:
        return self._search is not None or self._rereading is not None

    def work(self, deadline: float) -> bool:
        """Go on with what takes more than one turn, and say whether there is something new to tell."""
        searched = self._search is not None
        if self._search and not self._log_reader.window(*self._search, _LOG_SECONDS).searching:
            self._search = None
        if self._rereading is None or (comparison := self._rereading.advance(deadline)) is None:
            return searched
        self._comparison = comparison
        pause = max(_COMPARE_AGAIN_SECONDS, self._rereading.seconds_spent / _COMPARING_SHARE)
        self._compare_again_at = time.monotonic() + pause
        self.close()
        return True

    def curves(self, requests: Sequence[CurveRequest]) -> tuple[Curve, ...]:
        earlier, self._curves = self._curves, {}
        for request in requests:
            if (watched := self._roster.runs.get(request.run)) is None:
                continue
            made = earlier.get(request)
            if made is None or made[:2] != (watched, watched.revision):
                made = watched, watched.revision, _curve(watched, request)
            self._curves[request] = made
        return tuple(curve for _, _, curve in self._curves.values())

    def log(self, request: LogRequest | None) -> LogWindow | None:
        self._search = None
        if request is None or (watched := self._roster.runs.get(request.run)) is None:
            return None
        logs = watched.logs()
        name = request.file if request.file in logs else next(iter(logs), None)
        if name is None:
            return LogWindow(request, "", note="this run has no text log")
        question = logs[name], _at_its_end(watched, name, request)
        try:
            window = self._log_reader.window(*question, _LOG_SECONDS)
        except OSError as error:  # no descriptor left for the import
            return LogWindow(request, name, note=reason_for(error))
        self._search = question if window.searching else None
        return replace(window, request=request, file=name)

    def comparison(self, run_ids: tuple[str, ...]) -> tuple[ComparedRun, ...] | None:
        runs = [self._roster.runs[run_id] for run_id in run_ids if run_id in self._roster.runs]
        revisions = [watched.revision for watched in runs]
        if run_ids != self._compared:
            self.close()
            self._compared, self._compared_at, self._comparison = run_ids, [], None
        may_repeat = len(revisions) != len(self._compared_at) or time.monotonic() >= self._compare_again_at
        is_due = revisions != self._compared_at and may_repeat
        if runs and is_due and self._rereading is None and not any(watched.loading for watched in runs):
            self._compared_at = revisions
            self._rereading = Rereading(runs, self._options.config)
        return self._comparison

    def close(self) -> None:
        if self._rereading:
            self._rereading.close()
        self._rereading = None


def _at_its_end(watched: WatchedRun, file: str, request: LogRequest) -> LogRequest:
    """Where later runs follow in the file, the last page is the one with this run's last point."""
    tracks = [track for track in watched.run.tracks if track.origin.path == file]
    if request.anchor is not None or request.seek or not all(track.is_followed for track in tracks):
        return request
    if not (ends := [track.last_offset for track in tracks if track.last_offset is not None]):
        return request
    return replace(request, anchor=max(ends), scroll=1 - request.height)


def _curve(watched: WatchedRun, request: CurveRequest) -> Curve:
    metrics = watched.run.metrics
    if request.metric not in metrics:
        return Curve(request)
    series, started = metrics[request.metric], 0.0
    if request.axis == "time":
        tables = (each.table() for each in (series, next(iter(metrics.values()))))
        started = min(float(np.fmin.reduce(table[:, FIRST_TIME], initial=math.inf)) for table in tables)
    return curve_of(series.table(), request, started)
