"""The document of `check --json`. Scripts depend on these names: add, but never rename or remove."""

from typing import Any

from runtop.model.formatting import json_value
from runtop.model.machine import Gpu, Job
from runtop.model.snapshot import Metric, RunDetail, RunSummary, Snapshot

_Json = dict[str, Any]
_METRIC_FIELDS = ("name", "role", "unit", "count", "last", "min", "max")
_JOB_FIELDS = ("id", "state", "seconds_left", "nodes")
_GPU_FIELDS = (
    "host", "index", "uuid", "name", "utilization", "memory_used", "memory_total", "temperature", "power",
    "power_limit", "sm_clock", "memory_clock", "throttle_reasons", "ecc_errors", "lost",
)  # fmt: skip


def document(snapshot: Snapshot) -> _Json:
    details = {detail.id: detail for detail in snapshot.details}
    problems = (*snapshot.skipped, *snapshot.outages)
    return {
        "schema": 1,
        "runs": [_run(run, details.get(run.id) or RunDetail(run.id)) for run in snapshot.runs],
        "gpus": [_gpu(gpu) for host in snapshot.hosts for gpu in host.gpus],
        "alerts": [alert.as_json() for alert in snapshot.alerts],
        "skipped": [_fields(problem, "path", "reason") for problem in problems],
    }


def _run(run: RunSummary, detail: RunDetail) -> _Json:
    return {
        **_fields(run, "id", "name"),
        "files": detail.files,
        **_fields(run, "state", "step", "total_steps", "eta_seconds", "last_write"),
        "facts": {name: json_value(value) for name, value in detail.facts.items()},
        "gpus": run.gpus,
        "job": _job(run.job) if run.job else None,
        "metrics": [_metric(metric) for metric in detail.metrics],
        "ranks": [
            _fields(rank, "rank", "step", "loss") | {"speed": rank.speed and _metric(rank.speed)}
            for rank in detail.ranks
        ],
        "alerts": [alert.as_json() for alert in detail.alerts],
    }


def _metric(metric: Metric) -> _Json:
    return _fields(metric, *_METRIC_FIELDS)


def _job(job: Job) -> _Json:
    return _fields(job, *_JOB_FIELDS)


def _gpu(gpu: Gpu) -> _Json:
    processes = [_fields(process, "pid", "name", "memory_used") for process in gpu.processes]
    return _fields(gpu, *_GPU_FIELDS) | {"processes": processes}


def _fields(owner: object, *names: str) -> _Json:
    return {name: json_value(getattr(owner, name)) for name in names}
