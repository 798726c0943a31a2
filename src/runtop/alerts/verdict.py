"""A run's state and alerts, from the judges of its files and the clock."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runtop.alerts.case import Case
from runtop.alerts.errors.failures import failures_of
from runtop.alerts.incident import Incident
from runtop.alerts.judge import Judge
from runtop.alerts.merge import merged
from runtop.alerts.rules.registry import RULES
from runtop.alerts.rules.straggler import silent_ranks
from runtop.alerts.state import Standing, pace_of, standing_of
from runtop.model.alert import Alert
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Notice
from runtop.model.context import Checkpoint, RunContext
from runtop.model.kinds import SEVERITY_RANK, AlertKind, State

MOST_ALERTS = 100  # for each run
# Causes before their effects.
_KIND_ORDER: tuple[AlertKind, ...] = (
    "gpu_lost", "oom", "disk_full", "device_error", "nonfinite", "loss_collapse", "crash", "comm_error",
    "killed", "stall", "custom", "overflow", "divergence", "loss_spike", "grad_spike", "straggler",
    "gpu_throttle", "throughput_drop", "gpu_idle", "time_limit",
)  # fmt: skip
_PAUSES = ("evaluating", "checkpoint")
_WORTH_GOING_BACK = ("nonfinite", "divergence", "loss_collapse")


@dataclass(frozen=True, slots=True)
class Verdict:
    state: State
    alerts: tuple[Alert, ...]  # oldest first
    recheck_in: float | None  # seconds until the clock alone could change it


def decide(
    judges: Sequence[Judge], context: RunContext, settings: AlertSettings, held_notices: Sequence[Notice] = ()
) -> Verdict:
    """`judges` come most exact source first. `held_notices` are from a last line that may be unfinished."""
    case = Case(judges, context, settings)
    pace = pace_of(case)
    failures = failures_of(case, pace.patience)
    standing = standing_of(case, pace, is_busy=any(each.kind in _PAUSES for each in held_notices))
    if failures.has_failed and standing.state != "pending":
        standing = Standing("failed")
    is_silent = context.silent_for > pace.patience or not context.seen_growing
    with np.errstate(all="ignore"):
        incidents = [incident for rule in RULES for incident in rule.report(case)]
    incidents += [each for judge in judges for each in judge.sightings.incidents(case, is_silent)]
    if standing.state != "failed":
        incidents += silent_ranks(case)
    keyed = dict(failures.incidents)
    for key, failure in failures.incidents.items():
        if failure.kind == "nonfinite":  # the log's own numbers say it better, if they do
            incidents.append(keyed.pop(key))
    if standing.incident:
        keyed[f"{standing.incident.kind} after {context.step}"] = standing.incident
    alerts = [
        *merged(_with_checkpoint(each, context) for each in incidents if each.kind != "stall"),
        *(each.alert(f"stall after {each.place.step}") for each in incidents if each.kind == "stall"),
        *(incident.alert(key) for key, incident in keyed.items()),
    ]
    unique = {alert.key: alert for alert in alerts if alert.kind not in settings.mute_kinds}
    waits = [wait for wait in (standing.recheck_in, failures.recheck_in) if wait is not None]
    if not is_silent and any(
        each.kind == "nonfinite" and each.severity == "info" and each.active for each in incidents
    ):
        waits.append(pace.patience - context.silent_for)
    return Verdict(standing.state, _bounded(list(unique.values())), min(waits, default=None))


def by_urgency(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(
        alerts,
        key=lambda each: (not each.active, -SEVERITY_RANK[each.severity], _KIND_ORDER.index(each.kind)),
    )


def _bounded(alerts: list[Alert]) -> tuple[Alert, ...]:
    alerts.sort(key=lambda each: (each.active, each.severity != "info", each.step or 0))
    return tuple(sorted(alerts[-MOST_ALERTS:], key=lambda each: each.step or 0))


def _with_checkpoint(incident: Incident, context: RunContext) -> Incident:
    if incident.kind not in _WORTH_GOING_BACK or incident.severity == "info":
        return incident
    earlier = [each for each in context.checkpoints if _is_before(each, incident)]
    if not earlier:
        return incident
    path = max(earlier, key=lambda each: (each.step is not None, each.step or 0, each.time)).path
    detail = " · ".join(filter(None, (incident.detail, f"resume from {posixpath.basename(path)}")))
    return replace(incident, detail=detail, evidence=incident.evidence | {"checkpoint": path})


def _is_before(checkpoint: Checkpoint, incident: Incident) -> bool:
    """The trouble may have begun anywhere after the last good point."""
    good, place = incident.evidence.get("last_good_step"), incident.place
    if checkpoint.step is None:
        return place.time is not None and checkpoint.time < place.time
    return checkpoint.step <= good if isinstance(good, int) else checkpoint.step < (place.step or 0)
