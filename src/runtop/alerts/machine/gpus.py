"""Judge a machine's GPU readings, for the machine and for each run on it."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from runtop.alerts.machine import wording
from runtop.alerts.machine.health import Health
from runtop.alerts.machine.incidents import Incidents
from runtop.alerts.machine.usage import Usage
from runtop.model.alert import Alert
from runtop.model.alert_settings import AlertSettings
from runtop.model.machine import Host

_LONGEST_GAP_SECONDS = 40.0  # between readings; a longer one is a clock step or a suspend, and proves nothing
_RUNS_REMEMBERED = 1000
_SLOWDOWNS_REMEMBERED = 100  # of a run
_EXPLAINED_KINDS = ("throughput_drop", "straggler", "stall")


class _Slowdown(Struct):
    usual: dict[str, float]  # each GPU's use before it, which a long slowdown would otherwise wear away
    observation: str = ""


class _Run:
    def __init__(self) -> None:
        self.usage = Usage()
        self.incidents = Incidents()
        self.slowdowns: dict[str, _Slowdown] = {}  # by alert key


class GpuJudge:
    def __init__(self, settings: AlertSettings) -> None:
        self._settings = settings
        self._health = Health()
        self._incidents = Incidents()
        self._runs: dict[str, _Run] = {}
        self._observed_at: float | None = None

    def observe(self, host: Host, running: Mapping[str, tuple[str, ...]], now: float) -> None:
        """`running` has the UUIDs of each live run's GPUs. A reading holds until the next one."""
        gap = 0.0 if self._observed_at is None else now - self._observed_at
        elapsed = gap if 0 <= gap <= _LONGEST_GAP_SECONDS else 0.0
        self._observed_at = now
        self._health.observe(host.gpus, elapsed)
        self._incidents.update(self._unmuted(self._health.alerts(now)))
        for run_id, uuids in running.items():
            if uuids and run_id not in self._runs:
                self._runs[run_id] = _Run()
        for run_id, run in list(self._runs.items()):
            uuids = running.get(run_id, ())
            if uuids or run.usage.records:
                run.usage.observe([gpu for gpu in host.gpus if gpu.uuid in uuids], elapsed)
                run.incidents.update(self._unmuted(run.usage.alerts(self._settings.gpu_idle_after, now)))
            elif len(self._runs) > _RUNS_REMEMBERED:
                del self._runs[run_id]

    def alerts(self, run_id: str | None) -> tuple[Alert, ...]:
        """A run's, or for None the machine's."""
        if run_id is None:
            return self._incidents.alerts
        return self._runs[run_id].incidents.alerts if run_id in self._runs else ()

    def explain(self, run_id: str, alert: Alert) -> Alert:
        """Add what was seen of the run's GPUs while it was slow: an observation, not a cause."""
        run = self._runs.get(run_id)
        if run is None or alert.kind not in _EXPLAINED_KINDS:
            return alert
        slowdown = run.slowdowns.get(alert.key)
        if alert.active:
            slowdown = run.slowdowns[alert.key] = slowdown or _Slowdown(run.usage.usual())
            slowdown.observation = self._observation(run.usage, slowdown.usual) or slowdown.observation
            if len(run.slowdowns) > _SLOWDOWNS_REMEMBERED:
                del run.slowdowns[next(iter(run.slowdowns))]
        if slowdown is None or not (observation := slowdown.observation):
            return alert
        evidence = alert.evidence | {"gpu_observation": observation}
        return replace(alert, message=f"{alert.message}; {observation}", evidence=evidence)

    def _observation(self, usage: Usage, usual: Mapping[str, float]) -> str:
        lost = [record.gpu for record in usage.records.values() if record.gpu.lost]
        # Beside a slowdown, throttling that is too young for an alert of its own is worth a word.
        lasting = {gpu.uuid: gpu for gpu in self._health.throttled}
        readings = (lasting.get(uuid, record.gpu) for uuid, record in usage.records.items())
        throttled = [gpu for gpu in readings if gpu.throttled and not gpu.stale]
        parts = (
            f"{wording.named(lost)} lost" if lost else None,
            wording.throttled(throttled) if throttled else None,
            usage.fall_in_words(usual),
        )
        return "; ".join(filter(None, parts))

    def _unmuted(self, alerts: Iterable[Alert]) -> list[Alert]:
        return [alert for alert in alerts if alert.kind not in self._settings.mute_kinds]
