"""What each step cost, worked out from a printed speed or a running total of time."""

import re

import numpy as np

from runtop.alerts.arrays import all_true, any_true, changes, join, last_of, select
from runtop.alerts.rule import Rule, Subject
from runtop.alerts.rules.slowdown import Slowdown
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Floats, Points
from runtop.model.roles import SECONDS_IN

_ELAPSED = re.compile(
    r"(?:time |total )?(?:elapsed|wall|(?:training|total|wall|run) ?time|time)(?: time)?(?: m?s)?"
)
# A rate is taken over no less than this, since stamps are rounded and lines come in bursts.
TICK_SECONDS = 2.0
ENOUGH_POINTS = 16
_JUMP, _POINTS_AFTER_JUMP = 1.3, 12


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
        seen = points.with_values(totals)
        seen = join(self._last, seen if all_true(known) else select(seen, known))
        if tick and len(seen) > 1:
            ticks = np.floor(seen.values / tick)
            (fresh,) = (ticks[1:] != ticks[:-1]).nonzero()
            if not len(fresh) and self._last:
                return
            seen = select(seen, np.concatenate(([0], fresh + 1)))
        self._last = last_of(seen, 1)
        if len(seen) > 1:
            costs = (seen.values[1:] - seen.values[:-1]) / (seen.steps[1:] - seen.steps[:-1])
            self.slowdown.observe(seen[1:].with_values(np.where(costs > 0, costs, np.nan)))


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
        self._stays_up = False
        self._jump: tuple[int, int, float, float] | None = None  # index, step, and costs before and after

    def restart(self, last_step: int) -> None:
        super().restart(last_step)
        for reading in (self._latest, self._average, self._total):
            if reading:
                reading.restart(last_step)

    def observe(self, points: Points) -> None:
        costs = 1 / points.values if self.subject.role == "throughput" else points.values
        sound = (costs > 0) & (costs < np.inf)
        points = points.with_values(costs) if all_true(sound) else select(points, sound, costs[sound])
        if not len(points):
            return
        costs = points.values
        if self._latest:
            self._latest.observe(points)
        if self._average:
            spent = costs * points.steps
            if any_true(changes(spent, self._last_spent) < 0):
                self._average = None
            else:
                self._average.observe(points, spent)
                self._last_spent = spent[-1]
                self._follow_jump(points)
        if self._total:
            self._follow_total(self._total, points)
        self.count += len(points)
        self._last_cost = float(costs[-1])

    def _follow_jump(self, points: Points) -> None:
        """An average that a pause has raised sinks back. A speed that jumps and stays is no average."""
        costs = np.concatenate(([self._last_cost], points.values))
        for index in np.flatnonzero(costs[1:] > _JUMP * costs[:-1])[-1:]:
            self._jump = self.count + int(index), int(points.steps[index]), costs[index], costs[index + 1]
        if self._jump and (later := self._jump[0] + _POINTS_AFTER_JUMP - self.count) >= 0:
            _, step, before, after = self._jump
            later = min(later, len(points) - 1)
            as_average = before + (after - before) * step / max(int(points.steps[later]), 1)
            self._stays_up = points.values[later] > (as_average + after) / 2 and "avg" not in self.subject.key

    def _follow_total(self, total: Differenced, points: Points) -> None:
        moves = changes(points.values, self._last_cost)
        rises, falls = self._rises + (moves > 0).cumsum(), self._falls + (moves < 0).cumsum()
        self._rises, self._falls = int(rises[-1]), int(falls[-1])
        if any_true(2 * falls > rises + 8):  # a total may start again each epoch, but no more often
            self._total = None
        else:
            total.observe(points, points.values, TICK_SECONDS / SECONDS_IN.get(self.subject.unit or "s", 1.0))

    @property
    def is_total(self) -> bool:
        return bool(self._total) and self._rises > 3 * self._falls + 4 and "avg" not in self.subject.key

    @property
    def reading(self) -> Slowdown | None:
        if self._total and self.is_total:
            return self._total.slowdown
        if self._average and self.count >= ENOUGH_POINTS and not self._stays_up:
            return self._average.slowdown
        return self._latest
