"""Spikes in the loss and in the gradient norm."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from runtop.alerts.case import Case
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Subject
from runtop.alerts.rules.jump import Jump
from runtop.model.alert_settings import AlertSettings


class LossSpike(Jump):
    kind = "loss_spike"

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role in ("loss", "val_loss")

    @property
    def factor(self) -> float:
        return self.settings.spike_factor

    def least_rise(self, level: float) -> float:
        return setback(self.opening, level, self.factor)

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        rules = case.of_main_loss(cls)
        if case.context.main_loss is None:  # some scripts print no other loss
            rules = [rule for rule in case.rules(cls) if case.is_main_validation(rule.subject)]
        for rule in rules:
            for incident in rule.history.incidents:
                yield replace(incident, severity="info") if case.loss_may_rise else incident


class GradSpike(Jump):
    kind = "grad_spike"
    most_metrics = 8
    sigmas_alone = 6.0
    follows_creep = False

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
    start, but at most three times the level, or thirty times for a loss that has all but vanished.
    """
    most = min(max(math.sqrt(max(opening / level, 0)), 10), 100) * level
    return (factor - 1) * min((opening - level) / 3, most)
