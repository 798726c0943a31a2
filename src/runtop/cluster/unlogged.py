"""Jobs that no log speaks for, as runs: those that wait, interactive ones, and those that never got going."""

import os
from collections.abc import Collection, Iterable

from runtop.cluster.slurm import has_ended, names_of
from runtop.model.alert import Alert
from runtop.model.kinds import AlertKind, State
from runtop.model.machine import Job
from runtop.model.options import Options, is_named_by
from runtop.model.snapshot import RunSummary

_STATES: dict[str, State] = {
    "RUNNING": "running",
    "COMPLETING": "running",
    "SUSPENDED": "stopped",
    "STOPPED": "stopped",
    "COMPLETED": "finished",
}
_CRASHES = ("FAILED", "BOOT_FAIL")


def stand_ins(jobs: Iterable[Job], options: Options) -> list[RunSummary]:
    """What to show for each job for as long as none of its files is a run."""
    runs = (_stand_in(job) for job in jobs if not has_ended(job) or _is_worth_telling(job, options.jobs))
    globs = options.runs or ("*",)
    return [run for run in runs if any(is_named_by(glob, run.id, run.name) for glob in globs)]


def _is_worth_telling(job: Job, named: Collection[str]) -> bool:
    """Unless asked for, a shell that timed out or a job withdrawn from the queue is no news."""
    if any(map(os.path.exists, job.outputs)):
        return False
    return not names_of(job).isdisjoint(named) or (bool(job.outputs) and job.state in _CRASHES)


def _stand_in(job: Job) -> RunSummary:
    state = _STATES.get(job.state) or ("failed" if has_ended(job) else "pending")
    alerts = (_ending(job),) if state == "failed" else ()
    return RunSummary(f"slurm:{job.id}", job.name or job.id, state, alerts=alerts, watched_live=True, job=job)


def _ending(job: Job) -> Alert:
    kind: AlertKind = "crash" if job.state in _CRASHES else "killed"
    detail = "" if job.nodes else "it never started"
    if job.outputs:
        folder = os.path.dirname(job.outputs[0])
        detail = f"{job.outputs[0]} is missing" if os.path.isdir(folder) else f"there is no folder {folder}"
    return Alert(f"job {job.id}", kind, "critical", True, f"Job {job.state} with no log", detail=detail)
