"""One drawing of the screen: what its panes read, and what they turn out to need from the monitor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from runtop.model.formatting import format_duration
from runtop.model.snapshot import Curve, Metric, RunDetail, RunSummary
from runtop.model.view import CurveRequest, LogRequest, View
from runtop.tui.charts.chart import Drawing
from runtop.tui.charts.easel import Easel
from runtop.tui.order import matches
from runtop.tui.state import State
from runtop.tui.store import Store

STANDARD_WIDTH = 80
WIDE_WIDTH = 120


@dataclass(frozen=True)
class Source:
    watching: str  # the paths, as the user gave them
    simulated: bool = False


class Scene:
    def __init__(
        self, source: Source, store: Store, state: State, easel: Easel, size: tuple[int, int], now: float
    ) -> None:
        self.source = source
        self.store = store
        self.state = state
        self.easel = easel
        self.width, self.height = size
        self.now = now
        self.snapshot = store.shown
        self.roll = store.roll(state.order, state.typed["runs"])
        self.runs, self.run_names = self.roll.listed, self.roll.names
        self.index = self.roll.row_of(state.run)
        self.run = self.runs[self.index] if self.runs else None

        # Filled in by the panes as they draw.
        self.redraw_in = math.inf  # seconds until the clock alone changes the picture
        self.page_rows: dict[str, int] = {}  # how many rows of each list are visible
        self.charted: Sequence[Metric] | None = None  # the grid's metrics, which the keys then go through
        self.drawing: Drawing | None = None  # the full-size chart
        self.log_request: LogRequest | None = None
        self.compared: tuple[str, ...] = ()
        self._details: dict[str, None] = {}
        self._curves: dict[CurveRequest, None] = {}

    @property
    def narrow(self) -> bool:
        return self.width < STANDARD_WIDTH

    @cached_property
    def detail(self) -> RunDetail:
        for neighbour in self.runs[max(0, self.index - 1) : self.index + 2]:
            self._details[neighbour.id] = None  # so that the next run's charts take one round trip
        return self.detail_of(self.run) if self.run else RunDetail("")

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        """The selected run's, filtered."""
        metrics, pattern = self.detail.metrics, self.state.typed["metrics"]
        return [metric for metric in metrics if matches(pattern, metric.name)] if pattern else metrics

    @cached_property
    def metric(self) -> Metric | None:
        chosen = (metric for metric in self.metrics if metric.name == self.state.metric)
        return next(chosen, self.metrics[0] if self.metrics else None)

    @cached_property
    def marked(self) -> list[RunSummary]:
        by_id = {run.id: run for run in self.snapshot.runs} if self.state.marked else {}
        return [by_id[run_id] for run_id in self.state.marked if run_id in by_id]

    @cached_property
    def metric_names(self) -> frozenset[str]:
        return frozenset(metric.name for metric in self.detail.metrics)

    def detail_of(self, run: RunSummary) -> RunDetail:
        self._details[run.id] = None
        return self.store.details.get(run.id) or RunDetail(run.id, metrics=run.headline)

    def curve(self, request: CurveRequest) -> Curve | None:
        self._curves[request] = None
        return self.store.curve(request)

    def age(self, moment: float | None) -> str:
        if moment is None:
            return ""
        seconds = self.now - moment
        self.redraw_in = min(self.redraw_in, 1 if seconds < 10 else 5 if seconds < 100 else 15)
        return format_duration(seconds)

    def visible(self, name: str, count: int, room: int, keep: int | None = None) -> range:
        """The rows of a list to show, scrolled as little as keeps row `keep` in sight."""
        room = max(0, room)
        top = self.state.tops.get(name, 0)
        if keep is not None:
            top = min(keep, max(top, keep - room + 1))
        top = self.state.tops[name] = max(0, min(top, count - room))
        self.page_rows[name] = room
        return range(top, min(count, top + room))

    def view(self) -> View:
        return View(
            details=tuple(self._details),
            curves=tuple(self._curves),
            log=self.log_request,
            compare=self.compared,
            job_gpus=self.state.job_gpus,
        )
