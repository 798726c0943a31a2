"""Short ways to make series and ask for a verdict."""

import numpy as np

from runtop.alerts.judge import Judge
from runtop.alerts.verdict import decide
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Batch, Notice, Place, Points
from runtop.model.context import RunContext
from runtop.model.roles import role_of

START = 1.7e9 + 333
LINE_BYTES = 100


def series(metric, values, *, steps=None, times=None, unit=None, **rest):
    """One point a line, and by default one a step."""
    lines = np.arange(1, len(values) + 1)
    steps = lines if steps is None else np.asarray(steps)
    times = None if times is None else START + np.asarray(times, float)
    values = np.asarray(values, float)
    return Points(
        metric, steps, values, times, lines * LINE_BYTES, lines, unit, role=role_of(metric, unit), **rest
    )


def noisy(count, level=1.0, noise=0.02, seed=0):
    return level * np.exp(np.random.default_rng(seed).normal(0, noise, count))


def falling(count, noise=0.02, seed=0):
    """A healthy loss."""
    return (2 + 6 / (1 + np.arange(count) / 20)) * noisy(count, noise=noise, seed=seed)


def changed(values, first, last=None, *, times=None, to=None):
    """With steps `first` to `last` multiplied or replaced."""
    values = np.array(values, float)
    values[first - 1 : last] = values[first - 1 : last] * times if to is None else to
    return values


def said(kind, after, detail="", *, rank=None, **rest):
    """A notice on a line between step `after` and the next."""
    place = Place(after * LINE_BYTES + 50, after + 1, after, rank=rank)
    return Notice(kind, f"the {kind} line", place, detail, **rest)


def judge_of(*parts, file="train.log", settings=None):
    judge = Judge(settings or AlertSettings(), file)
    points = [part for part in parts if isinstance(part, Points)]
    judge.observe(Batch(points=points, notices=[part for part in parts if isinstance(part, Notice)]))
    return judge


def verdict(*parts, settings=None, **context):
    """On judges, or on one file's series and notices. Unless `context` differs, the run is days old."""
    judges = parts if isinstance(parts[0], Judge) else [judge_of(*parts, settings=settings)]
    context = {"now": 2e9, "silent_for": 1e6, "main_loss": "loss"} | context
    return decide(judges, RunContext(**context), settings or AlertSettings())


def alarms(*parts, **rest):
    return [alert for alert in verdict(*parts, **rest).alerts if alert.severity != "info"]


def outline(*parts, **rest):
    return [(alert.kind, alert.step, alert.active) for alert in alarms(*parts, **rest)]
