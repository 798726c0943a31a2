"""A series cut to the size of a chart."""

import math

import numpy as np

from runtop.model.batch import Floats, Ints
from runtop.model.snapshot import Bin, Curve
from runtop.model.view import CurveRequest
from runtop.runs import buckets
from runtop.runs.buckets import COUNT, FINITE, FIRST_STEP, FIRST_TIME, HIGH, LAST_STEP, LAST_TIME, LOW, SUM

_NOTCH = 2**0.125


def curve_of(table: Floats, request: CurveRequest, started: float) -> Curve:
    """`started` is the time at which a time axis begins."""
    first, last = FIRST_STEP, LAST_STEP
    if request.axis == "time":
        first, last = FIRST_TIME, LAST_TIME
        table = table[np.isfinite(table[:, first]) & np.isfinite(table[:, last])]
        # A clock that was set back must not fold the curve over.
        table[:, first : last + 1] = np.maximum.accumulate(table[:, first : last + 1] - started)
    if not len(table) or request.bins < 1:
        return Curve(request)
    extent = float(table[0, first]), float(table[-1, last])
    if request.last:
        from_the_end = table[::-1, COUNT].cumsum()
        table = table[-1 - min(len(table) - 1, int(np.searchsorted(from_the_end, request.last))) :]
    if request.start is not None:
        table = table[np.searchsorted(table[:, last], request.start) :]
    if request.end is not None:
        table = table[: np.searchsorted(table[:, first], request.end, side="right")]
    if len(table) > request.bins:
        table = _thinned(table, table[:, first], request.bins)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = (table[:, SUM] / table[:, FINITE]).clip(table[:, LOW], table[:, HIGH]).tolist()
    columns = table.T.tolist()
    ranges = columns[first], columns[last], columns[LOW], columns[HIGH]
    nonfinite = (table[:, FINITE] < table[:, COUNT]).tolist()
    tallies = map(int, columns[COUNT]), nonfinite, map(int, columns[FIRST_STEP])
    bins = tuple(map(Bin, *ranges, means, _smoothed(means, request.smoothing), *tallies))
    return Curve(request, bins, extent)


def _thinned(table: Floats, xs: Floats, bins: int) -> Floats:
    if xs[-1] <= xs[0]:
        return buckets.combine(table, np.arange(len(table)) * bins // len(table))
    # The width rises in notches, so that a new point changes the last bin and leaves the others be.
    width = _NOTCH ** math.ceil(math.log((xs[-1] - xs[0]) / bins * 1.0001, _NOTCH))
    return buckets.combine(table, _whole_widths(xs - xs[0], width))


def _whole_widths(lengths: Floats, width: float) -> Ints:
    """As `//`, which takes ten times as long. They can differ only where the quotient rounds to a whole."""
    quotients = lengths / width
    wholes = np.floor(quotients)
    (doubtful,) = (wholes == quotients).nonzero()
    wholes[doubtful] = lengths[doubtful] // width
    return wholes.astype(np.int64)


def _smoothed(means: list[float], weight: float) -> list[float]:
    """An exponential moving average without the pull towards zero at its start."""
    if not weight:
        return means
    smoothed, total, mass = [], 0.0, 0.0
    for mean in means:
        if math.isfinite(mean):
            total, mass = total * weight + mean * (1 - weight), mass * weight + (1 - weight)
        smoothed.append(total / mass if math.isfinite(mean) else math.nan)
    return smoothed
