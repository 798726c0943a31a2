"""An incident, and the news of one."""

from typing import Any

from msgspec import Struct

from runtop.model.formatting import json_value
from runtop.model.kinds import AlertKind, Fact, Severity


class Alert(Struct, frozen=True, omit_defaults=True):
    key: str  # names the incident within its run, for as long as the run is watched
    kind: AlertKind
    severity: Severity
    active: bool
    message: str
    metric: str | None = None
    step: int | None = None
    time: float | None = None
    file: str | None = None
    line: int | None = None
    offset: int | None = None
    rank: int | None = None
    detail: str = ""  # the evidence as a banner's second line
    evidence: dict[str, Fact] = {}
    by_user: bool = False  # the user's own Ctrl-C, which notifies nobody

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "severity": self.severity,
            "active": self.active,
            "metric": self.metric,
            "step": self.step,
            "message": self.message,
            "file": self.file,
            "line": self.line,
            "time": self.time,
            "rank": self.rank,
            "detail": self.detail,
            "evidence": {name: json_value(value) for name, value in self.evidence.items()},
        }


class AlertChange(Struct, frozen=True):
    """An alert was raised, or cleared if it is not active."""

    alert: Alert
    run: str | None  # the run's id
    run_name: str | None
    history: bool = False  # it was already in the logs when runtop first read them
    job: str | None = None  # the run's Slurm job id
    occurrence: int = 0  # counts the incidents that have had this key, as when a rerun overwrites its log

    def as_json(self) -> dict[str, Any]:
        return {"run": self.run, "run_name": self.run_name, "job": self.job, **self.alert.as_json()}
