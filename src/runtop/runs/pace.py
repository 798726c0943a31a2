"""How fast a run goes, and how long it has left."""

from collections.abc import Sequence

import numpy as np

from runtop.model.roles import SECONDS_IN
from runtop.model.snapshot import Metric
from runtop.runs.run import Run

_RECENT_POINTS = 60
# Stamps are often whole seconds, so a shorter stretch gives no usable rate.
_SHORTEST_SPAN_SECONDS = 2.0

Arrival = tuple[float, int]  # when this runtop saw which step


def steps_per_second(run: Run, arrivals: Sequence[Arrival]) -> float | None:
    """From the log's timestamps, or else from when its lines arrived."""
    leading = run.with_role("loss", "reward") or next(iter(run.metrics.values()), None)
    if leading:
        recent = leading.recent()
        for stretch in (recent[-_RECENT_POINTS:], recent):
            if len(stretch) > 1 and stretch.times[-1] - stretch.times[0] >= _SHORTEST_SPAN_SECONDS:
                return (
                    float((stretch.steps[-1] - stretch.steps[0]) / (stretch.times[-1] - stretch.times[0]))
                    or None
                )
    if len(arrivals) > 2 and (span := arrivals[-1][0] - arrivals[0][0]) >= _SHORTEST_SPAN_SECONDS:
        return max(0.0, (arrivals[-1][1] - arrivals[0][1]) / span) or None
    return None


def speed_of(run: Run, rate: float | None) -> Metric | None:
    """The speed that the log prints, or else the derived one."""
    if printed := run.with_role("throughput", "step_time"):
        return printed.metric()
    return None if rate is None else Metric("steps/s", 0, rate, run.step or 0, role="throughput")


def eta_seconds(run: Run, rate: float | None) -> float | None:
    printed = (track.eta_seconds for track in run.in_use if track.eta_seconds is not None)
    if (eta := next(printed, None)) is not None:
        return eta
    rate = rate or _printed_rate(run)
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
