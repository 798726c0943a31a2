"""The user's Slurm jobs, kept up to date in the background at little cost to the controller."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from runtop.cluster import squeue
from runtop.model.formatting import inert
from runtop.model.machine import Job
from runtop.model.options import UsageError

INTERVAL = 30.0  # seconds from the end of one query to the start of the next
TIMEOUT = 15.0
ENDED_JOBS_KEPT = 1000
_JOB_ID = re.compile(r"[0-9]+(?:[_+][0-9]+)?")
_ENDED = frozenset(
    {
        "COMPLETED",
        "FAILED",
        "CANCELLED",
        "TIMEOUT",
        "PREEMPTED",
        "OUT_OF_MEMORY",
        "NODE_FAIL",
        "BOOT_FAIL",
        "DEADLINE",
    }
)


class _QueryError(Exception):
    pass


class Slurm:
    """Raises UsageError only when created. While Slurm does not answer, its last answer stands."""

    def __init__(self, job_ids: Sequence[str], wake: Callable[[], None]) -> None:
        for job_id in job_ids:
            if not _JOB_ID.fullmatch(job_id):
                raise UsageError(f"--job {inert(job_id)}: a job id looks like 123, or 123_4 in an array")
        if shutil.which("squeue") is None:
            raise UsageError("squeue is not installed, and --slurm and --job need it")
        self.revision = 0
        self.problem: str | None = None
        self._job_ids = tuple(job_ids)
        self._wake = wake
        self._jobs: tuple[Job, ...] = ()
        self._query: subprocess.Popen[bytes] | None = None
        self._asked = threading.Event()
        self._closed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._keep_asking, name="slurm", daemon=True).start()

    def wait_first(self, timeout: float) -> bool:
        return self._asked.wait(timeout)

    def jobs(self) -> tuple[Job, ...]:
        """The ended ones first, so that where jobs share an output file the one writing it comes last."""
        return self._jobs

    def close(self) -> None:
        self._closed.set()
        if query := self._query:
            query.kill()

    def _keep_asking(self) -> None:
        while not self._closed.is_set():
            before = (self._jobs, self.problem)
            try:
                self._jobs = _with_memory(squeue.parse(self._ask()), self._jobs)
                self.problem = self._unknown_jobs()
            except (_QueryError, OSError, ValueError) as error:
                self.problem = inert(str(error))
            self.revision += (self._jobs, self.problem) != before
            self._asked.set()
            self._wake()
            self._closed.wait(INTERVAL)

    def _ask(self) -> str:
        # The user's defaults for squeue would filter the answer.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
        self._query = query = subprocess.Popen(
            squeue.command(self._job_ids),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
        )
        with query:
            try:
                output, errors = query.communicate(timeout=0 if self._closed.is_set() else TIMEOUT)
            except subprocess.TimeoutExpired:
                query.kill()
                raise _QueryError(f"squeue gave no answer in {TIMEOUT:g} seconds") from None
        # Asked about a single job that it does not know, squeue fails; about several, it lists none.
        if query.returncode and b"Invalid job id" not in errors:
            said = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise _QueryError(said[:300] or f"squeue ended with status {query.returncode}")
        return os.fsdecode(output)

    def _unknown_jobs(self) -> str | None:
        known = {name for job in self._jobs for name in names_of(job)}
        unknown = [job_id for job_id in self._job_ids if job_id not in known]
        if not unknown:
            return None
        return f"no job {', '.join(unknown)} in the queue; for one that has ended, name its log instead"


def has_ended(job: Job) -> bool:
    return job.state in _ENDED


def names_of(job: Job) -> set[str]:
    """What --job may call it: an array's task also answers to its own number and the array's."""
    return {job.id, job.allocation, re.split("[_+]", job.id)[0]}


def _with_memory(listed: list[Job], earlier: Sequence[Job]) -> tuple[Job, ...]:
    """A job keeps its ending after Slurm has forgotten it, and its files while it is requeued."""
    outputs = {job.id: job.outputs for job in earlier}
    jobs = {job.id: job for job in earlier if job.state in _ENDED}
    for job in sorted(listed, key=lambda job: (len(job.id), job.id)):
        jobs[job.id] = job if job.outputs else replace(job, outputs=outputs.get(job.id, ()))
    ended = [job for job in jobs.values() if job.state in _ENDED]
    others = [job for job in jobs.values() if job.state not in _ENDED]
    return (*ended[-ENDED_JOBS_KEPT:], *sorted(others, key=lambda job: job.state == "RUNNING"))
