"""The monitor: `poll` reads and judges for a while, `snapshot` answers a view."""

import logging
import math
import threading
import time
from itertools import starmap

import numpy as np

from runtop.model.kinds import LIVE_STATES
from runtop.model.options import Options
from runtop.model.snapshot import Problem, RunDetail, RunSummary, Snapshot
from runtop.model.view import View
from runtop.monitor.answers import Answers
from runtop.monitor.news import News
from runtop.monitor.reading import Reading
from runtop.monitor.roster import MOST_RUNS, Roster
from runtop.monitor.source import internal_error
from runtop.monitor.sources import Sources
from runtop.monitor.surroundings import Surroundings
from runtop.monitor.watched import WatchedRun
from runtop.runs.run import Run

_log = logging.getLogger(__name__)
_LONGEST_SLEEP_SECONDS = 5.0
# A writer may be alive behind a file as quiet as this, but is not looked for behind an older one.
_WRITER_SEARCH_SECONDS = 7 * 86400.0


class Monitor:
    def __init__(self, options: Options, reading: Reading | None = None, *, sample: bool = True) -> None:
        """Without `sample`, no GPU or process is looked at."""
        self.wake = threading.Event()
        self.revision = 0
        self._options = options
        self._reading = reading or Reading(options.config, options.follow)
        self._news = News()
        self.sources = Sources(options, self._reading, self.wake.set)
        self.roster = Roster(options, self._news)
        self._surroundings = Surroundings(options, self.sources.discovery, self.wake.set, sample=sample)
        self._answers = Answers(options, self.roster)
        self._recheck_at = math.inf
        self._loading: float | None = 0.0
        self._starting = True  # until all that was there is read, and the machine and Slurm have answered
        self._problems: dict[str, list[str]] = {}
        self._faults: dict[str, str] = {}  # why a run could not be judged, by its id
        self._skipped: tuple[Problem, ...] = ()

    @property
    def loaded(self) -> bool:
        return self._loading is None

    @property
    def runs(self) -> list[Run]:
        return [watched.run for watched in self.roster.runs.values()]

    @np.errstate(all="ignore")  # NaN and Inf are ordinary values here
    def poll(self, budget: float) -> float:
        """Work for about `budget` seconds at most, and return how long there is nothing to do."""
        deadline = time.monotonic() + budget
        awaited_jobs = self._surroundings.awaits_jobs
        self._follow_surroundings()
        for source in self.sources.read_until(deadline, starting=awaited_jobs):
            self.roster.note(source)
            if source.may_have_changed:
                self._surroundings.note_change(source.origin.path)
            if problems := source.problems:
                self._problems[source.origin.path] = problems
            else:
                self._problems.pop(source.origin.path, None)
        progress = self.sources.progress
        if progress is None or self._options.follow:
            self._judge(time.monotonic() + budget, all_read=progress is None)
        if progress is None and self._loading is not None and not self._is_judged():
            progress = self._loading
        self._starting &= progress is not None
        self._publish(progress)
        if self._answers.work(deadline):
            self.revision += 1
        return self._idle_time()

    @np.errstate(all="ignore")
    def snapshot(self, view: View) -> Snapshot:
        runs, summaries = self.roster.runs, self.roster.summaries
        selected = [runs[run_id] for run_id in dict.fromkeys(view.details) if summaries.get(run_id)]
        wanted = [each for each in runs.values() if each.revision] if view.all_details else selected
        self.sources.show({source for each in selected for source in each.sources.values()})
        unlogged = self._jobs_without_a_log()
        return Snapshot(
            runs=(*filter(None, summaries.values()), *unlogged),
            details=(
                *(watched.detail() for watched in wanted),
                *(RunDetail(run.id, alerts=run.alerts) for run in unlogged if run.alerts),
            ),
            curves=self._answers.curves(view.curves),
            log=self._answers.log(view.log),
            comparison=self._answers.comparison(view.compare),
            hosts=self._surroundings.hosts,
            alerts=self._surroundings.gpu_judge.alerts(None),
            skipped=self._skipped,
            outages=self._surroundings.outages,
            news=self._news.collect(),
            loading=self._loading,
        )

    def close(self) -> None:
        self._answers.close()
        self._surroundings.close()
        self.sources.close()
        if self._reading.storage.archive:
            self._reading.storage.archive.close()

    def _is_judged(self) -> bool:
        return not self.roster.stale and self.roster.regroup_at is None and self._surroundings.settled()

    def _follow_surroundings(self) -> None:
        outputs = self._surroundings.job_outputs
        if not self._surroundings.changed():
            return
        if self._surroundings.job_outputs != outputs:
            self.roster.regroup_at = 0.0
        self.revision += 1
        runs = self.roster.runs
        running = {
            run_id: each.summary.gpus for run_id, each in runs.items() if each.summary.state in LIVE_STATES
        }
        self._surroundings.judge_gpus(running)
        self._news.note(None, self._surroundings.gpu_judge.alerts(None), lambda _: self._starting)
        for run in self._jobs_without_a_log():
            self._news.note(run, run.alerts, lambda _: self._starting)
        for run_id, watched in runs.items():
            if watched.is_affected_by(self._surroundings):
                self.roster.stale[run_id] = None

    def _judge(self, deadline: float, *, all_read: bool) -> None:
        roster, now = self.roster, time.monotonic()
        if roster.regroup_at is not None and (now >= roster.regroup_at or (all_read and not self.loaded)):
            roster.regroup(self._surroundings.job_writing)
            self._look_for_writers()
            self.revision += 1
        if now >= self._recheck_at:
            roster.stale.update(
                {run_id: None for run_id, each in roster.runs.items() if each.recheck_at <= now}
            )
            later = (each.recheck_at for each in roster.runs.values() if each.recheck_at > now)
            self._recheck_at = min(later, default=math.inf)
        while roster.stale:
            run_id = next(iter(roster.stale))
            del roster.stale[run_id]
            self._refresh(roster.runs[run_id])
            if time.monotonic() >= deadline:
                break

    def _refresh(self, watched: WatchedRun) -> None:
        """A fault costs this run's verdict only."""
        self.revision += 1
        try:
            watched.refresh(self._surroundings, self._options.config.alerts)
        except Exception as error:
            if watched.run.id not in self._faults:
                _log.exception("judging %s", watched.run.id)
            self._faults[watched.run.id], watched.recheck_at = internal_error(error), math.inf
            return
        self._faults.pop(watched.run.id, None)
        self.roster.summaries[watched.run.id] = watched.summary
        self._recheck_at = min(self._recheck_at, watched.recheck_at)
        if not watched.loading:
            watched.tell(self._news, starting=self._starting)

    def _look_for_writers(self) -> None:
        recent = [
            each
            for each in self.roster.runs.values()
            if each.last_write > time.time() - _WRITER_SEARCH_SECONDS
        ]
        paths = [path for watched in recent for path in watched.sources]
        self._surroundings.look_for_writers(paths)

    def _publish(self, progress: float | None) -> None:
        ours = (Problem(path, reason) for path, reasons in self._problems.items() for reason in reasons)
        skipped = (*self.sources.discovery.skipped, *ours, *starmap(Problem, self._faults.items()))
        if self.roster.left_out:
            skipped += (Problem(f"{self.roster.left_out:,} runs", f"only the first {MOST_RUNS:,} are shown"),)
        if (skipped, progress) != (self._skipped, self._loading):
            self._skipped, self._loading = skipped, progress
            self.revision += 1

    def _idle_time(self) -> float:
        if self.roster.stale or self._answers.busy:
            return 0.0
        regroup_at = math.inf if self.roster.regroup_at is None else self.roster.regroup_at
        due = min(self.sources.due, self._recheck_at, regroup_at if self._options.follow else math.inf)
        return min(_LONGEST_SLEEP_SECONDS, max(0.0, due - time.monotonic()))

    def _jobs_without_a_log(self) -> list[RunSummary]:
        if not self._surroundings.stand_ins:
            return []
        shown = {watched.summary.job.id for watched in self.roster.runs.values() if watched.summary.job}
        return [run for run in self._surroundings.stand_ins if run.job and run.job.id not in shown]
