"""A run that has become slower, by the best measure of speed that its logs offer."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from runtop.alerts.arrays import join, last_of, select
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Rule, Subject
from runtop.alerts.rules.slowdown import Slowdown
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Floats, Points
from runtop.model.formatting import format_value
from runtop.model.roles import SECONDS_IN

ARRIVAL = "(arrival)"  # the series of when runtop saw each step, for a log without timestamps
_ELAPSED = re.compile(
    r"(?:time |total )?(?:elapsed|wall|(?:training|total|wall|run) ?time|time)(?: time)?(?: m?s)?"
)
# Stamps are often whole seconds, so a rate is taken over no less than this.
_TICK_SECONDS = 2.0
_ENOUGH_POINTS = 16


class Differenced:
    """Turns a running total of time into what each step cost."""

    def __init__(self, subject: Subject, settings: AlertSettings) -> None:
        self.slowdown = Slowdown(subject, settings)
        self._last: Points | None = None

    def restart(self, last_step: int) -> None:
        self.slowdown.restart(last_step)
        self._last = None

    def observe(self, points: Points, totals: Floats, tick: float = 0.0) -> None:
        known = np.isfinite(totals)
        seen = replace(points, values=totals)
        seen = join(self._last, seen if known.all() else select(seen, known))
        if tick and len(seen) > 1:
            ticks = np.floor(seen.values / tick)
            seen = select(seen, np.flatnonzero(np.concatenate(([True], ticks[1:] != ticks[:-1]))))
        self._last = last_of(seen, 1)
        if len(seen) > 1:
            costs = np.diff(seen.values) / np.diff(seen.steps)
            self.slowdown.observe(replace(seen[1:], values=np.where(costs > 0, costs, np.nan)))


class PrintedSpeed(Rule):
    """A printed speed may be the latest step's, an average since the start, or a total of time so far.

    Its name seldom says which, so each reading is followed until the numbers rule it out.
    """

    most_metrics = 6

    def __init__(self, subject: Subject, settings: AlertSettings) -> None:
        super().__init__(subject, settings)
        self.count = self._rises = self._falls = 0
        self._latest = Slowdown(subject, settings) if subject.role else None
        self._average = Differenced(subject, settings) if subject.role and not subject.from_bar else None
        is_time = subject.role != "throughput" and not subject.from_bar
        self._total = Differenced(subject, settings) if is_time else None

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        if subject.role is None:
            return _ELAPSED.fullmatch(subject.key) is not None
        return subject.role in ("throughput", "step_time")

    def forget(self) -> None:
        self._last_cost = self._last_spent = np.nan

    def restart(self, last_step: int) -> None:
        super().restart(last_step)
        for reading in (self._latest, self._average, self._total):
            if reading:
                reading.restart(last_step)

    def observe(self, points: Points) -> None:
        costs = 1 / points.values if self.subject.role == "throughput" else points.values
        sound = (costs > 0) & (costs < np.inf)
        points = replace(points, values=costs) if sound.all() else select(points, sound, costs[sound])
        if not len(points):
            return
        costs = points.values
        if self._latest:
            self._latest.observe(points)
        if self._average:
            spent = costs * points.steps
            if (np.diff(spent, prepend=self._last_spent) < 0).any():
                self._average = None
            else:
                self._average.observe(points, spent)
                self._last_spent = spent[-1]
        if self._total:
            self._follow_total(self._total, points)
        self.count += len(points)

    def _follow_total(self, total: Differenced, points: Points) -> None:
        changes = np.diff(points.values, prepend=self._last_cost)
        rises, falls = self._rises + (changes > 0).cumsum(), self._falls + (changes < 0).cumsum()
        self._rises, self._falls, self._last_cost = int(rises[-1]), int(falls[-1]), points.values[-1]
        if (2 * falls > rises + 8).any():  # a total may start again each epoch, but no more often
            self._total = None
        else:
            total.observe(
                points, points.values, _TICK_SECONDS / SECONDS_IN.get(self.subject.unit or "s", 1.0)
            )

    @property
    def is_total(self) -> bool:
        return bool(self._total) and self._rises > 3 * self._falls + 4 and "avg" not in self.subject.key

    @property
    def reading(self) -> Slowdown | None:
        if self._total and self.is_total:
            return self._total.slowdown
        return self._average.slowdown if self._average and self.count >= _ENOUGH_POINTS else self._latest


class ClockSpeed(Rule):
    """Steps a second, from the timestamps."""

    most_metrics = 3

    def __init__(self, subject: Subject, settings: AlertSettings) -> None:
        super().__init__(subject, settings)
        self.clock = Differenced(replace(subject, from_bar=False), settings)

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role in ("loss", "reward") or subject.metric == ARRIVAL

    def forget(self) -> None:
        pass

    def restart(self, last_step: int) -> None:
        self.clock.restart(last_step)

    def observe(self, points: Points) -> None:
        if points.times is not None:
            self.clock.observe(points, points.times, _TICK_SECONDS)

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        """One measure speaks for the run: several would tell of one slowdown several times."""
        measures: list[tuple[int, Slowdown, bool]] = []
        for printed in case.rules(PrintedSpeed):
            if reading := printed.reading:
                subject = printed.subject
                preference = (
                    4 if subject.from_bar else 2 if printed.is_total else subject.role != "throughput"
                )
                measures.append((preference, reading, not printed.is_total))
        measures += [
            (5 if rule.subject.metric == ARRIVAL else 3, rule.clock.slowdown, False)
            for rule in case.rules(cls)
        ]
        if not measures:
            return
        longest = max(reading.count for _, reading, _ in measures)
        enough = min(_ENOUGH_POINTS, longest)
        _, best, as_printed = min(
            measures, key=lambda each: (each[1].count < enough, each[1].subject.rank or 0, each[0])
        )
        yield from (_worded(incident, best.subject, as_printed) for incident in best.history.incidents)


def _worded(incident: Incident, subject: Subject, as_printed: bool) -> Incident:
    before, after = incident.evidence["before"], incident.evidence["after"]
    assert isinstance(before, float) and isinstance(after, float)
    percent = min(round(100 * (1 - before / after)), 99)
    name = subject.metric if as_printed else "steps/s"
    if not as_printed:
        unit = SECONDS_IN.get(subject.unit or "s", 1.0) if subject.role in ("step_time", None) else 1.0
        before, after = 1 / (before * unit), 1 / (after * unit)
    elif subject.role == "throughput":
        before, after = 1 / before, 1 / after
    return replace(
        incident,
        metric=name,
        message=f"throughput down {percent}% at step {incident.place.step}",
        detail=f"{name} {format_value(before)} to {format_value(after)}",
        evidence=incident.evidence | {"before": before, "after": after, "percent": percent},
    )
