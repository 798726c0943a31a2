"""One metric's chart at full size, with a cursor that reads it."""

import math

from runtop.model.snapshot import Bin, Curve, Metric
from runtop.tui import theme
from runtop.tui.charts.axes import clock
from runtop.tui.charts.chart import nearest
from runtop.tui.lines import Line, Target, aimed, fit, flowed, gap, indented, put
from runtop.tui.names import snug_name
from runtop.tui.panes import metrics, parts, plots
from runtop.tui.panes.plots import Series
from runtop.tui.scene import Scene


def chart_page(scene: Scene, height: int) -> list[Line]:
    if scene.run is None or scene.metric is None:
        return [metrics.no_metrics(scene)]
    series = plots.series_of(scene, scene.metric)
    place = f"{scene.metrics.index(scene.metric) + 1} of {len(scene.metrics)}"
    loading = "still loading" if scene.run.loading else ""
    note = " · ".join(filter(None, [loading, plots.option_notes(scene), "" if scene.narrow else place]))
    name = snug_name(scene.run.name, theme.STRONG, max(8, scene.width - len(note) - 8), scene.run_names)
    title = parts.heading([name], scene.width, [put(note, theme.ACCENT)] if note else None)
    readings = indented(flowed(_readings(scene, series), gap(3), scene.width - 1))[: max(1, height // 4)]
    lines, scene.drawing = plots.plot(
        scene, series, scene.width - 1, height - len(readings) - 1, scene.state.chart.cursor
    )
    return [title, *readings, *(aimed(fit(line, scene.width), Target("plot")) for line in lines)]


def _readings(scene: Scene, series: list[Series]) -> list[Line]:
    cursor = scene.state.chart.cursor
    readings: list[Line] = []
    curves = plots.curves_of(scene, series, scene.width - 1)
    for each, curve in zip(series, curves, strict=True):
        label = _label(scene, each)
        if cursor is None:
            readings.append([*label, gap(), parts.value_of(each.metric)])
        elif curve and curve.bins:
            there = nearest(curve.bins, cursor)
            readings.append([*label, gap(), *_value(there, each.metric.unit)])
            readings.append([put(_place(there, is_time=scene.state.chart.axis == "time"), theme.FAINT)])
    if series and series[0].label:
        readings.insert(0, [put(series[0].metric.name, theme.STRONG)])
    elif series and cursor is None:
        metric = series[0].metric
        extremes = [("min", metric.min), ("max", metric.max)]
        notes = [f"{name} {parts.value_text(value)}" for name, value in extremes if value is not None]
        readings += [[put(note, theme.FAINT)] for note in (*notes, _points(scene, metric, curves[0]))]
    return readings


def _points(scene: Scene, metric: Metric, curve: Curve | None) -> str:
    """A time axis leaves out the points that have no time."""
    options, total = scene.state.chart, parts.counted(metric.count, "point")
    if curve is None or options.axis != "time" or options.zoom or options.window:
        return total
    timed = sum(each.count for each in curve.bins)
    return f"{timed:,} of {total} have times" if timed < 0.9 * metric.count else total


def _label(scene: Scene, series: Series) -> Line:
    style, most = f"bold {series.colour}", max(8, scene.width // 2)
    if series.label:
        return [put(f"{series.label} ", style), snug_name(series.run.name, style, most - 2, scene.run_names)]
    return [snug_name(series.metric.name, style, most, scene.metric_names)]


def _value(there: Bin, unit: str | None) -> Line:
    """Where a bin holds several points, their mean and their range."""
    if math.isnan(there.mean):
        return [put("NaN or Inf", theme.BAD)]
    line = [put(parts.value_text(there.mean, unit), theme.STRONG)]
    if there.low != there.high:
        line.append(put(f" ({parts.value_text(there.low)} to {parts.value_text(there.high)})"))
    return [*line, put(" and NaN", theme.BAD)] if there.nonfinite else line


def _place(there: Bin, *, is_time: bool) -> str:
    if is_time:
        return f"at {clock(there.start)}, step {there.step:,}"
    return (
        f"step {there.start:,.0f}"
        if there.start == there.end
        else f"steps {there.start:,.0f}–{there.end:,.0f}"
    )
