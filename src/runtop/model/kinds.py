"""The closed vocabularies of the JSON interface."""

from typing import Literal

Role = Literal["loss", "val_loss", "lr", "grad_norm", "reward", "throughput", "step_time", "accuracy"]
State = Literal["running", "stalled", "finished", "failed", "stopped", "pending"]
Severity = Literal["info", "warning", "critical"]
AlertKind = Literal[
    "nonfinite",
    "loss_collapse",
    "stall",
    "oom",
    "comm_error",
    "device_error",
    "disk_full",
    "killed",
    "crash",
    "gpu_lost",
    "throughput_drop",
    "loss_spike",
    "divergence",
    "grad_spike",
    "overflow",
    "straggler",
    "gpu_idle",
    "gpu_throttle",
    "time_limit",
    "custom",
]
Fact = str | int | float | bool | None

SEVERITY_RANK: dict[Severity, int] = {"info": 0, "warning": 1, "critical": 2}
LIVE_STATES: frozenset[State] = frozenset({"running", "stalled", "pending"})
