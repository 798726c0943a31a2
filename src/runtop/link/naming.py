"""Another machine's runs and files are known here as `host:name`."""

from collections.abc import Iterable

from msgspec.structs import replace

from runtop.model.alert import Alert, AlertChange
from runtop.model.machine import Host
from runtop.model.snapshot import LogWindow, Problem, RunDetail, RunSummary, Snapshot
from runtop.model.view import View


def add_host(host: str, snapshot: Snapshot) -> Snapshot:
    prefix = f"{host}:"
    comparison = snapshot.comparison
    return replace(
        snapshot,
        runs=tuple(_run(prefix, run) for run in snapshot.runs),
        details=tuple(_detail(prefix, detail) for detail in snapshot.details),
        curves=tuple(
            replace(curve, request=replace(curve.request, run=prefix + curve.request.run))
            for curve in snapshot.curves
        ),
        log=snapshot.log and _log(prefix, snapshot.log),
        comparison=comparison
        and tuple(replace(run, id=prefix + run.id, name=prefix + run.name) for run in comparison),
        hosts=tuple(_renamed(machine, host.rpartition("@")[2]) for machine in snapshot.hosts),
        alerts=tuple(_machine_alert(prefix, alert) for alert in snapshot.alerts),
        skipped=_problems(prefix, snapshot.skipped),
        outages=_problems(prefix, snapshot.outages),
        news=tuple(_change(prefix, change) for change in snapshot.news),
    )


def host_of(run: str, hosts: Iterable[str]) -> str | None:
    return next((host for host in hosts if run.startswith(f"{host}:")), None)


def view_for(host: str | None, view: View, hosts: list[str]) -> View:
    """The part of a view that is for one monitor (None is this machine's), in its own names."""
    prefix = f"{host}:" if host else ""

    def own(runs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(run.removeprefix(prefix) for run in runs if host_of(run, hosts) == host)

    log = view.log if view.log and own((view.log.run,)) else None
    return View(
        details=own(view.details),
        all_details=view.all_details,
        curves=tuple(replace(curve, run=run) for curve in view.curves for run in own((curve.run,))),
        log=log
        and replace(log, run=log.run.removeprefix(prefix), file=log.file and log.file.removeprefix(prefix)),
        compare=own(view.compare) if own(view.compare[:1]) else (),
    )


def _run(prefix: str, run: RunSummary) -> RunSummary:
    alerts = tuple(_alert(prefix, alert) for alert in run.alerts)
    return replace(run, id=prefix + run.id, name=prefix + run.name, alerts=alerts)


def _detail(prefix: str, detail: RunDetail) -> RunDetail:
    return replace(
        detail,
        id=prefix + detail.id,
        files=tuple(prefix + file for file in detail.files),
        logs=tuple(prefix + file for file in detail.logs),
        alerts=tuple(_alert(prefix, alert) for alert in detail.alerts),
    )


def _log(prefix: str, log: LogWindow) -> LogWindow:
    asked = log.request
    request = replace(asked, run=prefix + asked.run, file=asked.file and prefix + asked.file)
    return replace(log, request=request, file=log.file and prefix + log.file)


def _renamed(machine: Host, name: str) -> Host:
    """By the name that the user knows: rented machines and containers often share a host name."""
    return replace(machine, name=name, gpus=tuple(replace(gpu, host=name) for gpu in machine.gpus))


def _alert(prefix: str, alert: Alert) -> Alert:
    return replace(alert, file=prefix + alert.file) if alert.file else alert


def _machine_alert(prefix: str, alert: Alert) -> Alert:
    return replace(alert, key=prefix + alert.key, message=f"{prefix} {alert.message}")


def _change(prefix: str, change: AlertChange) -> AlertChange:
    if change.run is None:
        return replace(change, alert=_machine_alert(prefix, change.alert))
    return replace(
        change,
        alert=_alert(prefix, change.alert),
        run=prefix + change.run,
        run_name=change.run_name and prefix + change.run_name,
    )


def _problems(prefix: str, problems: tuple[Problem, ...]) -> tuple[Problem, ...]:
    return tuple(replace(problem, path=prefix + problem.path) for problem in problems)
