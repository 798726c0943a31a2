"""What `check` prints for a person."""

import time
from collections.abc import Iterator, Sequence

from runtop.cli.output import aligned, shortened
from runtop.model.alert import Alert
from runtop.model.formatting import format_duration, format_progress, format_value
from runtop.model.machine import Gpu, Host
from runtop.model.snapshot import Metric, RankStatus, RunDetail, RunSummary, Snapshot

_MOST_METRICS, _MOST_FACTS, _MOST_FILES, _MOST_PAST_ALERTS = 30, 8, 3, 10
_GIGABYTE = 1 << 30


def report(snapshot: Snapshot) -> Iterator[str]:
    details = {detail.id: detail for detail in snapshot.details}
    for run in snapshot.runs:
        yield _heading(run)
        yield from (f"  {line}" for line in _body(details.get(run.id) or RunDetail(run.id)))
        yield ""
    for host in snapshot.hosts:
        yield from _host(host, named=len(snapshot.hosts) > 1)
    yield from _alerts(snapshot.alerts)
    yield from (f"skipped {problem.path}: {problem.reason}" for problem in snapshot.skipped)
    yield from (f"{problem.path}: {problem.reason}" for problem in snapshot.outages)


def describe_alert(alert: Alert) -> str:
    place = f" ({alert.file}:{alert.line})" if alert.file and alert.line else ""
    return alert.message + (f"; {alert.detail}" if alert.detail else "") + place


def _heading(run: RunSummary) -> str:
    parts: list[str] = [run.state]
    if run.step is not None:
        total = run.total_steps
        progress = f" of {total:,} ({format_progress(run.step / total)})" if total else ""
        parts.append(f"step {run.step:,}{progress}")
    if run.eta_seconds is not None:
        parts.append(f"ETA {format_duration(run.eta_seconds)}")
    if run.last_write:
        parts.append(f"written {format_duration(time.time() - run.last_write)} ago")
    if job := run.job:
        left = "" if job.seconds_left is None else f" with {format_duration(job.seconds_left)} left"
        parts.append(f"job {job.id} {job.state}" + (f" on {job.nodes}" if job.nodes else "") + left)
    return f"{run.name}: {', '.join(parts)}"


def _body(detail: RunDetail) -> Iterator[str]:
    yield from _alerts(detail.alerts)
    if detail.metrics:
        rows = [
            ("metric", "last", "min", "max", "points", "role"),
            *map(_metric, detail.metrics[:_MOST_METRICS]),
        ]
        yield from aligned(rows, right=(1, 2, 3, 4))
        yield from _more(len(detail.metrics) - _MOST_METRICS, "metrics")
    if best := detail.best:
        yield f"best {best.metric}: {format_value(best.value)} at step {best.step:,}"
    if detail.ranks:
        yield from aligned([("rank", "step", "loss", "speed"), *map(_rank, detail.ranks)], right=range(4))
    if detail.facts:
        facts = [shortened(f"{name}={value}", 100) for name, value in detail.facts.items()]
        yield "facts: " + _first_of(facts, _MOST_FACTS)
    if detail.files:
        yield "files: " + _first_of(detail.files, _MOST_FILES)


def _alerts(alerts: Sequence[Alert]) -> Iterator[str]:
    past = [alert for alert in alerts if not alert.active or alert.severity == "info"]
    yield from (f"{alert.severity.upper()}: {describe_alert(alert)}" for alert in alerts if alert not in past)
    for alert in past[-_MOST_PAST_ALERTS:]:
        yield f"{'info' if alert.severity == 'info' else 'cleared'}: {describe_alert(alert)}"
    yield from _more(len(past) - _MOST_PAST_ALERTS, "past alerts")


def _metric(metric: Metric) -> tuple[str, ...]:
    name = shortened(metric.name, 48) + (
        f" ({metric.unit})" if metric.unit not in (None, metric.name) else ""
    )
    return name, *map(_value, (metric.last, metric.min, metric.max)), f"{metric.count:,}", metric.role or ""


def _rank(rank: RankStatus) -> tuple[str, ...]:
    speed = f"{format_value(rank.speed.last)} {rank.speed.name}" if rank.speed else ""
    return str(rank.rank), "" if rank.step is None else f"{rank.step:,}", _value(rank.loss), speed


def _host(host: Host, *, named: bool) -> Iterator[str]:
    prefix = f"{host.name}: " if named else ""
    yield from (prefix + line for line in aligned([_gpu(gpu) for gpu in host.gpus], right=(2, 3, 4, 5)))
    if host.gpu_note:
        yield f"{prefix}GPUs: {host.gpu_note}"


def _gpu(gpu: Gpu) -> tuple[str, ...]:
    used, total = gpu.memory_used, gpu.memory_total
    return (
        f"GPU {gpu.index}",
        gpu.name or "",
        "" if gpu.utilization is None else f"{gpu.utilization}%",
        "" if used is None or total is None else f"{used / _GIGABYTE:.1f}/{total / _GIGABYTE:.0f} GiB",
        "" if gpu.temperature is None else f"{gpu.temperature} C",
        "" if gpu.power is None else f"{gpu.power:.0f} W",
        "lost" if gpu.lost else ", ".join(gpu.throttle_reasons),
    )


def _value(value: float | None) -> str:
    return "" if value is None else format_value(value)


def _first_of(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _more(count: int, things: str) -> list[str]:
    return [f"and {count:,} more {things}; --json lists them all"] if count > 0 else []
