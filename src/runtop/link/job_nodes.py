"""Monitors on the nodes of a Slurm job, started with `srun --overlap`, that report only their GPUs."""

import itertools
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence

from runtop.link import remote
from runtop.link.connection import Connection
from runtop.link.target import LOCAL_RUNTOP, Failure, Target, last_line
from runtop.model.alert import AlertChange
from runtop.model.machine import Job
from runtop.model.options import Options
from runtop.model.snapshot import Problem
from runtop.model.view import View

MAX_NODES = 8  # each costs the controller a job step
_RETRY_SECONDS = 30.0
_SRUN_OPTIONS = (
    "--overlap",
    "--nodes=1",
    "--ntasks=1",
    "--job-name=runtop",
    "--mpi=none",
    "--export=ALL",
    "--chdir=/",  # the current folder may not exist there
    "--immediate=20",
    "--quiet",
)
# srun takes most variables of these families for options. The exceptions say how to reach the controller.
_SRUN_DEFAULT = re.compile(r"SRUN_|SLURM_(?!CONF|CLUSTERS$|JWT$|SACK_)")
_NAME = re.compile(r"(?:[^,\[]|\[[^]]*\])+")
_FIRST_RANGE = re.compile(r"([^[]*)\[(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*)\](.*)")


class JobNodes:
    """Holds connections to the nodes of at most one job, for as long as it is wanted and running."""

    def __init__(self, options: Options, changed: Callable[[tuple[AlertChange, ...]], None]) -> None:
        self.connections: list[Connection] = []
        self.problems: list[Problem] = []
        self._options = Options(config=options.config)
        self._changed = changed
        self._following: tuple[str, str] | None = None  # the job and its nodes, which a requeue changes
        self._closed = False

    def follow(self, job_id: str | None, monitors: Sequence[Connection]) -> None:
        job, via = _find_running(job_id, monitors) if job_id else (None, None)
        following = (job.id, job.nodes) if job else None
        if following != self._following and not self._closed:
            self._following = following
            for connection in self.connections:
                threading.Thread(target=connection.close, name="link-close", daemon=True).start()
            nodes = itertools.islice(node_names(job.nodes), MAX_NODES) if job else ()
            self.connections = [
                Connection(_target(job, node, via, self._options), View(), self._changed)
                for node in nodes
                if job
            ]
            for connection in self.connections:
                connection.start()
        self.problems = []
        if job_id and job is None:
            self.problems = [Problem(f"job {job_id}", "it is not running, so it has no GPUs")]
        elif job and any(itertools.islice(node_names(job.nodes), MAX_NODES, None)):
            self.problems = [Problem(f"job {job_id}", f"only its first {MAX_NODES} nodes are read")]

    def close(self) -> None:
        self._closed = True
        for connection in self.connections:
            connection.hang_up()
        for connection in self.connections:
            connection.close()


def node_names(hostlist: str) -> Iterator[str]:
    """`a[01-02,7],b` is a01, a02, a7 and b."""
    for name in _NAME.findall(hostlist):
        found = _FIRST_RANGE.fullmatch(name)
        if found is None:
            yield name
            continue
        before, ranges, after = found.groups()
        for span in ranges.split(","):
            first, _, last = span.partition("-")
            for number in range(int(first), int(last or first) + 1):
                yield from node_names(f"{before}{number:0{len(first)}d}{after}")


def _find_running(job_id: str, monitors: Sequence[Connection]) -> tuple[Job | None, str | None]:
    """The job, and the host whose Slurm knows it."""
    for monitor in monitors:
        for run in monitor.snapshot.runs if monitor.snapshot else ():
            if run.job and run.job.id == job_id and run.job.state == "RUNNING":
                return run.job, monitor.target.host
    return None, None


def _target(job: Job, node: str, via: str | None, options: Options) -> Target:
    command: tuple[str, ...]
    srun = ("srun", f"--jobid={job.allocation or job.id}", f"--nodelist={node}", *_SRUN_OPTIONS)
    if via is None:
        command = (*_without_srun_defaults(), *srun, *LOCAL_RUNTOP, "_serve")
    else:
        command = remote.ssh_command(via, [*srun, *remote.remote_runtop(), "_serve"])
    return Target(f"job {job.id} on {node}", command, options, node, _describe, _RETRY_SECONDS)


def _without_srun_defaults() -> tuple[str, ...]:
    """In a shell from salloc they ask for that allocation's CPUs and memory, which this job may lack."""
    return ("env", *(word for name in os.environ if _SRUN_DEFAULT.match(name) for word in ("-u", name)))


def _describe(status: int, stderr: bytes) -> Failure:
    # srun follows the cause with a line that only gives the task's exit status.
    cause = last_line(stderr.strip().partition(b"\nsrun: error: ")[0])
    return Failure(cause or f"srun ended with status {status}")
