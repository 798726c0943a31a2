"""The `[alerts]` table of the configuration file."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from runtop.model.kinds import AlertKind, Severity

_Positive = Annotated[float, Meta(gt=0)]
_Factor = Annotated[float, Meta(gt=1)]
_Percent = Annotated[float, Meta(gt=0, lt=100)]
_Count = Annotated[int, Meta(ge=1, le=10_000)]


class CustomRule(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1)]
    metric: str | None = None  # a name or a glob
    above: float | None = None
    below: float | None = None
    regex: str | None = None
    severity: Severity = "warning"

    def __post_init__(self) -> None:
        rule = f"custom rule {self.name!r}"
        if (self.metric is None) == (self.regex is None):
            raise ValueError(f"{rule} needs either `metric` or `regex`")
        limited = self.above is not None or self.below is not None
        if self.regex is None:
            if not limited:
                raise ValueError(f"{rule} needs `above` or `below` beside `metric`")
            return
        if limited:
            raise ValueError(f"{rule} has a `regex`, so it takes neither `above` nor `below`")
        try:
            matches_everything = re.search(self.regex, "")
        except (re.error, OverflowError) as error:
            raise ValueError(f"{rule} has a bad `regex`: {error}") from None
        if matches_everything:
            raise ValueError(f"{rule} has a `regex` that matches an empty line")


class AlertSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A jump or a drop must pass its threshold here and also stand out from the series' own noise."""

    stall_after: _Positive | None = None  # seconds; unset, the run's own pace decides
    stall_factor: _Factor = 10.0  # times the usual gap between lines
    spike_factor: _Factor = 1.3  # times the recent loss
    grad_spike_factor: _Factor = 10.0  # times the recent gradient norm
    divergence_factor: _Factor = 1.3  # times the lowest level that the loss has held
    throughput_drop_percent: _Percent = 30.0
    straggler_percent: _Percent = 25.0  # slower than the other ranks
    collapse_points: _Count = 5  # zeros in a row
    gpu_idle_after: _Positive = 300.0  # seconds
    mute_kinds: tuple[AlertKind, ...] = ()
    mute_metrics: tuple[str, ...] = ()  # names or globs
    custom: tuple[CustomRule, ...] = ()

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.custom]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two custom rules are named {name!r}")
