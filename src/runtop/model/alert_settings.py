"""The `[alerts]` table of the configuration file."""

from msgspec import Struct

from runtop.model.kinds import AlertKind, Severity


class CustomRule(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    metric: str | None = None
    above: float | None = None
    below: float | None = None
    regex: str | None = None
    severity: Severity = "warning"


class AlertSettings(Struct, frozen=True, forbid_unknown_fields=True):
    stall_after: float | None = None  # seconds; unset, the run's own pace decides
    mute_kinds: tuple[AlertKind, ...] = ()
    mute_metrics: tuple[str, ...] = ()  # names or globs
    custom: tuple[CustomRule, ...] = ()
