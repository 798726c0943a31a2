"""A sudden jump, large against both the series' level and its own noise."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from runtop.alerts.arrays import first_true, median, quantile, streaks
from runtop.alerts.blocks import LOOK_BACK, BlockRule
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Subject
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Points
from runtop.model.formatting import format_value
from runtop.model.kinds import AlertKind

_FEWEST_POINTS = 8
_IN_A_ROW = 3
# Standard deviations of the logarithm, for one point alone and for several in a row.
_SIGMAS_ALONE, _SIGMAS_IN_A_ROW = 6.0, 3.5
_PEAKS_KEPT = 24  # blocks
_LARGEST_EXPONENT = 50.0


class Spike(BlockRule):
    kind: ClassVar[AlertKind]

    @property
    @abstractmethod
    def factor(self) -> float: ...

    def least_rise(self, level: float) -> float:
        """A rise that is too small to matter, however it compares with the level."""
        return 0.0

    def forget(self) -> None:
        super().forget()
        self.opening = math.nan  # the level at which the series began
        self._level = self._alone = self._in_a_row = math.inf
        self._peaks: deque[float] = deque(maxlen=_PEAKS_KEPT)  # of quiet blocks, over their level
        self._block_peak = self._spike_peak = -math.inf
        self._disturbed = False
        self._high = self._calm = self._calm_needed = 0

    def judge(self, seen: Points, start: int, stop: int) -> None:
        highest = float(seen.values[start:stop].max())
        self._block_peak = max(self._block_peak, highest)
        if highest <= self._in_a_row and not self.history.current:
            self._high = 0
            return
        while start < stop:
            follow = self._follow if self.history.current else self._search
            start = follow(seen, start, stop)

    def _search(self, seen: Points, start: int, stop: int) -> int:
        values = seen.values[start:stop]
        high = streaks(values > self._in_a_row, self._high)
        found = first_true((high >= _IN_A_ROW) | (values > self._alone))
        if found is None:
            self._high = int(high[-1])
            return stop
        onset = start + found + 1 - int(high[found])
        if self._has_crept_up(seen, onset):
            return start + found + 1
        place = place_of(seen, onset)
        evidence = {"before": self._level, "last_good_step": int(seen.steps[onset - 1])}
        message = f"{self.subject.metric} spiked at step {place.step}"
        self.history.begin(Incident(self.kind, "warning", place, message, evidence=dict(evidence)))
        self._spike_peak, self._high, self._calm = -math.inf, 0, 0
        self._note_peak(float(seen.values[onset : start + found + 1].max()))
        self._calm_needed = min(max(self.block_size, 5), 100) << min(self.history.raised - 1, 5)
        self._disturbed = True
        return start + found + 1

    def _has_crept_up(self, seen: Points, onset: int) -> bool:
        """Whether the level had already risen well before, in which case the limits follow it."""
        stop = max(onset - min(max(self.block_size // 2, 2), LOOK_BACK // 2), 1)
        ratio = median(seen.values[max(stop - max(min(self.block_size, 32) // 2, 3), 0) : stop]) / self._level
        if ratio < 1 + (self.factor - 1) / 3:
            return False
        if seen.values[onset] > self._alone * ratio:
            return False
        self._level, self._in_a_row, self._alone = (
            self._level * ratio,
            self._in_a_row * ratio,
            self._alone * ratio,
        )
        self._high = 0
        return True

    def _follow(self, seen: Points, start: int, stop: int) -> int:
        self._disturbed = True
        values = seen.values[start:stop]
        calm = streaks(values <= self._level + 0.7 * (self._in_a_row - self._level), self._calm)
        found = first_true(calm >= self._calm_needed)
        self._note_peak(float(values[: None if found is None else found + 1].max()))
        if found is None:
            self._calm = int(calm[-1])
            return stop
        self.history.end(int(seen.steps[start + found]))
        return start + found + 1

    def _note_peak(self, peak: float) -> None:
        if peak > self._spike_peak:
            self._spike_peak = peak
            self.history.update(
                detail=f"from {format_value(self._level)} to {format_value(peak)}",
                evidence=self.history.incidents[-1].evidence | {"after": peak},
            )

    def learn(self, seen: Points, stop: int) -> None:
        peak, disturbed = self._block_peak, self._disturbed
        self._block_peak, self._disturbed = -math.inf, False
        if disturbed or self._high or self.count < _FEWEST_POINTS:
            return
        size = min(max(self.count // 2, _FEWEST_POINTS), LOOK_BACK)
        window = seen.values[stop - size : stop]
        ordered = np.sort(window)
        middle = quantile(ordered, 0.5)
        if math.isnan(self.opening):
            self.opening = middle
        level = median(window[-max(size // 4, 5) :])
        if min(quantile(ordered, 0.1), level) <= 0:
            # Ratios mean nothing for a series that reaches zero or crosses it.
            self._alone = self._in_a_row = math.inf
            return
        self._peaks.append(peak / level)
        # Few points understate the noise as often as not.
        sigma = math.log(quantile(ordered, 0.84) / middle) * (1 + 8 / size)
        usual_rise = max(self._peaks) - 1
        least = self.least_rise(level) / level
        in_a_row = max(self.factor - 1, least, usual_rise, _rise(_SIGMAS_IN_A_ROW * sigma))
        alone = max(2 * (self.factor - 1), 2 * least, 2.5 * usual_rise, _rise(_SIGMAS_ALONE * sigma))
        self._level, self._in_a_row, self._alone = level, level * (1 + in_a_row), level * (1 + alone)


def _rise(exponent: float) -> float:
    return math.expm1(min(exponent, _LARGEST_EXPONENT))


class LossSpike(Spike):
    kind = "loss_spike"

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role == "loss"

    @property
    def factor(self) -> float:
        return self.settings.spike_factor

    def least_rise(self, level: float) -> float:
        return setback(self.opening, level, self.factor)

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        for rule in case.of_main_loss(cls):
            for incident in rule.history.incidents:
                yield replace(incident, severity="info") if case.loss_may_rise else incident


class GradSpike(Spike):
    kind = "grad_spike"
    most_metrics = 8

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role == "grad_norm"

    @property
    def factor(self) -> float:
        return self.settings.grad_spike_factor

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        """Only the plainest name: a norm for each layer would tell of one spike many times."""
        rules = case.rules(cls)
        plainest = min((rule.subject.key for rule in rules), key=lambda key: (len(key), key), default="")
        for rule in rules:
            if rule.subject.key == plainest:
                for incident in rule.history.incidents:
                    yield replace(incident, severity="info") if case.loss_may_rise else incident


def setback(opening: float, level: float, factor: float) -> float:
    """The least rise of a loss that undoes a real share of its progress.

    Near zero a loss doubles without harm. At the default factor this is a tenth of the way back to the
    start, and never more than thirty times the level.
    """
    return (factor - 1) * min((opening - level) / 3, 100 * level)
