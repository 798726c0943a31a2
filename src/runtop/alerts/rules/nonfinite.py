"""NaN and infinity: fatal in the loss, but routine in the gradients of an fp16 step that is skipped."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from runtop.alerts.arrays import Mask
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Subject
from runtop.alerts.streak import Onset, StreakRule
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Floats, Ints, Points
from runtop.model.formatting import format_value

_FEW = 3
# A loss scaler may skip this many steps while it looks for its scale, and only a few once it has found it.
_SKIPS_AT_START, _SKIPS_LATER = 25, 5
_START_POINTS = 50


class NonFinite(StreakRule):
    most_metrics = 256

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role in ("loss", "val_loss", "grad_norm")

    def is_bad(self, values: Floats) -> Mask:
        return ~np.isfinite(values)

    def is_enough(self, lengths: Ints, points: Points) -> Mask:
        before = self.count + np.arange(1, len(points) + 1) - lengths
        if self.subject.role != "grad_norm":
            # A mean of nothing yet is NaN too, so a series that opens with one must repeat it.
            return lengths >= np.where(before, 1, 2)
        previous = points.steps[0] if self.last_step is None else self.last_step
        steps = lengths * np.maximum(np.diff(points.steps, prepend=previous), 1)
        return (lengths >= _FEW) & (steps >= np.where(before < _START_POINTS, _SKIPS_AT_START, _SKIPS_LATER))

    def describe(self, onset: Onset) -> Incident:
        return _incident(self.subject, onset)

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        rules = case.rules(cls)
        # Hugging Face's Trainer prints a NaN loss as 0.
        loss_is_lost = any(
            rule.onset or rule.last_value == 0 for rule in rules if case.is_main_loss(rule.subject)
        )
        for rule in sorted(rules, key=lambda rule: not case.is_main_loss(rule.subject)):
            if rule.first_onset or rule.history.incidents:
                yield from rule._weighed(case, loss_is_lost)

    def _weighed(self, case: Case, loss_is_lost: bool) -> Iterator[Incident]:
        subject = self.subject
        matters = (
            subject.role == "grad_norm" or case.is_main_loss(subject) or case.is_main_validation(subject)
        )
        for incident in self.history.incidents:
            was_a_placeholder = not incident.active and "last_good" not in incident.evidence
            if matters and not was_a_placeholder:
                yield incident
            elif not loss_is_lost:
                yield replace(incident, severity="info")
        conclusive = loss_is_lost and not case.is_reinforcement and subject.role == "grad_norm"
        onset = self.onset if conclusive and not self.history.current else None
        if onset:
            yield replace(_incident(subject, onset), number=self.history.raised)
        first = self.first_onset
        if first and first != onset and all(each.place != first.place for each in self.history.incidents):
            message = f"{_word(first.value)} in {subject.metric} at step {first.place.step}"
            blip = replace(_incident(subject, first), severity="info", message=message, detail="")
            yield replace(blip, active=False, until=first.place.step)


class NonFiniteUnnamed(NonFinite):
    """Where no name says which metric is the loss, many of them turning NaN together does."""

    most_metrics = 16

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role is None

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        if case.context.main_loss is None:
            rules = case.rules(cls)
            lost = [now for rule in rules if (now := rule.history.current) and "last_good" in now.evidence]
            if 3 * len(lost) >= len(rules):
                yield from lost


def _word(value: float) -> str:
    return "NaN" if math.isnan(value) else "Inf"


def _incident(subject: Subject, onset: Onset) -> Incident:
    message = f"{_word(onset.value)} in {subject.metric} since step {onset.place.step}"
    incident = Incident(
        "nonfinite", "critical", onset.place, message, metric=subject.metric, file=subject.file
    )
    if onset.good_value is None:
        return replace(incident, detail="no good value before it")
    return replace(
        incident,
        detail=f"last good {format_value(onset.good_value)} at {onset.good_step}",
        evidence={"last_good": onset.good_value, "last_good_step": onset.good_step},
    )
