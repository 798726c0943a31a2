"""Every rule over points. A new one needs its module and one line here."""

from importlib import import_module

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
RULES: tuple[type[Rule], ...] = tuple(
    getattr(import_module(f"{__package__}.{module}"), rule)
    for module, rule in (name.split(":") for name in _NAMES)
)
