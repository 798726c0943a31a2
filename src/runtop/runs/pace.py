"""How fast a run goes, and how long it has left."""

from collections.abc import Sequence

import numpy as np

from runtop.model.roles import SECONDS_IN
from runtop.model.snapshot import Metric
from runtop.runs.run import Run

_RECENT_POINTS = 60  # for the ETA, which should take in evaluations and saves
_CURRENT_POINTS = 10  # for the speed, which should show a slowdown soon
_ARRIVALS_KEPT = 30
_SHORTEST_SPAN_SECONDS = 2.0
_SHORTEST_WHOLE_SECONDS = 10.0  # stamps with no fraction make a shorter stretch a tenth or more wrong

Arrival = tuple[float, int]  # when this runtop saw which step


def note_arrival(arrivals: list[Arrival], now: float, step: int) -> None:
    if arrivals and step < arrivals[-1][1]:
        arrivals.clear()
    if not arrivals or step > arrivals[-1][1]:
        if len(arrivals) > 1 and now - arrivals[-2][0] < 1:
            arrivals.pop()  # about one a second, so that they span a useful time
        arrivals.append((now, step))
        del arrivals[:-_ARRIVALS_KEPT]


def steps_per_second(run: Run, arrivals: Sequence[Arrival], points: int = _RECENT_POINTS) -> float | None:
    """Over about so many points: from the log's timestamps, or else from when its lines arrived."""
    leading = run.with_role("loss", "reward") or next(iter(run.metrics.values()), None)
    if leading:
        recent = leading.recent()
        for stretch in (recent[-points:], recent[-_RECENT_POINTS:], recent):
            span = float(stretch.times[-1] - stretch.times[0]) if len(stretch) > 1 else 0.0
            if span >= (_SHORTEST_WHOLE_SECONDS if span.is_integer() else _SHORTEST_SPAN_SECONDS):
                return float(stretch.steps[-1] - stretch.steps[0]) / span or None
    arrivals = arrivals[-points:]
    if len(arrivals) > 2 and (span := arrivals[-1][0] - arrivals[0][0]) >= _SHORTEST_SPAN_SECONDS:
        return max(0.0, (arrivals[-1][1] - arrivals[0][1]) / span) or None
    return None


def speed_of(run: Run, arrivals: Sequence[Arrival]) -> Metric | None:
    """The speed that the log prints, or else the derived one."""
    if printed := run.with_role("throughput", "step_time"):
        return printed.metric()
    rate = steps_per_second(run, arrivals, _CURRENT_POINTS)
    return None if rate is None else Metric("steps/s", 0, rate, run.step or 0, role="throughput")


def eta_seconds(run: Run, arrivals: Sequence[Arrival]) -> float | None:
    printed = (track.eta_seconds for track in run.in_use if track.eta_seconds is not None)
    if (eta := next(printed, None)) is not None:
        return eta
    rate = steps_per_second(run, arrivals) or _printed_rate(run)
    if not rate or run.step is None or not run.total_steps or run.step > run.total_steps:
        return None
    return float(round((run.total_steps - run.step) / rate))


def _printed_rate(run: Run) -> float | None:
    for series in run.metrics.values():
        if series.role not in ("throughput", "step_time"):
            continue
        typical = float(np.median(series.recent().values[-_RECENT_POINTS:]))
        if typical > 0 and series.role == "step_time" and series.unit in SECONDS_IN:
            return 1 / (typical * SECONDS_IN[series.unit])
        if typical > 0 and series.name in ("it/s", "steps/s", "ups"):
            return typical
    return None
