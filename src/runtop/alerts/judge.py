"""Runs the rules over what one file says about one run."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from runtop.alerts.errors.episodes import Episodes
from runtop.alerts.errors.sightings import Sightings
from runtop.alerts.progress import Cursor, Doings, Position, Steps
from runtop.alerts.rule import Rule, Subject
from runtop.alerts.rules.overflow import ReducedScale
from runtop.alerts.rules.registry import RULES
from runtop.alerts.rules.throughput import ARRIVAL
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Batch, Notice, Place, Points
from runtop.model.roles import series_key
from runtop.model.words import is_validation

MOST_SERIES = 20_000  # metrics times ranks
_MOST_EVALUATIONS = 4  # series whose steps say when the run evaluated
_STAGES_KEPT = 8  # for series whose points come late
_CHUNK = 1 << 16  # points at a time, so that temporary arrays stay in the processor's cache


class _Series(Struct):
    subject: Subject
    rules: list[Rule]
    cursor: Cursor
    evaluations: Steps | None


class Judge:
    def __init__(self, settings: AlertSettings, file: str) -> None:
        self.file = file
        self.rules: dict[type[Rule], list[Rule]] = defaultdict(list)
        self.subjects: list[Subject] = []
        self.doings = Doings()
        self.evaluations: list[Steps] = []
        self.episodes = Episodes(file)
        self.sightings = Sightings(file, settings)
        self._settings = settings
        self._scale = ReducedScale()
        self._stages: list[int] = []  # their offsets
        self._series: dict[tuple[str, int | None], _Series | None] = {}
        self._training: list[_Series] = []
        self._metrics_of: dict[type[Rule], set[str]] = defaultdict(set)

    def observe(self, batch: Batch) -> None:
        if batch.stages:
            self._stages = [*self._stages[-_STAGES_KEPT:], *batch.stages]
        with np.errstate(all="ignore"):
            for points in batch.points:
                self._observe(points)
            for notice in batch.notices:
                self._note(notice)

    def observe_arrival(self, step: int, unix_time: float) -> None:
        with np.errstate(all="ignore"):
            self._observe(Points(ARRIVAL, np.array([step]), np.zeros(1), np.array([unix_time])))

    def positions(self) -> list[tuple[Subject, Position]]:
        """Where each series of the training itself stands."""
        return [(each.subject, each.cursor.position) for each in self._training if each.cursor.position]

    def went_back(self) -> list[tuple[Place, int]]:
        return [each.cursor.went_back for each in self._training if each.cursor.went_back]

    def _observe(self, points: Points) -> None:
        key = (points.metric, points.rank)
        if key not in self._series and len(self._series) < MOST_SERIES:
            self._series[key] = self._watch(points)
        if not (series := self._series.get(key)) or not len(points):
            return
        if series.evaluations:
            series.evaluations.add_points(points)
        start = 0
        stages = series.cursor.stages_in(points, self._stages) if self._stages else []
        restarts = series.cursor.restarts_in(points)
        for stop, last_step in sorted({*stages, *restarts}) if stages else restarts:
            _feed(series.rules, points, start, stop)
            for rule in series.rules:
                if rule.compares_levels or (stop, last_step) in restarts:
                    rule.restart(last_step)
            start = stop
        _feed(series.rules, points, start, len(points))

    def _watch(self, points: Points) -> _Series | None:
        name, role = points.metric, points.role
        subject = Subject(self.file, name, series_key(name), role, points.rank, points.unit, points.from_bar)
        self.subjects.append(subject)
        rules: list[Rule] = []
        for kind in RULES:
            metrics = self._metrics_of[kind]
            has_room = name in metrics or len(metrics) < kind.most_metrics or subject.key == "loss"
            if has_room and (watching := kind.watching(subject, self._settings)):
                metrics.add(name)
                self.rules[kind] += watching
                rules += watching
        evaluates = role == "val_loss" or is_validation(name)
        is_training = not evaluates and name not in (ARRIVAL, ReducedScale.metric) and bool(rules)
        evaluations = Steps() if evaluates and len(self.evaluations) < _MOST_EVALUATIONS else None
        series = _Series(subject, rules, Cursor(self.file), evaluations)
        if is_training:
            self._training.append(series)
        if evaluations:
            self.evaluations.append(evaluations)
        return series if rules or evaluations else None

    def _note(self, notice: Notice) -> None:
        self.doings.note(notice)
        self.episodes.note(notice)
        self.sightings.note(notice)
        if notice.kind == "overflow" and (points := self._scale.points_of(notice)):
            self._observe(points)


def _feed(rules: list[Rule], points: Points, start: int, stop: int) -> None:
    for first in range(start, stop, _CHUNK):
        chunk = points if stop - start == len(points) <= _CHUNK else points[first : min(first + _CHUNK, stop)]
        for rule in rules:
            rule.observe(chunk)
