"""A run's state and alerts, from the judges of its files and the clock."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from runtop.alerts.case import Case
from runtop.alerts.checkpoints import with_checkpoint
from runtop.alerts.errors.failures import failures_of
from runtop.alerts.judge import Judge
from runtop.alerts.merge import merged
from runtop.alerts.pace import pace_of
from runtop.alerts.rules.registry import RULES
from runtop.alerts.rules.straggler import silent_ranks
from runtop.alerts.state import Standing, standing_of
from runtop.model.alert import Alert
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Notice
from runtop.model.context import RunContext
from runtop.model.kinds import SEVERITY_RANK, AlertKind, State

MOST_ALERTS = 100  # for each run
# Causes before their effects.
_KIND_ORDER: tuple[AlertKind, ...] = (
    "gpu_lost", "oom", "disk_full", "device_error", "nonfinite", "loss_collapse", "crash", "comm_error",
    "killed", "stall", "custom", "overflow", "divergence", "loss_spike", "grad_spike", "straggler",
    "gpu_throttle", "throughput_drop", "gpu_idle", "time_limit",
)  # fmt: skip
_PRECEDENCE = {kind: place for place, kind in enumerate(_KIND_ORDER)}
_PAUSES = ("evaluating", "checkpoint")


class Verdict(Struct, frozen=True):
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
        *merged(with_checkpoint(each, incidents, context) for each in incidents if each.kind != "stall"),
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
        key=lambda each: (
            not each.active,
            -SEVERITY_RANK[each.severity],
            _PRECEDENCE.get(each.kind, math.inf),
        ),
    )


def _bounded(alerts: list[Alert]) -> tuple[Alert, ...]:
    alerts.sort(key=lambda each: (each.active, each.severity != "info", each.step or 0))
    return tuple(sorted(alerts[-MOST_ALERTS:], key=lambda each: each.step or 0))
