"""The shape of the configuration file."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from runtop.model.alert_settings import AlertSettings
from runtop.model.kinds import Role


class LinePattern(Struct, frozen=True, forbid_unknown_fields=True):
    regex: str  # each named group is a metric, except `step`, `total_steps` and `epoch`

    def __post_init__(self) -> None:
        try:
            groups = re.compile(self.regex).groupindex
        except (re.error, OverflowError) as error:
            raise ValueError(f"bad `regex`: {error}") from None
        if not groups:
            raise ValueError(r"`regex` needs a named group, such as (?P<loss>\S+)")


class MetricSetting(Struct, frozen=True, forbid_unknown_fields=True):
    role: Role | Literal["none"] | None = None
    rename: Annotated[str, Meta(min_length=1)] | None = None
    hide: bool = False


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    patterns: tuple[LinePattern, ...] = ()
    metrics: dict[str, MetricSetting] = {}  # by name or glob
    alerts: AlertSettings = field(default_factory=AlertSettings)
