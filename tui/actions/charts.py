"""On the charts."""

from collections.abc import Sequence
from typing import TypeVar

from runtop.tui.charts.canvas import middle
from runtop.tui.charts.chart import nearest
from runtop.tui.panes import plots
from runtop.tui.scene import Scene
from runtop.tui.state import ChartOptions

_T = TypeVar("_T")
_SMOOTHINGS = (0.0, 0.6, 0.85, 0.95)
_WINDOWS = (None, 10_000, 1000, 100)
_NARROWEST_ZOOM = 4
_FEWEST_BUCKETS = 8


def next_smoothing(scene: Scene) -> None:
    options = scene.state.chart
    options.smoothing = _after(options.smoothing, _SMOOTHINGS)


def next_window(scene: Scene) -> None:
    """Windows that would hold the whole series are passed over."""
    options = scene.state.chart
    count = max((metric.count for metric in scene.metrics), default=0)
    useful = [
        size for size in _WINDOWS if size in (None, options.window, _WINDOWS[-1]) or (size or 0) < count
    ]
    options.window, options.zoom = _after(options.window, useful), None


def toggle_log_scale(scene: Scene) -> None:
    scene.state.chart.log_scale = not scene.state.chart.log_scale


def toggle_clip(scene: Scene) -> None:
    scene.state.chart.clip = not scene.state.chart.clip


def toggle_axis(scene: Scene) -> None:
    options = scene.state.chart
    options.axis = "time" if options.axis == "step" else "step"
    options.zoom = options.cursor = None


def reset(scene: Scene) -> None:
    scene.state.chart = ChartOptions()


def move_cursor(scene: Scene, by: int) -> None:
    """By a column, or by a point where those are further apart. It starts at the newest."""
    options = scene.state.chart
    if scene.drawing is None or not (bins := scene.drawing.chart.traces[0].bins):
        return
    if options.cursor is None:
        options.cursor = middle(bins[-1])
        return
    index = bins.index(nearest(bins, options.cursor)) + by * (2 if len(bins) > scene.width else 1)
    if options.zoom and not 0 <= index < len(bins):
        pan(scene, by)
    options.cursor = middle(bins[max(0, min(len(bins) - 1, index))])


def place_cursor(scene: Scene, column: int) -> None:
    if scene.drawing and (bins := scene.drawing.chart.traces[0].bins):
        scene.state.chart.cursor = middle(nearest(bins, scene.drawing.x_at(column)))


def zoom(scene: Scene, factor: float) -> None:
    """About the cursor, or else the right end."""
    options = scene.state.chart
    if scene.drawing is None:
        return
    bins = scene.drawing.chart.traces[0].bins
    if factor < 1 and len(bins) <= _FEWEST_BUCKETS and any(each.start < each.end for each in bins):
        scene.state.message = "old points are kept as ranges"
        return
    low, high = options.zoom or (scene.drawing.x.low, scene.drawing.x.high)
    span = max(_NARROWEST_ZOOM, (high - low) * factor)
    _show(scene, high - span if options.cursor is None else options.cursor - span / 2, span)


def pan(scene: Scene, direction: int) -> None:
    options = scene.state.chart
    if scene.drawing and (options.zoom or options.window):
        low, high = options.zoom or (scene.drawing.x.low, scene.drawing.x.high)
        _show(scene, low + direction * (high - low) / 4, high - low)


def _show(scene: Scene, low: float, span: float) -> None:
    """Kept within the series; all of it is no zoom."""
    options = scene.state.chart
    series = plots.series_of(scene, scene.metric) if scene.metric else []
    extents = [
        curve.extent for curve in plots.curves_of(scene, series, scene.width - 1) if curve and curve.extent
    ]
    if not extents:
        return
    first, last = min(start for start, _ in extents), max(end for _, end in extents)
    low = max(first, min(low, last - span))
    options.zoom = (low, low + span) if span < last - first else None
    options.window = None
    if options.zoom and options.cursor is not None and not low <= options.cursor <= low + span:
        options.cursor = None


def _after(current: _T, choices: Sequence[_T]) -> _T:
    return choices[(choices.index(current) + 1) % len(choices)]
