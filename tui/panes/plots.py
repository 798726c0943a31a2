"""The chart of a metric, under a legend that carries the current values."""

import math
from typing import NamedTuple

from runtop.model.roles import series_key
from runtop.model.snapshot import Bin, Curve, Metric, RunSummary
from runtop.model.view import CurveRequest
from runtop.tui import theme
from runtop.tui.charts.chart import SPEEDS, Chart, Drawing, Mark, Trace
from runtop.tui.lines import Line, Target, aimed, fit, flowed, gap, indented, joined, padded, put
from runtop.tui.names import snug_name
from runtop.tui.panes import parts
from runtop.tui.scene import Scene

MOST_OVERLAID = 9  # each has a digit


class Series(NamedTuple):
    run: RunSummary
    metric: Metric
    colour: str
    label: str = ""


def partner_of(scene: Scene, metric: Metric) -> Metric | None:
    """The validation loss shares the training loss's chart."""
    if metric.role != "loss" or scene.marked:
        return None
    return next((each for each in scene.metrics if each.role == "val_loss"), None)


def series_of(scene: Scene, metric: Metric) -> list[Series]:
    """The selected run's comes first."""
    run = scene.run
    if run is None:
        return []
    if not scene.marked:
        shown = filter(None, [metric, partner_of(scene, metric)])
        return [Series(run, each, theme.ROLE_COLOURS[each.role]) for each in shown]
    runs = scene.marked[:MOST_OVERLAID]
    if run not in runs and scene.state.page != "compare":
        runs = [*runs[: MOST_OVERLAID - 1], run]
    overlaid = [
        Series(each, twin, theme.run_colour(index), str(index + 1))
        for index, each in enumerate(runs)
        if (twin := _twin(scene, each, metric))
    ]
    return sorted(overlaid, key=lambda series: series.run is not run)


def curves_of(scene: Scene, series: list[Series], width: int) -> list[Curve | None]:
    options = scene.state.chart
    start, end = options.zoom or (None, None)
    bins = 2 * max(4, width - 8)
    return [
        scene.curve(
            CurveRequest(
                each.run.id,
                each.metric.name,
                bins,
                options.axis,
                start,
                end,
                last=None if options.zoom else options.window,
                smoothing=0 if each.metric.role == "val_loss" else options.smoothing,
            )
        )
        for each in series
    ]


def plot(
    scene: Scene, series: list[Series], width: int, height: int, cursor: float | None = None
) -> tuple[list[Line], Drawing | None]:
    options = scene.state.chart
    curves = curves_of(scene, series, width)
    binned = [_within(curve.bins if curve else (), options.zoom) for curve in curves]
    if options.window and not scene.marked and len(binned) == 2 and binned[0]:
        binned[1] = _within(binned[1], (binned[0][0].start, math.inf))  # it has far fewer points
    if not series or curves[0] is None:
        return padded([], height), None
    if not any(binned) and not options.zoom:
        is_timeless = options.axis == "time" and series[0].metric.count > 0
        note = "this log gives no times" if is_timeless else "no points yet"
        return padded([[], [put(f"  {note}", theme.FAINT)]], height), None
    chart = Chart(
        tuple(Trace(bins, each.colour, each.label) for each, bins in zip(series, binned, strict=True)),
        width,
        height,
        _marks(scene, series[0], binned[0]),
        is_time=options.axis == "time",
        log_scale=options.log_scale,
        clip=options.clip,
        steady=series[0].metric.role in SPEEDS,
        zoom=options.zoom,
        cursor=cursor,
    )
    drawing = scene.easel.drawing((series[0].run.id, series[0].metric.name), chart)
    return padded(drawing.lines if drawing else [], height), drawing


def tile(scene: Scene, metric: Metric, width: int, height: int, *, chosen: bool = False) -> list[Line]:
    series = series_of(scene, metric)
    own = [each for each in series if each.run is scene.run]
    values = [
        [
            snug_name(
                each.metric.name,
                f"bold {each.colour}" if each is own[0] else each.colour,
                max(4, width - 2 - parts.value_of(each.metric).width),
                scene.metric_names,
            ),
            gap(),
            parts.value_of(each.metric),
        ]
        for each in own
    ]
    values += [
        [put(f"{each.label}: ", each.colour), parts.value_of(each.metric)]
        for each in series
        if each not in own
    ]
    pointer = parts.pointer(chosen=chosen, focused=scene.state.focus == "metrics")
    title = [pointer, *(joined(values, gap(3), width - 1) or (values[0] if values else []))]
    lines, _ = plot(scene, series, width, height - 1)
    return [aimed(fit(line, width), Target("metric", metric.name)) for line in (title, *lines)]


def legend(series: list[Series], width: int, most_rows: int) -> list[Line]:
    """Each overlaid run, with its current value."""
    side_by_side = max(1, math.ceil(len(series) / most_rows))
    values = max((parts.value_of(each.metric).width for each in series), default=0)
    room = max(8, (width + 2) // side_by_side - values - 6)
    names = frozenset(each.run.name for each in series)
    entries = [
        [
            put(f"{each.label} ", f"bold {each.colour}"),
            snug_name(each.run.name, each.colour, room, names),
            gap(),
            parts.value_of(each.metric),
        ]
        for each in sorted(series, key=lambda each: each.label)
    ]
    return indented(flowed(entries, gap(3), width - 1))[:most_rows]


def option_notes(scene: Scene) -> str:
    options = scene.state.chart
    notes = [
        options.smoothing and f"smooth {options.smoothing}",
        options.log_scale and "log",
        options.clip and "clipped",
        options.axis == "time" and "by time",
        "zoomed" if options.zoom else options.window and f"last {options.window:,}",
    ]
    return " · ".join(note for note in notes if isinstance(note, str))


def _twin(scene: Scene, run: RunSummary, metric: Metric) -> Metric | None:
    """The same metric in another run, whose framework may spell it otherwise."""
    metrics, key = scene.detail_of(run).metrics, series_key(metric.name)
    return (
        next((each for each in metrics if each.name == metric.name), None)
        or next((each for each in metrics if series_key(each.name) == key), None)
        or next((each for each in metrics if each.role == metric.role == "loss"), None)
    )


def _within(bins: tuple[Bin, ...], limits: tuple[float, float] | None) -> tuple[Bin, ...]:
    return (
        tuple(each for each in bins if each.end >= limits[0] and each.start <= limits[1]) if limits else bins
    )


def _marks(scene: Scene, series: Series, bins: tuple[Bin, ...]) -> tuple[Mark, ...]:
    detail = scene.detail_of(series.run)
    steps = [(step, *theme.RESTART) for step in detail.restarts]
    steps += [
        (alert.step, *theme.SEVERITIES[alert.severity])
        for alert in detail.alerts
        if alert.step is not None and alert.severity != "info"
    ]
    if scene.state.chart.axis == "step":
        return tuple(Mark(*mark) for mark in steps)
    return tuple(
        Mark(next(each.start for each in reversed(bins) if each.step <= step), glyph, style)
        for step, glyph, style in steps
        if bins and bins[0].step <= step and (step <= bins[-1].step or not scene.state.chart.zoom)
    )
