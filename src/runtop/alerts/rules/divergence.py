"""A gradual, lasting rise of the loss above the lowest level that it has held."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from runtop.alerts.arrays import median, median_of
from runtop.alerts.blocks import LOOK_BACK, BlockRule
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Subject
from runtop.alerts.rules.spike import LossSpike, setback
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Place, Points
from runtop.model.formatting import format_value

_LASTING = 3  # blocks
_FEWEST_BLOCKS, _SETTLED_POINTS = 6, 10
_LEVELS_KEPT = 32
_SIGMAS = 6.0
_FROM_THE_START = 20.0  # times the factor


class Divergence(BlockRule):
    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role == "loss"

    def forget(self) -> None:
        super().forget()
        self._levels: deque[float] = deque(maxlen=_LEVELS_KEPT)  # each block's median
        self._ends: deque[Place] = deque(maxlen=_LEVELS_KEPT // 2)
        self._opening = self._best = self._limit = self._peak = math.inf
        self._best_at = 1
        self._last_good = Place()
        self._has_settled = self._reaches_zero = False

    def learn(self, seen: Points, stop: int) -> None:
        level = median(seen.values[stop - min(self.block_size, LOOK_BACK) : stop])
        self._reaches_zero |= level <= 0
        if self._reaches_zero:
            self.history.end(int(seen.steps[stop - 1]))
            return
        levels = self._levels
        levels.append(level)
        self._ends.append(place_of(seen, stop - 1))
        if len(levels) < _LASTING:
            return
        lowest, held, highest = sorted((levels[-1], levels[-2], levels[-3]))
        if len(levels) == _LASTING:
            self._opening, self._last_good = held, self._ends[0]
        if self.history.current:
            if highest < (self._best + self._limit) / 2:
                self.history.end(int(seen.steps[stop - 1]))
            elif held > self._peak:
                self._describe(held)
            return
        if held < self._best:
            self._best, self._best_at = held, self.count
        factor = self.settings.divergence_factor
        if level <= self._best * (1 + (factor - 1) / 3):
            self._last_good, self._has_settled = self._ends[-1], self.count >= _SETTLED_POINTS
        # Some losses climb a long way as the learning rate warms up.
        least = self._best * factor * (1 if self._has_settled else _FROM_THE_START)
        if lowest > least and len(levels) >= _FEWEST_BLOCKS:
            # An early best may be luck: its block was smaller, and so noisier, than the recent ones.
            noise = self._noise() * min(max(0.4 * self.count / self._best_at, 1), 9) ** 0.5
            rise = max(setback(self._opening, self._best, factor), self._best * math.expm1(_SIGMAS * noise))
            self._limit = max(least, self._best + rise)
            if lowest > self._limit:
                self._begin(self._best * math.exp(2 * noise))
                self._describe(held)

    def _begin(self, within_noise: float) -> None:
        recent = zip(reversed(self._ends), reversed(self._levels), strict=False)
        good = [end for end, level in recent if level <= within_noise]
        place = max([self._last_good, *good], key=lambda each: each.step or 0)
        message = f"{self.subject.metric} rising since step {place.step}"
        self.history.begin(Incident("divergence", "warning", place, message))

    def _noise(self) -> float:
        """The scatter of the levels' logarithms about their trend, which second differences remove."""
        slopes = [math.log(later) - math.log(earlier) for earlier, later in pairwise(self._levels)]
        bends = [abs(later - earlier) for earlier, later in pairwise(slopes)]
        return min(0.6 * median_of(bends) * (1 + 8 / len(bends)), 10.0)

    def _describe(self, level: float) -> None:
        step, self._peak = self.history.incidents[-1].place.step, level
        self.history.update(
            detail=f"from {format_value(self._best)} to {format_value(level)}",
            evidence={"before": self._best, "after": level, "last_good_step": step},
        )

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        spikes = [each for rule in case.of_main_loss(LossSpike) for each in rule.history.incidents]
        for rule in case.of_main_loss(cls):
            for incident in rule.history.incidents:
                if not any(_explains(spike, incident) for spike in spikes):
                    yield replace(incident, severity="info") if case.loss_may_rise else incident


def _explains(spike: Incident, rise: Incident) -> bool:
    """Whether the rise is only the wake of a jump, which began from about the lowest level."""
    before, best = spike.evidence["before"], rise.evidence["before"]
    jumped_to, risen_to = spike.evidence["at_first"], rise.evidence["after"]
    assert isinstance(before, float) and isinstance(best, float)
    assert isinstance(jumped_to, float) and isinstance(risen_to, float)
    if spike.active and jumped_to / best < risen_to / jumped_to:
        return False  # most of the rise came later
    began, rose = int(spike.evidence["last_good_step"] or 0), rise.place.step or 0
    overlaps = (spike.until is None or spike.until >= rose) and (rise.until is None or began <= rise.until)
    return overlaps and before <= 1.15 * best and began - rose <= max(rose // 7, 10)
