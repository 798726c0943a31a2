"""A forecast that the scheduler will end a run before its last step."""

from msgspec.structs import replace

from runtop.model.alert import Alert
from runtop.model.formatting import format_duration
from runtop.model.machine import Job

# The ETA wavers, so it must be clearly past the limit to raise the alert, and within it to clear it.
_MARGIN = 1.05


class TimeLimit:
    """One for each run."""

    def __init__(self) -> None:
        self._alert: Alert | None = None

    def update(self, job: Job | None, eta: float | None) -> tuple[Alert, ...]:
        """With no ETA, as during a stall, the last forecast stands."""
        left = job.seconds_left if job else None
        raised = self._alert if self._alert and self._alert.active else None
        if job and left is not None and eta is not None and eta > left * (1 if raised else _MARGIN):
            self._alert = _forecast(job, left, eta)
        elif raised and (left is None or eta is not None):
            self._alert = replace(raised, active=False)
        return (self._alert,) if self._alert else ()


def _forecast(job: Job, left: int, eta: float) -> Alert:
    return Alert(
        key=f"time_limit {job.id}",
        kind="time_limit",
        severity="warning",
        active=True,
        message=f"Time limit in {format_duration(left)}, but ETA {format_duration(eta)}",
        detail=f"job {job.id} is {format_duration(eta - left)} short at this pace",
        evidence={"job": job.id, "seconds_left": left, "eta_seconds": round(eta)},
    )
