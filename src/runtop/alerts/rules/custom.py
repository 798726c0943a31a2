"""The user's own limits on a metric."""

from fnmatch import fnmatchcase
from typing import Self

import numpy as np

from runtop.alerts.arrays import Mask
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Subject
from runtop.alerts.streak import Onset, StreakRule
from runtop.model.alert_settings import AlertSettings, CustomRule
from runtop.model.batch import Floats, Ints, Points
from runtop.model.formatting import format_value


class Limit(StreakRule):
    most_metrics = 1024

    def __init__(self, subject: Subject, settings: AlertSettings, custom: CustomRule) -> None:
        super().__init__(subject, settings)
        self._custom = custom
        self._above = np.inf if custom.above is None else custom.above
        self._below = -np.inf if custom.below is None else custom.below

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return any(_names(custom, subject.metric) for custom in settings.custom)

    @classmethod
    def watching(cls, subject: Subject, settings: AlertSettings) -> list[Self]:
        return [
            cls(subject, settings, custom) for custom in settings.custom if _names(custom, subject.metric)
        ]

    def is_bad(self, values: Floats) -> Mask:
        return (values > self._above) | (values < self._below)

    def is_enough(self, lengths: Ints, points: Points) -> Mask:
        return lengths > 0

    def describe(self, onset: Onset) -> Incident:
        side, limit = ("above", self._above) if onset.value > self._above else ("below", self._below)
        custom = self._custom
        return Incident(
            "custom",
            custom.severity,
            onset.place,
            f"{custom.name} at step {onset.place.step}",
            f"{self.subject.metric} {format_value(onset.value)} is {side} {format_value(limit)}",
            {"rule": custom.name, "value": onset.value, side: limit},
            topic=custom.name,
        )


def _names(custom: CustomRule, metric: str) -> bool:
    return custom.metric is not None and (custom.metric == metric or fnmatchcase(metric, custom.metric))
