"""A chart: curves on a canvas, between its axes."""

import math
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from runtop.model.snapshot import Bin
from runtop.tui import theme
from runtop.tui.charts.axes import Axis, value_axis, x_axis
from runtop.tui.charts.canvas import Canvas, middle, spans_of
from runtop.tui.lines import Line, gap, put

SPEEDS = ("throughput", "step_time")
STEADY_RANGE = 0.25  # the least share of its level that a speed is drawn over, or jitter looks like collapse
_LEAST_GUTTER = 5
_OUTLYING_SHARE = 0.05


class Trace(Struct, frozen=True):
    bins: tuple[Bin, ...]
    colour: str
    label: str = ""  # one character that tells overlaid runs apart without colour


class Mark(Struct, frozen=True):
    x: float
    glyph: str
    style: str


class Chart(Struct, frozen=True):
    traces: tuple[Trace, ...]  # the first is drawn on top
    width: int
    height: int
    marks: tuple[Mark, ...] = ()
    is_time: bool = False
    log_scale: bool = False
    clip: bool = False
    steady: bool = False
    zoom: tuple[float, float] | None = None
    cursor: float | None = None
    sketch: bool = False  # envelopes without lines, which needs no plotext


class Drawing(Struct, frozen=True):
    lines: list[Line]
    chart: Chart
    x: Axis
    y: Axis
    left: int  # the column at which the canvas begins

    def x_at(self, column: int) -> float:
        share = (column + 0.5 - self.left) / (self.chart.width - self.left)
        return self.x.low + share * (self.x.high - self.x.low)

    def also_shows(self, chart: Chart) -> bool:
        """In a long run, most new points join the last bin and move none of its dots."""
        if len(chart.traces) != len(self.chart.traces):
            return False
        for old, new in zip(self.chart.traces, chart.traces, strict=True):
            if old == new:
                continue
            if not (old.bins and new.bins) or self._dots(old.bins[-1]) != self._dots(new.bins[-1]):
                return False
            if replace(old, bins=old.bins[:-1]) != replace(new, bins=new.bins[:-1]):
                return False
        return replace(chart, traces=()) == replace(self.chart, traces=())

    def _dots(self, of: Bin) -> tuple[float, ...]:
        across, up = 2 * (self.chart.width - self.left), 4 * (self.chart.height - 2)
        heights = (self.y.share(y) * up // 1 for y in (of.low, of.high, of.smooth))
        return self.x.share(middle(of)) * across // 1, of.nonfinite, *heights


def draw(chart: Chart) -> Drawing | None:
    """None if there is no room, or nothing to draw."""
    bins = [each for trace in chart.traces for each in trace.bins]
    rows = chart.height - 2
    if rows < 1 or not (bins or chart.zoom):
        return None
    limits = _limits(chart)
    low, high = limits or (1.0, 1.0)
    y = value_axis(low, high, rows, logarithmic=chart.log_scale)
    y_ticks = y.ticks if limits else ()
    gutter = max([_LEAST_GUTTER, *(len(label) for _, label in y_ticks)])
    columns = chart.width - gutter - 1
    if columns < 4:
        return None
    extent = chart.zoom or (min(each.start for each in bins), max(each.end for each in bins))
    x = x_axis(*extent, columns, is_time=chart.is_time, exact=chart.zoom is not None)
    marks = [mark for mark in chart.marks if x.low <= mark.x <= x.high]
    canvas = _painted(Canvas(x, y, columns, rows), chart, marks)

    labels = {canvas.row_of(value): label for value, label in y_ticks}
    lines = [
        [put(f"{labels[row]}┤" if row in labels else "│", theme.FAINT, gutter + 1, right=True), *line]
        for row, line in enumerate(canvas.lines())
    ]
    ticks = {canvas.column_of(value): label for value, label in x.ticks}
    base = [("┬" if column in ticks else "─", theme.FAINT) for column in range(columns)]
    for mark in marks:
        base[canvas.column_of(mark.x)] = mark.glyph, mark.style
    lines.append([gap(gutter), *spans_of([("└", theme.FAINT), *base])])
    lines.append([put(_x_labels(ticks, gutter + 1, chart.width), theme.FAINT)])
    return Drawing(lines, chart, x, y, gutter + 1)


def nearest(bins: Sequence[Bin], x: float) -> Bin:
    return min(bins, key=lambda each: abs(middle(each) - x))


def _painted(canvas: Canvas, chart: Chart, marks: list[Mark]) -> Canvas:
    for trace in reversed(chart.traces):
        canvas.envelope(trace.bins, trace.colour)
    for mark in marks:
        if not any(_is_tall(trace.bins, mark.x, canvas) for trace in chart.traces):
            canvas.rule(mark.x, "┊", f"dim {mark.style.removeprefix('bold ')}")
    # Validation losses are few, and would be lost in the line of the training loss.
    sparse = [trace for trace in chart.traces[1:] if not trace.label and len(trace.bins) * 3 < chart.width]
    for trace in () if chart.sketch else reversed(chart.traces):
        canvas.line(trace.bins, f"dim {trace.colour}" if trace in sparse else trace.colour, shares=not sparse)
    for trace in sparse:
        canvas.points(trace.bins, trace.colour)
    for trace in reversed(chart.traces):
        canvas.exceptions(trace.bins, trace.colour)
        if trace.label:
            canvas.label(trace.bins, trace.label, trace.colour)
    if chart.cursor is not None:
        canvas.rule(chart.cursor, "│", "")
    return canvas


def _is_tall(bins: Sequence[Bin], x: float, canvas: Canvas) -> bool:
    """Whether there is a spike here, which the rule of its own alert would hide."""
    if not bins or math.isnan((there := nearest(bins, x)).mean):
        return False
    return canvas.row_of(there.low) - canvas.row_of(there.high) > 2


def _limits(chart: Chart) -> tuple[float, float] | None:
    """Of the values that the axis can hold."""
    least = 0 if chart.log_scale else -math.inf
    ranges = []
    for trace in chart.traces:
        values = sorted(y for each in trace.bins for y in (each.low, each.high) if least < y < math.inf)
        if not values:
            continue
        low, high = values[0], values[-1]
        if chart.clip:
            outliers = math.ceil(len(values) * _OUTLYING_SHARE) + 1 if len(values) > 8 else 0
            usual_low, usual_high = values[outliers], values[-1 - outliers]
            margin = usual_high / 4 - usual_low / 4
            low, high = max(low, usual_low - margin), min(high, usual_high + margin)
        elif chart.steady and low > 0:
            low, high = min(low, high * (1 - STEADY_RANGE)), high * (1 + STEADY_RANGE / 10)
        ranges.append((low, high))
    return (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None


def _x_labels(ticks: dict[int, str], left: int, width: int) -> str:
    text = ""
    for column, label in ticks.items():
        start = min(left + column - len(label) // 2, width - len(label))
        if start > len(text):
            text = text.ljust(start) + label
    return text
