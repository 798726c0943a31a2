"""The shape of the configuration file."""

from typing import Literal

from msgspec import Struct, field

from runtop.model.alert_settings import AlertSettings
from runtop.model.kinds import Role


class LinePattern(Struct, frozen=True, forbid_unknown_fields=True):
    regex: str  # each named group is a metric, except `step`, `total_steps` and `epoch`


class MetricSetting(Struct, frozen=True, forbid_unknown_fields=True):
    role: Role | Literal["none"] | None = None
    rename: str | None = None
    hide: bool = False


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    patterns: tuple[LinePattern, ...] = ()
    metrics: dict[str, MetricSetting] = {}  # by name or glob
    alerts: AlertSettings = field(default_factory=AlertSettings)
