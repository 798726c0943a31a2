"""A run's failures across its files: which it died of, and which it came through."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from runtop.alerts.case import Case
from runtop.alerts.errors.causes import first_cause, incident_of
from runtop.alerts.errors.episodes import BUFFERED_BYTES, Episode
from runtop.alerts.incident import Incident
from runtop.alerts.judge import Judge
from runtop.model.batch import Notice, Place

_Outcome = Literal["open", "survived", "restarted"]
# How long steps must go on after an error to show that it is behind the run. A killed job has a grace period.
_OUTLIVED_SECONDS, _OUTLIVED_FATAL_SECONDS = 5.0, 150.0
_BY_JOB_STATE = {
    "FAILED": Notice("crash", "Slurm reports FAILED"),
    "OUT_OF_MEMORY": Notice("oom", "Slurm reports OUT_OF_MEMORY", detail="host"),
    "TIMEOUT": Notice("killed", "Slurm reports TIMEOUT", detail="time limit"),
    "DEADLINE": Notice("killed", "Slurm reports DEADLINE", detail="time limit"),
    "CANCELLED": Notice("killed", "Slurm reports CANCELLED", detail="cancelled"),
    "PREEMPTED": Notice("killed", "Slurm reports PREEMPTED", detail="preemption"),
    "NODE_FAIL": Notice("killed", "Slurm reports NODE_FAIL", detail="node failure"),
}


class Failures(Struct, frozen=True):
    incidents: dict[str, Incident]  # by key
    has_failed: bool
    recheck_in: float | None = None


def failures_of(case: Case, patience: float) -> Failures:
    """An error that may have been caught gets `patience` seconds for the next step to come."""
    context = case.context
    deaths: dict[int, list[Episode]] = defaultdict(list)
    survived: dict[str, Incident] = {}
    unresolved: list[Episode] = []
    for judge in case.judges:
        for episode in judge.episodes.deaths:
            deaths[episode.number].append(episode)
        for notice, count in judge.episodes.survived.values():
            _add_survived(survived, notice, judge.file, count)
        if latest := judge.episodes.latest:
            outcome = _outcome(latest, judge, case)
            if outcome == "survived":
                _add_survived(survived, latest.notices[0], judge.file, 1)
            else:
                (unresolved if outcome == "open" else deaths[latest.number]).append(latest)
    incidents = {
        f"failure {number}": replace(_cause(episodes, None), active=False)
        for number, episodes in deaths.items()
    } | survived
    key = f"failure {max(deaths, default=-1) + 1}"
    reported = _BY_JOB_STATE.get(context.job.state.partition(" ")[0]) if context.job else None
    if not unresolved:
        if reported:
            incidents[key] = replace(incident_of(reported, "", context.step), file=None)
        return Failures(incidents, reported is not None)
    is_live = context.writer_alive or (context.seen_growing and context.writer_alive is None)
    if (
        is_live
        and not reported
        and context.silent_for < patience
        and not any(each.fatal for each in unresolved)
    ):
        return Failures(incidents, False, patience - context.silent_for)
    return Failures(incidents | {key: _cause(unresolved, context.step)}, True)


def _cause(episodes: list[Episode], step: int | None) -> Incident:
    return incident_of(
        *first_cause([(notice, each.file) for each in episodes for notice in each.notices]), step
    )


def _add_survived(survived: dict[str, Incident], notice: Notice, file: str, count: int) -> None:
    key = f"survived {notice.kind}"
    first = survived.get(key) or replace(incident_of(notice, file, None), severity="info", active=False)
    earlier = first.evidence.get("times")
    survived[key] = replace(first, evidence=first.evidence | {"times": count + int(earlier or 0)})


def _outcome(episode: Episode, judge: Judge, case: Case) -> _Outcome:
    last = episode.last
    reached = [step for place, step in judge.went_back() if place.offset > last.offset]
    if episode.resumed or (last.step is not None and any(map(episode.ended_the_attempt, reached))):
        return "restarted"
    if any(_goes_on(case, episode, file, each.place) for file, each in case.newest.items()):
        return "restarted" if episode.fatal else "survived"
    finished, context = judge.doings.finished, case.context
    # Wrapper scripts print "training finished" whatever happened, so the steps must agree.
    complete = bool(context.total_steps) and (context.step or 0) >= (context.total_steps or 0) - 1
    if not episode.fatal and complete and finished and finished.offset > last.offset:
        return "survived"
    # Helper threads often fail as the interpreter shuts down.
    in_helpers = all(each.echo and not each.fatal and each.kind == "crash" for each in episode.notices)
    return "survived" if in_helpers and (complete or finished) else "open"


def _goes_on(case: Case, episode: Episode, file: str, newest: Place) -> bool:
    last = episode.last
    needed = _OUTLIVED_FATAL_SECONDS if episode.fatal else _OUTLIVED_SECONDS
    if file != episode.file:
        written = case.context.written_at
        if episode.fatal and episode.file in case.newest:
            return False  # a rank has died, whatever the others do
        if file in written and episode.file in written and written[file] - written[episode.file] > needed:
            return True
        return not episode.fatal and episode.file not in case.newest and _has_finished(case)
    if newest.offset <= last.offset or newest.step == last.step:
        return False
    if not episode.fatal or newest.offset - last.offset > BUFFERED_BYTES:
        return True
    return newest.time is not None and last.time is not None and newest.time - last.time > needed


def _has_finished(case: Case) -> bool:
    context = case.context
    complete = bool(context.total_steps) and (context.step or 0) >= (context.total_steps or 0)
    return complete and any(judge.doings.finished for judge in case.judges)
