"""Which checkpoint to go back to."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from runtop.alerts.incident import Incident
from runtop.model.context import Checkpoint, RunContext

_WORTH_GOING_BACK = ("nonfinite", "divergence", "loss_collapse")


def with_checkpoint(incident: Incident, others: Sequence[Incident], context: RunContext) -> Incident:
    """Name the last one from before the incident, and before any trouble that led up to it."""
    if not context.checkpoints or not _spoils_weights(incident):
        return incident
    step = incident.place.step or 0
    troubles = [
        each
        for each in others
        if _spoils_weights(each)
        and (each.place.step or 0) <= step
        and (each.active or (each.until or 0) >= step)
    ]
    sound = [each for each in context.checkpoints if all(_is_before(each, x) for x in (incident, *troubles))]
    if not sound:
        return incident
    path = max(sound, key=lambda each: (each.step is not None, each.step or 0, each.time)).path
    detail = " · ".join(filter(None, (incident.detail, f"resume from {posixpath.basename(path)}")))
    return replace(incident, detail=detail, evidence=incident.evidence | {"checkpoint": path})


def _spoils_weights(incident: Incident) -> bool:
    return incident.kind in _WORTH_GOING_BACK and incident.severity != "info"


def _is_before(checkpoint: Checkpoint, incident: Incident) -> bool:
    """The trouble may have begun anywhere after the last good point."""
    good, place = incident.evidence.get("last_good_step"), incident.place
    if checkpoint.step is None:
        return place.time is not None and checkpoint.time < place.time
    return checkpoint.step <= good if isinstance(good, int) else checkpoint.step < (place.step or 0)
