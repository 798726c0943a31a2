"""The table of runs."""

from collections.abc import Callable
from typing import NamedTuple

from runtop.model.snapshot import RunSummary
from runtop.tui import theme
from runtop.tui.charts.sparkline import bar
from runtop.tui.lines import Line, Span, Target, aimed, fit, gap, put, widest, width_of
from runtop.tui.names import put_name, snug_name
from runtop.tui.panes import parts
from runtop.tui.roll import state_of
from runtop.tui.scene import WIDE_WIDTH, Scene

_LEAST_NAME = 14
_MOST_NAME = 60
_LEAST_TREND = 8
_USUAL_TREND = 16
_MOST_TREND = 36
_LEAST_NOTE = 24


class _Column(NamedTuple):
    title: str
    width: int
    cell: Callable[[RunSummary], Line]
    right: bool = False


def run_table(scene: Scene, height: int) -> list[Line]:
    shown = scene.visible("runs", len(scene.runs), height - 1, scene.index)
    runs = scene.runs[shown.start : shown.stop]
    columns = _columns(scene, runs, _title(scene, shown))
    lines = [[gap(3)]]
    for column in columns:
        lines[0] += put(column.title, theme.FAINT, column.width, right=column.right), gap(2)
    for run in runs:
        chosen = parts.pointer(chosen=run is scene.run, focused=scene.state.focus == "runs")
        line = [chosen, parts.state_glyph(run), mark_of(scene, run)]
        for column in columns:
            line += *fit(column.cell(run), column.width), gap(2)
        lines.append(aimed(fit(line[:-1], scene.width), Target("run", run.id)))
    return [lines[0][:-1], *lines[1:]]


def mark_of(scene: Scene, run: RunSummary) -> Span:
    if run.id not in scene.state.marked:
        return gap()
    return put("◆", theme.run_colour([each.id for each in scene.marked].index(run.id)))


def _title(scene: Scene, shown: range) -> str:
    state = scene.state
    notes = [parts.position(shown, len(scene.runs)), state.typed["runs"] and f"/{state.typed['runs']}"]
    return " ".join(filter(None, ["run", *notes, "" if state.order == "status" else f"by {state.order}"]))


def _columns(scene: Scene, runs: list[RunSummary], title: str, *, totals: bool = True) -> list[_Column]:
    """A column that no visible run has a value for gives its room to the others."""

    def texts(title: str, text: Callable[[RunSummary], str], least: int, style: str = "") -> list[_Column]:
        if not any(map(text, runs)):
            return []
        width = max(widest(map(text, runs)), least, len(title))
        return [_Column(title, width, lambda run: [put(text(run), style, width, right=True)], right=True)]

    wide = scene.width >= WIDE_WIDTH
    before = [_Column("state", 8, lambda run: [parts.state_word(run)])] if wide else []
    before += texts("step", lambda run: parts.steps_text(run, total=totals), 5)
    if wide and any(parts.progress_of(run) is not None for run in runs):
        before.append(_Column("", 12, _progress))
    before += texts("", parts.percent_text, 4)
    if any(run.loss for run in runs):
        names = {run.loss.role for run in runs if run.loss}
        width = max(6, *(parts.value_of(run.loss).width for run in runs if run.loss))
        before.append(_Column("reward" if names == {"reward"} else "loss", width, _loss(width), True))
    after = []
    if speed_width := max((width_of(_speed(run)) for run in runs), default=0):
        after.append(_Column("speed", min(speed_width, 24 if wide else 16), _speed))
    after += texts("ETA", parts.eta_text, 3)
    after += texts("age", lambda run: "…" if run.loading else scene.age(run.last_write), 3, theme.FAINT)

    room = scene.width - 4 - sum(column.width + 2 for column in before + after)
    if totals and room < min(widest(run.name for run in runs) + 2, 2 * _LEAST_NAME) + _LEAST_TREND + 2:
        return _columns(scene, runs, title, totals=False)  # the percentage says as much
    has_trend = any(run.loss for run in runs) and room >= _LEAST_NAME + _LEAST_TREND - 4
    longest = max(widest(run.name for run in runs) + 2 * any(run.alerts for run in runs), len(title))
    longest = min(longest, _MOST_NAME)
    name = min(longest, max(_LEAST_NAME - 2, room - _LEAST_TREND - 2)) if has_trend else room
    spark = min(room - name - 2, _MOST_TREND) if has_trend else -2
    spare = room - min(name, longest) - min(spark, _USUAL_TREND) - 4
    if spare >= _LEAST_NOTE and (note := min(spare, max(width_of(_note(run)) for run in runs))):
        after.append(_Column("", note, _note))
        room -= note + 2
        spark = min(spark, room - min(name, longest) - 2)
    name = max(4, min(longest, room - spark - 2))

    def trend(run: RunSummary) -> Line:
        return parts.trend(scene, run, run.loss, spark) if run.loss else []

    names_column = _Column(title, name, lambda run: _name(scene, run, name))
    return [names_column, *before, *[_Column("", spark, trend)] * has_trend, *after]


def _name(scene: Scene, run: RunSummary, width: int) -> Line:
    style = parts.name_style(run, chosen=run is scene.run)
    if not run.alerts or run.state == "failed":
        return [put_name(run.name, style, width, scene.run_names)]
    glyph = put(*theme.SEVERITIES[run.alerts[0].severity])
    return [snug_name(run.name, style, width - 2, scene.run_names), gap(), glyph]


def _note(run: RunSummary) -> Line:
    """What is wrong with it; else its first value, if it has no loss; else where it runs."""
    if run.alerts:
        return [put(run.alerts[0].message, parts.name_style(run, chosen=False))]
    if run.loss is None and run.headline:
        return [put(f"{run.headline[0].name} ", theme.FAINT), parts.value_of(run.headline[0])]
    return [put(parts.job_text(run), theme.FAINT)]


def _progress(run: RunSummary) -> Line:
    share = parts.progress_of(run)
    return [] if share is None else bar(share, 12, theme.STATES[state_of(run)][1])


def _loss(width: int) -> Callable[[RunSummary], Line]:
    return lambda run: [parts.value_of(run.loss, width, right=True)] if run.loss else []


def _speed(run: RunSummary) -> Line:
    if run.speed is None:
        return []
    unit = parts.speed_unit(run.speed)
    return [put(parts.value_text(run.speed.last), "", 6, right=True), put(f" {unit}", theme.FAINT)]
