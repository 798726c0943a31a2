"""The newest snapshot, served for Prometheus to scrape."""

import re
import time
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

from runtop.model.formatting import inert
from runtop.model.kinds import LIVE_STATES, State
from runtop.model.options import UsageError, missing_extra
from runtop.model.snapshot import RunDetail, RunSummary, Snapshot

if TYPE_CHECKING:
    from prometheus_client.core import Metric

# Every set of labels costs the Prometheus server a time series.
MOST_RUNS = 200
MOST_METRICS = 50  # of a run
LONGEST_LABEL = 200
_ADDRESS = re.compile(r"(?:(?:\[(?P<ipv6>[^]]+)\]|(?P<host>[^:]+)):)?(?P<port>[0-9]{1,5})")
_HELP = {
    "run_info": "Always 1; gives a run's name and Slurm job",
    "run_state": "1 for the state that the run is in",
    "run_step": "The latest step",
    "run_total_steps": "The last step, where the log gives it",
    "run_eta_seconds": "Time to the last step at the recent pace",
    "run_age_seconds": "Time since the run's logs were written to",
    "run_job_seconds_left": "Time to the Slurm job's limit",
    "run_metric": "A metric's latest value",
    "alerts_active": "Active warnings and criticals; those of the machine have no run",
    "gpu_utilization_percent": "Share of the time in which a kernel ran",
    "gpu_memory_used_bytes": "GPU memory in use",
    "gpu_memory_total_bytes": "GPU memory fitted",
    "gpu_temperature_celsius": "GPU temperature",
    "gpu_power_watts": "GPU power draw",
    "runs_omitted": "Runs left out to bound the number of series",
    "metrics_omitted": "Metrics left out to bound the number of series",
    "stale": "1 while a monitor is not answering, so that its runs are as last seen",
    "outages": "Links, schedulers and notification endpoints that are down",
}

_Sample = tuple[str, dict[str, str], float | None]


class Exporter:
    """Listens at once on `[HOST:]PORT`, on loopback unless a host is given. Raises UsageError."""

    def __init__(self, address: str) -> None:
        found = _ADDRESS.fullmatch(address)
        if found is None or not 0 < int(found["port"]) < 2**16:
            raise UsageError(
                f"--prometheus {inert(address)}: give PORT or HOST:PORT, with a port of 1 to 65535"
            )
        try:
            import prometheus_client
        except ImportError:
            raise missing_extra("--prometheus", "prometheus", "prometheus-client") from None
        self._snapshot = Snapshot()
        registry = prometheus_client.CollectorRegistry()
        registry.register(self)
        host = found["ipv6"] or found["host"] or "127.0.0.1"
        try:
            self._server, _ = prometheus_client.start_http_server(int(found["port"]), host, registry)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or "not a host name"
            raise UsageError(f"--prometheus {inert(address)}: {reason}") from error

    def update(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def collect(self) -> "list[Metric]":
        """Called by prometheus-client for each scrape. What is unknown is absent, never zero."""
        from prometheus_client.core import Metric

        families = {name: Metric(f"runtop_{name}", text, "gauge") for name, text in _HELP.items()}
        for name, labels, value in _samples(self._snapshot):
            if value is not None:
                safe = {label: _label(text) for label, text in labels.items()}
                families[name].add_sample(f"runtop_{name}", safe, value)
        return [family for family in families.values() if family.samples]


def _samples(snapshot: Snapshot) -> Iterator[_Sample]:
    by_interest = sorted(
        snapshot.runs, key=lambda run: (run.state not in LIVE_STATES, -(run.last_write or 0))
    )
    runs = by_interest[:MOST_RUNS]
    details = {detail.id: detail for detail in snapshot.details}
    omitted = 0
    for run in runs:
        detail = details.get(run.id) or RunDetail(run.id)
        omitted += max(0, len(detail.metrics) - MOST_METRICS)
        yield from _run_samples(run, detail)
    for run_id, alerts in (("", snapshot.alerts), *((run.id, run.alerts) for run in runs)):
        kinds = [(alert.kind, alert.severity) for alert in alerts if alert.active]
        for kind, severity in dict.fromkeys(kinds):
            labels = {"run": run_id, "kind": kind, "severity": severity}
            yield "alerts_active", labels, kinds.count((kind, severity))
    for gpu in (gpu for host in snapshot.hosts for gpu in host.gpus if not gpu.stale):
        labels = {"host": gpu.host, "gpu": str(gpu.index), "uuid": gpu.uuid}
        yield "gpu_utilization_percent", labels, gpu.utilization
        yield "gpu_memory_used_bytes", labels, gpu.memory_used
        yield "gpu_memory_total_bytes", labels, gpu.memory_total
        yield "gpu_temperature_celsius", labels, gpu.temperature
        yield "gpu_power_watts", labels, gpu.power
    yield "runs_omitted", {}, len(snapshot.runs) - len(runs)
    yield "metrics_omitted", {}, omitted
    yield "stale", {}, snapshot.stale
    yield "outages", {}, len(snapshot.outages)


def _run_samples(run: RunSummary, detail: RunDetail) -> Iterator[_Sample]:
    labels = {"run": run.id}
    # Prometheus keeps the label `job` for itself.
    yield "run_info", labels | {"name": run.name, "slurm_job": run.job.id if run.job else ""}, 1
    for state in get_args(State):
        yield "run_state", labels | {"state": state}, state == run.state
    yield "run_step", labels, run.step
    yield "run_total_steps", labels, run.total_steps
    yield "run_eta_seconds", labels, run.eta_seconds
    yield "run_age_seconds", labels, None if run.last_write is None else max(0, time.time() - run.last_write)
    yield "run_job_seconds_left", labels, run.job.seconds_left if run.job else None
    for metric in detail.metrics[:MOST_METRICS]:
        about = {"metric": metric.name, "role": metric.role or "", "unit": metric.unit or ""}
        yield "run_metric", labels | about, metric.last


def _label(text: str) -> str:
    """A changed name gets a checksum of the original, so that two never become one."""
    if len(text) <= LONGEST_LABEL and inert(text) == text:
        return text
    return f"{inert(text)[: LONGEST_LABEL - 9]}~{zlib.crc32(text.encode(errors='surrogatepass')):08x}"
