"""The snapshots of several monitors as one."""

from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from runtop.link.connection import Connection
from runtop.model.machine import Host
from runtop.model.snapshot import Problem, RunSummary, Snapshot


def merge(
    monitors: Sequence[Connection], nodes: Sequence[Connection], outages: Sequence[Problem]
) -> Snapshot:
    """`nodes` give only GPU readings: the runs do not wait for them or go stale with them."""
    snapshots = [monitor.snapshot for monitor in monitors if monitor.snapshot is not None]
    on_nodes = [node.snapshot for node in nodes if node.snapshot is not None and not _trouble(node)]
    gpus_by_job = _gpus_by_job(on_nodes)
    hosts = {host.name: host for monitor in monitors for host in _hosts(monitor)}
    known = {gpu.uuid for host in hosts.values() for gpu in host.gpus}
    # A job's node may be a machine that is watched already.
    on_nodes = [
        snapshot
        for snapshot in on_nodes
        if not any(gpu.uuid in known for host in snapshot.hosts for gpu in host.gpus)
    ]
    hosts |= {host.name: host for snapshot in on_nodes for host in snapshot.hosts}
    troubles = [Problem(link.target.label, why) for link in (*monitors, *nodes) if (why := _trouble(link))]
    runs = tuple(chain.from_iterable(map(_runs, monitors)))
    return Snapshot(
        runs=tuple(_with_gpus(run, gpus_by_job) for run in runs) if gpus_by_job else runs,
        details=tuple(detail for snapshot in snapshots for detail in snapshot.details),
        curves=tuple(curve for snapshot in snapshots for curve in snapshot.curves),
        log=next((snapshot.log for snapshot in snapshots if snapshot.log), None),
        comparison=next((each.comparison for each in snapshots if each.comparison is not None), None),
        hosts=tuple(hosts.values()),
        alerts=tuple(alert for snapshot in (*snapshots, *on_nodes) for alert in snapshot.alerts),
        skipped=tuple(problem for snapshot in snapshots for problem in snapshot.skipped),
        outages=(*troubles, *(problem for snapshot in snapshots for problem in snapshot.outages), *outages),
        loading=_loading(monitors),
        stale=any(monitor.silent or (monitor.failure and monitor.snapshot) for monitor in monitors),
    )


def _runs(monitor: Connection) -> Sequence[RunSummary]:
    runs = monitor.snapshot.runs if monitor.snapshot else ()
    return [replace(run, stale=True) for run in runs] if _trouble(monitor) else runs


def _gpus_by_job(snapshots: Sequence[Snapshot]) -> dict[str, tuple[str, ...]]:
    """A node that does not fence its jobs shows everybody's GPUs, so go by the processes on each."""
    found: dict[str, tuple[str, ...]] = {}
    for gpu in (gpu for snapshot in snapshots for host in snapshot.hosts for gpu in host.gpus):
        for job in {process.job for process in gpu.processes if process.job}:
            found[job] = (*found.get(job, ()), gpu.uuid)
    return found


def _with_gpus(run: RunSummary, gpus_by_job: Mapping[str, tuple[str, ...]]) -> RunSummary:
    uuids = gpus_by_job.get(run.job.allocation or run.job.id) if run.job else None
    return replace(run, gpus=tuple(dict.fromkeys((*run.gpus, *uuids)))) if uuids else run


def _hosts(monitor: Connection) -> Sequence[Host]:
    hosts = monitor.snapshot.hosts if monitor.snapshot else ()
    if not _trouble(monitor):
        return hosts
    return [replace(host, gpus=tuple(replace(gpu, stale=True) for gpu in host.gpus)) for host in hosts]


def _trouble(link: Connection) -> str | None:
    return link.failure.reason if link.failure else "not answering" if link.silent else None


def _loading(monitors: Sequence[Connection]) -> float | None:
    """A monitor that is down is an outage, not a backlog."""
    shares = [
        0.0 if monitor.snapshot is None else monitor.snapshot.loading
        for monitor in monitors
        if not monitor.failure
    ]
    if all(share is None for share in shares):
        return None
    return sum(1.0 if share is None else share for share in shares) / len(shares)
