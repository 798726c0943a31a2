"""Small pieces that many panes show in the same way."""

import math
import re

from runtop.model.formatting import format_duration, format_progress, format_value
from runtop.model.kinds import Fact
from runtop.model.snapshot import Metric, RunDetail, RunSummary
from runtop.model.view import CurveRequest
from runtop.tui import theme
from runtop.tui.charts.sparkline import sparkline
from runtop.tui.lines import Line, Span, fit, gap, put, width_of
from runtop.tui.roll import state_of
from runtop.tui.scene import Scene

_PER_SECOND = re.compile(r"(?:[_ ]per[_ ]|/)s(?:ec(?:ond)?)?\b", re.IGNORECASE)
DOT = put(" · ", theme.FAINT)


def value_text(value: float, unit: str | None = None) -> str:
    text = format_value(value)
    if not unit or not math.isfinite(value):
        return text
    return f"{text}{unit}" if unit in ("%", "s", "ms") and text[-1].isdigit() else f"{text} {unit}"


def value_of(metric: Metric, width: int | None = None, *, right: bool = False) -> Span:
    """The unit goes before a digit does."""
    text = value_text(metric.last, None if metric.unit == metric.name else metric.unit)
    if width is not None and len(text) > width:
        text = format_value(metric.last)
    return put(text, theme.STRONG if math.isfinite(metric.last) else theme.BAD, width, right=right)


def fact_text(value: Fact) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and abs(value) >= 100_000:
        return f"{value:,}"
    return "–" if value is None else str(value)


def steps_text(run: RunSummary, *, total: bool = True) -> str:
    if run.step is None:
        return ""
    return f"{run.step:,}/{run.total_steps:,}" if total and run.total_steps else f"{run.step:,}"


def progress_of(run: RunSummary) -> float | None:
    if run.step is None or not run.total_steps:
        return None
    return max(0.0, min(1.0, run.step / run.total_steps))


def percent_text(run: RunSummary) -> str:
    share = progress_of(run)
    return "" if share is None else format_progress(share)


def eta_text(run: RunSummary) -> str:
    known = run.eta_seconds is not None and math.isfinite(run.eta_seconds) and not run.stale
    return format_duration(run.eta_seconds or 0) if known else ""


def best_text(detail: RunDetail) -> str:
    best = detail.best
    return f"{best.metric} {value_text(best.value)} at step {best.step:,}" if best else ""


def job_text(run: RunSummary) -> str:
    if run.job is None:
        return ""
    left = "" if run.job.seconds_left is None else f", {format_duration(run.job.seconds_left)} left"
    nodes = f" on {run.job.nodes}" if run.job.nodes else ""
    return f"job {run.job.id} {run.job.state.lower()}{nodes}{left}"


def state_glyph(run: RunSummary) -> Span:
    return put(*theme.STATES[state_of(run)])


def state_word(run: RunSummary) -> Span:
    return put(state_of(run), theme.STATES[state_of(run)][1])


def speed_unit(speed: Metric) -> str:
    """`perf/tokens_per_second` is tokens/s."""
    name = speed.name if speed.name.endswith(("/s", "/sec")) else speed.name.rpartition("/")[2]
    return speed.unit or _PER_SECOND.sub("/s", name)


def name_style(run: RunSummary, *, chosen: bool) -> str:
    colour = theme.SEVERITIES[run.alerts[0].severity][1].removeprefix("bold ") if run.alerts else ""
    return f"bold {colour}".strip() if chosen else colour


def pointer(*, chosen: bool, focused: bool = True) -> Span:
    return put("▌", theme.ACCENT if focused else theme.FAINT) if chosen else gap()


def trend(scene: Scene, run: RunSummary, metric: Metric, width: int) -> Line:
    if width < 3:
        return [gap(width)]
    curve = scene.curve(CurveRequest(run.id, metric.name, width, last=scene.state.chart.window))
    return sparkline(curve.bins if curve else (), width, metric.role)


def heading(title: Line, width: int, note: Line | None = None) -> Line:
    """A title in a rule. The note, at the right, is left out if there is no room for it."""
    left = [put("─ ", theme.FAINT), *title, gap()]
    right = [gap(), *note, put(" ─", theme.FAINT)] if note else []
    if width_of(left) + width_of(right) > width:
        right = []
    return fit([*left, put("─" * (width - width_of(left) - width_of(right)), theme.FAINT), *right], width)


def titled(title: str, width: int, note: str = "") -> Line:
    return heading([put(title, theme.STRONG)], width, [put(note, theme.ACCENT)] if note else None)


def position(shown: range, count: int) -> str:
    """Which part of a list is visible, if not all is."""
    return f"{shown.start + 1:,}–{shown.stop:,} of {count:,}" if 0 < len(shown) < count else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
