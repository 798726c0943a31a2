"""Every rule over points. A new one needs its module and one line here."""

from runtop.alerts.rule import Rule
from runtop.alerts.rules import (
    collapse,
    custom,
    divergence,
    gaps,
    nonfinite,
    overflow,
    speeds,
    spike,
    straggler,
    throughput,
)

RULES: tuple[type[Rule], ...] = (
    nonfinite.NonFinite,
    nonfinite.NonFiniteUnnamed,
    collapse.Collapse,
    spike.LossSpike,
    spike.GradSpike,
    divergence.Divergence,
    overflow.LossScale,
    speeds.PrintedSpeed,
    throughput.ClockSpeed,
    gaps.Gaps,
    straggler.SlowRank,
    custom.Limit,
)
