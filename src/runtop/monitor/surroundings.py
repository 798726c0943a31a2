"""What the machine and the scheduler know about the runs."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from runtop.alerts.machine.gpus import GpuJudge
from runtop.cluster.slurm import Slurm
from runtop.cluster.unlogged import stand_ins
from runtop.model.context import Checkpoint
from runtop.model.machine import Host, Job
from runtop.model.options import Options, UsageError
from runtop.model.snapshot import Problem, RunSummary
from runtop.monitor.source import Source
from runtop.runs.run import Run
from runtop.runs.track import Track
from runtop.watch.discovery import Discovery

if TYPE_CHECKING:
    from runtop.gpu.sampler import Sampler

_FIRST_READING_SECONDS = 6.0
_FIRST_QUERY_SECONDS = 20.0
# Slurm and the user often reach the same folder through different links.
_real_path = lru_cache(maxsize=50_000)(os.path.realpath)


def _sampler(options: Options, wake: Callable[[], None]) -> "Sampler":
    from runtop.gpu.sampler import Sampler  # `status` does without

    return Sampler(next((path for path in options.paths if path != "-"), "."), wake)


class Surroundings:
    def __init__(
        self, options: Options, discovery: Discovery, wake: Callable[[], None], *, sample: bool
    ) -> None:
        self.gpu_judge = GpuJudge(options.config.alerts)
        self.jobs: tuple[Job, ...] = ()
        self.stand_ins: list[RunSummary] = []  # for the jobs whose files are no run, or not yet
        self.job_outputs: dict[str, str] = {}  # job ids, by file
        self._options = options
        self._discovery = discovery
        self._job_by_output: dict[str, Job] = {}
        self._revisions = (-1, -1)
        self._patience_ends: float | None = None  # monotonic
        self._slurm = Slurm(options.jobs, wake) if options.slurm or options.jobs else None
        self._sampler = _sampler(options, wake) if sample else None
        self.awaits_jobs = self._slurm is not None  # until Slurm's first answer is taken in
        self._gateways: list[Slurm | Sampler] = [each for each in (self._slurm, self._sampler) if each]
        for gateway in self._gateways:
            gateway.start()
        if self._slurm and not options.paths and (options.jobs or not options.follow):
            self._slurm.wait_first(_FIRST_QUERY_SECONDS)
            if self._slurm.problem and not self._slurm.jobs():
                self.close()
                raise UsageError(f"Slurm: {self._slurm.problem}")

    @property
    def hosts(self) -> tuple[Host, ...]:
        return (self._sampler.host(),) if self._sampler else ()

    @property
    def outages(self) -> tuple[Problem, ...]:
        return (Problem("Slurm", self._slurm.problem),) if self._slurm and self._slurm.problem else ()

    def changed(self) -> bool:
        """Take in the latest readings, and say whether there were any."""
        if self._slurm and self._slurm.wait_first(0) and not self._slurm.problem:
            self.awaits_jobs = False
        revisions = self._latest_revisions()
        if revisions == self._revisions:
            return False
        self._revisions = revisions
        if self._slurm and (jobs := self._slurm.jobs()) != self.jobs:
            self._take_jobs(jobs)
            self.awaits_jobs = False
        return True

    def judge_gpus(self, running: Mapping[str, tuple[str, ...]]) -> None:
        for host in self.hosts:
            self.gpu_judge.observe(host, running, time.time())

    def look_for_writers(self, paths: list[str]) -> None:
        if self._sampler:
            self._sampler.track(paths)

    def note_change(self, path: str) -> None:
        if self._sampler:
            self._sampler.note_change(path)

    def settled(self) -> bool:
        """Whether the first answers have been taken in. Until then a quiet run may look stopped."""
        if self._slurm and not self._slurm.wait_first(0):
            return False
        self._patience_ends = self._patience_ends or time.monotonic() + _FIRST_READING_SECONDS
        if self._sampler and not self._sampler.catch_up():
            return time.monotonic() >= self._patience_ends
        return self._latest_revisions() == self._revisions

    def writer_alive(self, sources: Mapping[str, Source]) -> bool | None:
        if pipes := [source.found.pipe for source in sources.values() if source.found.pipe]:
            return not all(pipe.ended for pipe in pipes)
        if not self._sampler:
            return None
        seen = [writer.alive for path in sources if (writer := self._sampler.writer(path))]
        return any(seen) if seen else None

    def gpus_of(self, paths: Iterable[str]) -> tuple[str, ...]:
        writers = filter(None, map(self._sampler.writer, paths)) if self._sampler else ()
        return tuple(dict.fromkeys(uuid for writer in writers for uuid in writer.gpus))

    def job_of(self, run: Run) -> Job | None:
        return next(filter(None, (self.job_writing(track) for track in run.tracks if not track.launch)), None)

    def job_writing(self, track: Track) -> Job | None:
        return self._job_by_output.get(_real_path(track.origin.location)) if self._job_by_output else None

    def checkpoints_of(self, run: Run) -> tuple[Checkpoint, ...]:
        return self._discovery.checkpoints(run.home) if run.home else ()

    def close(self) -> None:
        for gateway in self._gateways:
            gateway.close()

    def _take_jobs(self, jobs: tuple[Job, ...]) -> None:
        self.jobs, self.stand_ins = jobs, stand_ins(jobs, self._options)
        outputs = {_real_path(output): job for job in self.jobs for output in job.outputs}
        for output in outputs.keys() - self._job_by_output.keys():
            self._discovery.add(output)
        self._job_by_output = outputs
        self.job_outputs = {output: job.id for output, job in outputs.items()}

    def _latest_revisions(self) -> tuple[int, int]:
        return self._slurm.revision if self._slurm else 0, self._sampler.revision if self._sampler else 0
