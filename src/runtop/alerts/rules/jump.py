"""A sudden jump, large against both the series' level and its own noise. `spike` has its rules."""

import math
from abc import abstractmethod
from array import array
from typing import ClassVar

import numpy as np

from runtop.alerts.arrays import first_true, highest, in_order, lowest, median, quantile, streaks
from runtop.alerts.blocks import BlockRule
from runtop.alerts.incident import Incident, place_of
from runtop.model.batch import Floats, Points
from runtop.model.formatting import format_value
from runtop.model.kinds import AlertKind

_FEWEST_POINTS = 8
_EXPLOSION = 20.0  # times the factor
_IN_A_ROW = 3
_SIGMAS_IN_A_ROW = 3.5  # standard deviations of the logarithm
_WINDOW = 128
_YOUNG_POINTS = 32
_PEAKS_KEPT = 24  # blocks
_LARGEST_EXPONENT = 50.0


class Jump(BlockRule):
    kind: ClassVar[AlertKind]
    sigmas_alone: ClassVar[float] = 8.0  # for a single point
    follows_creep: ClassVar[bool] = True  # leaves a gradual rise to another rule

    @property
    @abstractmethod
    def factor(self) -> float: ...

    def least_rise(self, level: float) -> float:
        """A rise that is too small to matter, however it compares with the level."""
        return 0.0

    @property
    def look_back(self) -> int:
        return _WINDOW

    def forget(self) -> None:
        super().forget()
        self.opening = math.nan  # the level at which the series began
        self._level = self._alone = self._in_a_row = math.inf
        self._unweighed: Floats | None = None  # the window whose noise has yet to raise the limits
        self._peaks = array("d")  # of quiet blocks, over their level
        self._block_peak = self._spike_peak = -math.inf
        self._disturbed = False
        self._high = self._calm = self._calm_needed = 0

    def judge(self, seen: Points, start: int, stop: int) -> None:
        peak = highest(seen.values[start:stop])
        self._block_peak = max(self._block_peak, peak)
        if peak > self._in_a_row or self.history.current:
            self.settle()
        if peak <= self._in_a_row and not self.history.current:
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
        if self.follows_creep and self._level > 0 and self._has_crept_up(seen, onset):
            return start + found + 1
        place = place_of(seen, onset)
        first_peak = float(seen.values[onset : start + found + 1].max())
        evidence = {
            "before": self._level,
            "at_first": first_peak,
            "last_good_step": int(seen.steps[onset - 1]),
        }
        message = f"{self.subject.metric} spiked at step {place.step}"
        self.history.begin(Incident(self.kind, "warning", place, message, evidence=dict(evidence)))
        self._spike_peak, self._high, self._calm = -math.inf, 0, 0
        self._note_peak(first_peak)
        self._calm_needed = min(max(self.block_size, 5), 100) << min(self.history.raised - 1, 5)
        self._disturbed = True
        return start + found + 1

    def _has_crept_up(self, seen: Points, onset: int) -> bool:
        """Whether the level had already risen well before, in which case the limits follow it."""
        stop = max(onset - min((self.block_size - 2) // 2, _WINDOW // 2), 1)
        ratio = median(seen.values[max(stop - min(self.block_size, 32) // 2, 0) : stop]) / self._level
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
        if self.history.raised > 1 and self._level > 0:  # spikes that keep coming and going are its noise
            self._peaks.append(self._spike_peak / self._level)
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
        if disturbed or self._high:
            return
        size = min(max(self.count // 2, _FEWEST_POINTS), _WINDOW, self.count)
        window = seen.values[stop - size : stop]
        if math.isnan(self.opening) and self.count >= _FEWEST_POINTS:
            self.opening = quantile(in_order(window), 0.5)
        level = median(window[-max(size // 4, 5) :])
        is_warming_up = self.count < _FEWEST_POINTS or (size < _YOUNG_POINTS and level > 1.1 * self.opening)
        if is_warming_up or level <= 0 or (lowest(window) <= 0 and quantile(in_order(window), 0.1) <= 0):
            # Before the noise is known, or too near zero for ratios, only an explosion counts.
            reach = highest(np.abs(window)) or math.inf
            self._level, self._alone = level, reach * self.factor * _EXPLOSION
            self._in_a_row, self._unweighed = self._alone, None
            return
        self._peaks.append(peak / level)
        del self._peaks[:-_PEAKS_KEPT]
        self._level, self._in_a_row, self._unweighed = level, level * (1 + (self.factor - 1)), window

    def settle(self) -> None:
        window, self._unweighed = self._unweighed, None
        if window is None:
            return
        ordered, size, level = in_order(window), len(window), self._level
        # Few points understate the noise as often as not.
        sigma = math.log(quantile(ordered, 0.84) / quantile(ordered, 0.5))
        if size < _YOUNG_POINTS and ordered[0] > 0:
            jitter = _jitter(window)
            sigma = min(max(sigma, jitter), 2 * jitter)  # the steep fall at the start is not noise
        sigma *= 1 + 8 / size
        usual_rise = max(self._peaks) - 1
        least = self.least_rise(level) / level
        by_noise = _rise(_SIGMAS_IN_A_ROW * sigma), _rise(self.sigmas_alone * sigma)
        if size >= _YOUNG_POINTS:  # skewed noise overstates sigma, and by now its peaks are known
            by_noise = min(by_noise[0], 1.5 * usual_rise + 1), min(by_noise[1], 6 * usual_rise + 5)
        else:  # the first few points may have been quiet by luck
            by_noise = by_noise[0], max(by_noise[1], min(6 * (self.factor - 1), 2))
        in_a_row = max(self.factor - 1, least, 1.4 * usual_rise, by_noise[0])
        alone = max(2 * (self.factor - 1), 2 * least, 3 * usual_rise, by_noise[1])
        self._in_a_row, self._alone = level * (1 + in_a_row), level * (1 + alone)


def _jitter(values: Floats) -> float:
    """About a standard deviation of the logarithm, from one point to the next."""
    return float(np.abs(np.diff(np.log(values), 2)).mean()) / 2


def _rise(exponent: float) -> float:
    return math.expm1(min(exponent, _LARGEST_EXPONENT))
