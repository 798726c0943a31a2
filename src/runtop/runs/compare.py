"""Runs side by side. They must have been read into an archive, so that every point counts."""

import math
import shlex
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from runtop.model.kinds import Fact
from runtop.model.roles import SECONDS_IN, series_key
from runtop.model.snapshot import ComparedRun, Phase, PhaseChange
from runtop.runs.columns import NO_POINTS, Columns
from runtop.runs.detail import phases_of
from runtop.runs.merged import MergedSeries
from runtop.runs.run import Run


class _Speed(Struct, frozen=True):
    metric: str
    unit: str | None
    median: float
    rate: float  # higher is faster, whichever way the metric runs


@np.errstate(all="ignore")
def compare(runs: Sequence[Run]) -> tuple[ComparedRun, ...]:
    """The first run is the baseline."""
    settings = [_settings_of(run) for run in runs]
    names = dict.fromkeys(name for each in settings for name in each)
    differing = [name for name in names if len({repr(each.get(name)) for each in settings}) > 1]
    return tuple(
        _against(run, runs[0], {name: own.get(name) for name in differing})
        for run, own in zip(runs, settings, strict=True)
    )


def _against(run: Run, baseline: Run, differences: dict[str, Fact]) -> ComparedRun:
    ours, theirs = (_points_of(each.with_role("loss", "val_loss")) for each in (run, baseline))
    steps, our_index, their_index = np.intersect1d(ours.steps, theirs.steps, return_indices=True)
    losses, baseline_losses = ours.values[our_index], theirs.values[their_index]
    # Within float32, so that a TensorBoard copy of a run is the same run.
    unequal = np.flatnonzero(~np.isclose(losses, baseline_losses, rtol=1.2e-7, atol=0, equal_nan=True))
    speeds, baseline_speeds = _speeds_of(run), _speeds_of(baseline)
    shared = next((key for key in baseline_speeds if key in speeds), None)
    speed = speeds[shared] if shared else next(iter(speeds.values()), None)
    ratio = speeds[shared].rate / baseline_speeds[shared].rate if shared else None
    return ComparedRun(
        run.id,
        run.name,
        common_step=int(steps[-1]) if len(steps) else None,
        loss=float(losses[-1]) if len(steps) else None,
        baseline_loss=float(baseline_losses[-1]) if len(steps) else None,
        first_difference=int(steps[unequal[0]]) if len(unequal) else None,
        identical=not len(unequal) if len(steps) else None,
        speed_metric=speed.metric if speed else None,
        speed_unit=speed.unit if speed else None,
        median_speed=speed.median if speed else None,
        speed_change_percent=ratio and (ratio - 1) * 100,
        time_ratio=ratio and 1 / ratio,
        phases=_phase_changes(phases_of(run), phases_of(baseline)),
        differences=differences,
    )


def _points_of(series: MergedSeries | None) -> Columns:
    return Columns.joined(list(series.exact())).newest_attempt() if series else NO_POINTS


def _speeds_of(run: Run) -> dict[str, _Speed]:
    """Every measure of speed that the run has, the best first, under keys that are equal where comparable."""
    speeds = {}
    for series in run.metrics.values():
        if series.role in ("throughput", "step_time"):
            values = _points_of(series).values
            values = values[np.isfinite(values) & (values > 0)]  # a first step's speed is often printed as 0
            if len(values):
                median = float(np.median(values))
                rate = (
                    median
                    if series.role == "throughput"
                    else 1 / median / SECONDS_IN.get(series.unit or "", 1)
                )
                speeds[series_key(series.name)] = _Speed(series.name, series.unit, median, rate)
    if phases := phases_of(run):
        total = sum(phase.seconds for phase in phases)
        speeds["=phases"] = _Speed("sum of phases", "s", total, 1 / total)
    points = _points_of(run.with_role("loss", "reward"))
    # Over strides of several points, since stamps may be whole seconds.
    strided = points[:: max(1, len(points) // 20)]
    seconds, steps = np.diff(strided.times), np.diff(strided.steps)
    if (usable := (seconds > 0) & (steps > 0)).any():
        rate = float(np.median(steps[usable] / seconds[usable]))
        speeds["=timestamps"] = _Speed("steps/s", None, rate, rate)
    return speeds


def _phase_changes(ours: Sequence[Phase], theirs: Sequence[Phase]) -> tuple[PhaseChange, ...]:
    baseline = {phase.metric: phase.seconds for phase in theirs}
    return tuple(
        PhaseChange(phase.metric, phase.seconds, baseline.get(phase.metric, math.nan)) for phase in ours
    )


def _settings_of(run: Run) -> dict[str, Fact]:
    """The facts, with the command line taken apart into its flags."""
    facts = run.facts
    command = facts.pop("command", None)
    return facts | (_flags_of(command) if isinstance(command, str) else {})


def _flags_of(command: str) -> dict[str, Fact]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    flags: dict[str, Fact] = {}
    flag = "command"
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            flags[name], flag = value, "command"
        elif word.startswith("-") and word.lstrip("-")[:1].isalpha():
            flags[word], flag = True, word
        else:
            so_far = flags.get(flag)
            flags[flag] = f"{so_far} {word}" if isinstance(so_far, str) else word
    return flags
