"""Every rule over points. A new one needs its module and one line here."""

from pkgutil import resolve_name

from runtop.alerts.rule import Rule

_NAMES = (
    "nonfinite:NonFinite",
    "nonfinite:NonFiniteUnnamed",
    "collapse:Collapse",
    "spike:LossSpike",
    "spike:GradSpike",
    "divergence:Divergence",
    "overflow:LossScale",
    "speeds:PrintedSpeed",
    "throughput:ClockSpeed",
    "gaps:Gaps",
    "straggler:SlowRank",
    "custom:Limit",
)
RULES: tuple[type[Rule], ...] = tuple(resolve_name(f"{__package__}.{name}") for name in _NAMES)
