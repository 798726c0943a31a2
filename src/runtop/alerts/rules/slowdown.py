"""A lasting rise in what a step costs. The rules in `speeds` and `throughput` feed it."""

import math

import numpy as np

from runtop.alerts.arrays import first_true, highest, in_order, lowest, median, quantile
from runtop.alerts.blocks import LOOK_BACK, BlockRule
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Subject
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Points

_SAMPLES_KEPT, _SAMPLES_A_BLOCK, _RECENT_SAMPLES = 512, 8, 48
_SHORTEST, _LONGEST = 5, 50  # points that must be slow
_MOSTLY = 0.85


class Slowdown(BlockRule):
    """Its values are costs: seconds a step, or the inverse of a throughput."""

    fewest_points = 8  # for a baseline

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role == "step_time"

    @property
    def look_back(self) -> int:
        return (self._span + 4) * (self.history.raised + 1) + self.block_size

    def forget(self) -> None:
        super().forget()
        # As many from each block, so the early run weighs most and a slow decline is not absorbed.
        self._samples = np.empty(0)
        self._usual = self._limit = math.inf
        self._cheapest = math.inf  # of all samples so far
        self._is_rough = False  # `_limit` is only the least that it could be, and `_usual` is out of date
        self._span = _SHORTEST
        self._since = 0  # points since an incident began or ended
        self._disturbed = False

    def judge(self, seen: Points, start: int, stop: int) -> None:
        if not self.history.current:
            span = min(self._span * (self.history.raised + 1), LOOK_BACK)
            if highest(seen.values[max(start - span + 1, 0) : stop]) <= self._limit:
                self._since += stop - start
                return
        self.settle()
        while start < stop:
            slow = self.history.current is not None
            self._disturbed |= slow
            # Recovery takes twice as long to believe, and each relapse longer, so that it does not flap.
            span = min(self._span * (self.history.raised + 1), LOOK_BACK)
            first = max(start - span + 1, start - self._since, 0)
            values = seen.values[first:stop]
            turned = values < (self._usual + self._limit) / 2 if slow else values > self._limit
            needed = math.ceil(span * (0.7 if slow else _MOSTLY))
            found = None
            if len(values) >= span and np.count_nonzero(turned) >= needed:
                totals = np.concatenate(([0], turned.cumsum()))
                found = first_true(totals[span:] - totals[:-span] >= needed)
            end = stop if found is None else first + found + span
            self._since = self._since + end - start if found is None else 0
            if found is not None and slow:
                self.history.end(int(seen.steps[end - 1]))
            elif found is not None:
                self._begin(seen, first + found + int(turned[found:].argmax()), end)
            start = end

    def _begin(self, seen: Points, onset: int, end: int) -> None:
        self._disturbed = True
        evidence = {"last_good_step": int(seen.steps[max(onset - 1, 0)])}
        self.history.begin(
            Incident("throughput_drop", "warning", place_of(seen, onset), "", "", dict(evidence))
        )
        self._note_cost(median(seen.values[onset:end]))

    def _note_cost(self, cost: float) -> None:
        evidence = self.history.incidents[-1].evidence
        self.history.update(evidence=evidence | {"before": self._usual, "after": cost})

    def learn(self, seen: Points, stop: int) -> None:
        disturbed, self._disturbed = self._disturbed, False
        if disturbed:
            cost = median(seen.values[max(stop - self._span, 0) : stop])
            if self.history.current and cost > self._limit:
                self._note_cost(cost)
            return
        block = seen.values[stop - min(self.block_size, LOOK_BACK) : stop]
        if self.count > 2 * self.fewest_points and block[-1] > self._limit and block[-2] > self._limit:
            return  # a slowdown may be under way
        picked = block[:: math.ceil(len(block) / _SAMPLES_A_BLOCK) | 1]
        self._samples = np.concatenate((self._samples, picked))[-_SAMPLES_KEPT:]
        self._cheapest = min(self._cheapest, lowest(picked))
        if self.count < self.fewest_points:
            return
        self._limit, self._is_rough = self._too_slow_for(self._cheapest), True
        # A bar smooths its rate, so one pause lowers it for many steps.
        span = max(math.isqrt(self.count), _SHORTEST)
        self._span = min(4 * span, 2 * _LONGEST) if self.subject.from_bar else min(span, _LONGEST)

    def settle(self) -> None:
        if not self._is_rough:
            return
        self._is_rough = False
        # The recent samples matter where the run has become faster.
        every, recent = in_order(self._samples), in_order(self._samples[-_RECENT_SAMPLES:])
        ordered = min(every, recent, key=lambda each: each[len(each) // 2])
        self._usual = usual = quantile(ordered, 0.5)
        spread = usual / quantile(ordered, 0.2)
        self._limit = max(self._too_slow_for(usual), usual * spread * spread, quantile(ordered, 0.8))

    def _too_slow_for(self, cost: float) -> float:
        return cost / (1 - self.settings.throughput_drop_percent / 100)
