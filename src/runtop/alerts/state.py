"""Whether a run that has not failed is running, stalled, finished or just old."""

from msgspec import Struct

from runtop.alerts.case import Case
from runtop.alerts.incident import Incident, at_step
from runtop.alerts.pace import Pace
from runtop.alerts.rules.gaps import usual_pace
from runtop.model.batch import Place
from runtop.model.formatting import format_duration
from runtop.model.kinds import State

# Well before NCCL's ten minutes, and longer than most saves.
_SHORTEST_STALL_SECONDS = 180.0
# While a run starts, evaluates or saves, and until it has shown its pace.
_LONG_WAIT_SECONDS = 1800.0
_OVERDUE_SECONDS = 60.0
_WRITER_GONE_SECONDS = 5.0


class Standing(Struct, frozen=True):
    state: State
    recheck_in: float | None = None
    incident: Incident | None = None


def standing_of(case: Case, pace: Pace, *, is_busy: bool) -> Standing:
    context = case.context
    job_state = context.job.state if context.job else None
    if job_state in ("PENDING", "REQUEUED", "CONFIGURING"):
        return Standing("pending")
    left = _steps_left(case)
    if job_state == "COMPLETED" or _says_finished(case) or left == 0:
        return Standing("finished")
    alive = context.writer_alive or job_state in ("RUNNING", "COMPLETING")
    gone = context.writer_alive is False and not alive
    allowed = (
        max(_WRITER_GONE_SECONDS, 3 * (pace.usual or 0)) if gone else _allowed_silence(case, pace, is_busy)
    )
    # The last line is seldom the last step: counts start at 0, and logging skips steps.
    all_but_done = left is not None and left <= max((each.stride for each in case.newest.values()), default=1)
    if context.silent_for <= allowed and not context.superseded:
        if left == 1:
            if context.silent_for > pace.patience:
                return Standing("finished")
            return Standing("running", pace.patience - context.silent_for)
        is_watched = (alive or context.seen_growing) and not gone and job_state != "SUSPENDED"
        return _within_allowance(case, pace, allowed, is_watched=bool(is_watched))
    if all_but_done:
        return Standing("finished")
    if gone:
        return Standing("stopped", incident=_vanished(case) if context.seen_growing and left else None)
    if job_state != "SUSPENDED" and (alive or context.seen_growing) and not context.superseded:
        return Standing("stalled", _recheck_of_stall(context.silent_for), _stall(case, pace))
    return Standing("stopped")


def _within_allowance(case: Case, pace: Pace, allowed: float, *, is_watched: bool) -> Standing:
    """A fast run shows as stalled before the alert, which may end the job, is due."""
    silent_for = case.context.silent_for
    if is_watched and allowed == _SHORTEST_STALL_SECONDS and not case.settings.stall_after:
        overdue = max(_OVERDUE_SECONDS, _allowed_by_pace(case, pace))
        if silent_for <= overdue:
            return Standing("running", overdue - silent_for)
        return Standing("stalled", allowed - silent_for)
    return Standing("running", allowed - silent_for)


def _allowed_by_pace(case: Case, pace: Pace) -> float:
    return max(case.settings.stall_factor * (pace.usual or 0), 2 * pace.longest)


def _steps_left(case: Case) -> int | None:
    step, total = case.context.step, case.context.total_steps
    if step is None or not total or step > total * 1.02 + 1:  # far past it, the total counted something else
        return None
    return max(total - step, 0)


def _says_finished(case: Case) -> bool:
    for judge in case.judges:
        if said := judge.doings.finished:
            newest = case.newest.get(judge.file)
            if newest and (newest.place.offset < said.offset or newest.place.step == said.step):
                return True
            written = case.context.written_at
            outlived = (written.get(file, 0) > written.get(judge.file, 0) + 10 for file in case.newest)
            if not newest and not any(outlived):
                return True
    return False


def _allowed_silence(case: Case, pace: Pace, is_busy: bool) -> float:
    settings, context = case.settings, case.context
    if settings.stall_after:
        return settings.stall_after
    allowed = max(_SHORTEST_STALL_SECONDS, _allowed_by_pace(case, pace))
    is_known = context.seen_growing or context.writer_alive or context.job
    if is_busy or _says_busy(case) or (is_known and (pace.usual is None or not case.newest)):
        return max(allowed, _LONG_WAIT_SECONDS)
    return allowed if pace.usual is not None else max(allowed, _LONG_WAIT_SECONDS / 3)


def _says_busy(case: Case) -> bool:
    for judge in case.judges:
        newest = case.newest.get(judge.file)
        for said in (judge.doings.last_busy, judge.doings.resumed):
            if said and newest and said.offset >= newest.place.offset:
                return True
    return False


def _recheck_of_stall(silent_for: float) -> float:
    """The message says for how long, in seconds at first and then in minutes."""
    return 10.0 if silent_for < 100 else 60.0


def _last_line(case: Case) -> tuple[Place, str | None]:
    newest = next(iter(case.newest.values()), None)
    place, context = newest.place if newest else Place(), case.context
    file = newest.file if newest else next((judge.file for judge in case.judges), None)
    return Place(place.offset, place.line, context.step, place.time), file


def _stall(case: Case, pace: Pace) -> Incident:
    silent_for = case.context.silent_for
    place, file = _last_line(case)
    detail = "" if pace.usual is None else usual_pace(pace.usual)
    steps = {rank: each.place.step or 0 for rank, each in case.ranks.items()}
    behind = [rank for rank, step in steps.items() if step < max(steps.values())]
    if len(behind) == 1:
        detail = f"rank {behind[0]} stopped first, at {steps[behind[0]]}"
    message = f"No output for {format_duration(silent_for)}{at_step(place.step)}"
    evidence = {
        "seconds": float(round(silent_for)),
        "usual_seconds": pace.usual,
        "last_good_step": place.step,
    }
    return Incident("stall", "critical", place, message, detail, dict(evidence), file=file)


def _vanished(case: Case) -> Incident:
    place, file = _last_line(case)
    detail = "it ended early and logged no reason"
    return Incident("killed", "critical", place, f"Process gone{at_step(place.step)}", detail, file=file)
