"""Stalls that are over: gaps in the timestamps. It also learns the pace by which live silence is judged."""

import math
from array import array
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from runtop.alerts.arrays import changes, highest, median
from runtop.alerts.blocks import BlockRule
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Subject
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Points
from runtop.model.formatting import format_duration

_SHORTEST_GAP_SECONDS = 600.0
_LONGEST_STALL_SECONDS = 7 * 86400.0
_FEWEST_GAPS = 4
_PAUSES_KEPT = 48  # blocks
_HOUR = 3600.0


class Gaps(BlockRule):
    """Its values are the seconds since the point before."""

    most_metrics = 2

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role in ("loss", "reward", "throughput", "step_time")

    @property
    def look_back(self) -> int:
        return 32

    def forget(self) -> None:
        super().forget()
        self.usual: float | None = None
        self._last_time = math.nan
        self.pauses = array("d", [0.0])  # each block's longest gap
        self._limit = math.inf

    def observe(self, points: Points) -> None:
        if points.times is None:
            self._last_time = math.nan
            return
        gaps = changes(points.times, self._last_time)
        self._last_time = float(points.times[-1])
        super().observe(points.with_values(gaps))

    def judge(self, seen: Points, start: int, stop: int) -> None:
        gaps = seen.values[start:stop]
        longest = highest(gaps)
        if longest > self._limit:
            for index in np.flatnonzero(gaps > self._limit):
                self._note(seen, start + int(index))
        self.pauses[-1] = max(self.pauses[-1], longest)

    def _note(self, seen: Points, index: int) -> None:
        seconds, usual = float(seen.values[index]), self.usual or 0.0
        strides = np.diff(seen.steps[max(index - 8, 0) : index + 1])
        lines_are_missing = seconds * strides[strides > 0].min(initial=1 << 62) < self._limit * strides[-1]
        place = place_of(seen, index - 1)
        slack = max(usual / 2, 2)
        on_the_hour = -(place.time or 0) % (_HOUR / 2) <= usual + slack
        is_summer_time = on_the_hour and abs(seconds - usual - _HOUR) <= slack
        # A twelve-hour clock, or a day and a month that were read in the wrong order.
        is_misread = (
            seconds > _LONGEST_STALL_SECONDS
            or (seconds + slack) % (12 * _HOUR) <= usual + 2 * slack < seconds
        )
        if lines_are_missing or is_summer_time or is_misread:
            return
        evidence = {"seconds": seconds, "usual_seconds": usual, "last_good_step": place.step}
        message = f"Stalled {format_duration(seconds)} after step {place.step}"
        self.history.begin(Incident("stall", "critical", place, message, usual_pace(usual), dict(evidence)))
        self.history.end(int(seen.steps[index]))

    def learn(self, seen: Points, stop: int) -> None:
        self.pauses.append(0.0)
        del self.pauses[:-_PAUSES_KEPT]
        if self.count >= _FEWEST_GAPS:
            self.usual = max(median(seen.values[max(stop - self.look_back, 0) : stop]), 0.0)
            by_pace = max(self.settings.stall_factor * self.usual, _SHORTEST_GAP_SECONDS)
            self._limit = self.settings.stall_after or by_pace

    @classmethod
    def leading(cls, case: Case) -> "Gaps | None":
        return max(
            case.rules(cls), key=lambda rule: (rule.count, case.is_main_loss(rule.subject)), default=None
        )

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        if not (rule := cls.leading(case)):
            return
        gaps = rule.history.incidents
        lengths = [seconds for gap in gaps if isinstance(seconds := gap.evidence["seconds"], float)]
        for gap, seconds in zip(gaps, lengths, strict=True):
            # Pauses that recur are the run's way, such as an evaluation that prints nothing.
            routine = sum(seconds / 2 < other < seconds * 2 for other in lengths) > 2
            if not routine and not case.was_busy(gap.place.step or 0, gap.until or 0, rule.count):
                yield replace(gap, metric=None)


def usual_pace(seconds: float) -> str:
    return f"usually a line every {format_duration(seconds) if seconds >= 1 else 'second or less'}"
