"""The main loss stuck at exactly 0."""

from collections.abc import Iterator

from msgspec.structs import replace

from runtop.alerts.arrays import Mask
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Subject
from runtop.alerts.streak import Onset, StreakRule
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Floats, Ints, Points
from runtop.model.formatting import format_value

_ROUNDS_TO_ZERO = 0.01


class Collapse(StreakRule):
    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role == "loss"

    def is_bad(self, values: Floats) -> Mask:
        zero: Mask = values == 0
        return zero

    def is_enough(self, lengths: Ints, points: Points) -> Mask:
        return lengths >= self.settings.collapse_points

    def describe(self, onset: Onset) -> Incident:
        message = f"{self.subject.metric} stuck at 0 since step {onset.place.step}"
        if onset.good_value is None:
            return Incident("loss_collapse", "critical", onset.place, message, "no other value before it")
        # A loss that has sunk below its printed digits has converged.
        converged = abs(onset.good_value) <= _ROUNDS_TO_ZERO
        return Incident(
            "loss_collapse",
            "info" if converged else "critical",
            onset.place,
            message,
            f"last good {format_value(onset.good_value)} at {onset.good_step}",
            {"last_good": onset.good_value, "last_good_step": onset.good_step},
        )

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        for rule in case.rules(cls):
            if case.is_main_loss(rule.subject):
                for incident in rule.history.incidents:
                    # An on-policy loss is 0 by construction, since its advantages sum to 0.
                    by_design = case.is_reinforcement and not (
                        incident.active and "last_good" in incident.evidence
                    )
                    yield replace(incident, severity="info") if by_design else incident
