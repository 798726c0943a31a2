"""The marked runs: their curves overlaid, and what differs between them."""

import math
from collections.abc import Sequence

from runtop.model.snapshot import ComparedRun
from runtop.tui import theme
from runtop.tui.lines import (
    Line,
    Span,
    flowed,
    gap,
    indented,
    put,
    table,
    widest,
    width_of,
    wrapped,
)
from runtop.tui.names import put_name
from runtop.tui.pages.document import document, entries, section
from runtop.tui.panes import parts, plots
from runtop.tui.scene import Scene

_TITLES = ("loss", "at step", "losses", "median speed", "change", "time")


def compare_page(scene: Scene, height: int) -> list[Line]:
    if len(scene.marked) < 2:
        hint = "Mark two or more runs with Space. The first is the baseline."
        return document(scene, "compare", indented(wrapped(hint, theme.FAINT, scene.width - 2)), height)
    scene.compared = tuple(run.id for run in scene.marked)
    runs = scene.store.latest.comparison
    if runs and runs[0].id == scene.compared[0] and {run.id for run in runs} <= set(scene.compared):
        lines = [
            *_results(runs, scene.width, has_loss=any(run.loss for run in scene.marked)),
            *section("Phases", _phases(runs, scene.width)),
            *section("Facts and flags that differ", _differences(runs, scene.width)),
        ]
    else:
        lines = [[put(" comparing…", theme.FAINT)]]
    chart: list[Line] = []
    if scene.metric and height >= 16:
        series = plots.series_of(scene, scene.metric)
        chart = [parts.titled(scene.metric.name, scene.width, plots.option_notes(scene))]
        chart += plots.legend(series, scene.width, 3)
        chart += plots.plot(
            scene, series, scene.width - 1, max(height // 2, height - len(lines) - 2) - len(chart)
        )[0]
    return chart + document(scene, "compare", lines, height - len(chart))


def _results(runs: Sequence[ComparedRun], width: int, *, has_loss: bool) -> list[Line]:
    """A table or, where that is too wide, a few lines for each run."""
    results = [_result(run, is_baseline=index == 0, has_loss=has_loss) for index, run in enumerate(runs)]
    titles = [
        put(title * any(result[at].width for result in results), theme.FAINT)
        for at, title in enumerate(_TITLES)
    ]
    columns = table([titles, *results], right=(0, 1, 3, 4, 5))
    names = min(widest(run.name for run in runs) + 3, width - width_of(columns[0]) - 2)
    if names >= min(16, widest(run.name for run in runs)):
        labels = [
            [put("run", theme.FAINT, names)],
            *(_label(runs, index, names) for index in range(len(runs))),
        ]
        return [[gap(), *label, gap(), *row] for label, row in zip(labels, columns, strict=True)]
    lines: list[Line] = []
    for index, result in enumerate(results):
        cells = (
            [put(f"{title} ", theme.FAINT), cell]
            for title, cell in zip(_TITLES, result, strict=True)
            if cell.width
        )
        lines += [gap(), *_label(runs, index, width - 1)], *indented(flowed(cells, gap(2), width - 3), 3)
    return lines


def _label(runs: Sequence[ComparedRun], index: int, width: int) -> Line:
    number = put(f"{index + 1} ", theme.run_colour(index))
    names = frozenset(run.name for run in runs)
    return [number, put_name(runs[index].name, number.style, width - number.width, names)]


def _result(run: ComparedRun, *, is_baseline: bool, has_loss: bool) -> list[Span]:
    verdict = put("identical", theme.GOOD) if run.identical else put("none in common", theme.FAINT)
    if not has_loss:
        verdict = put("")
    elif run.first_difference is not None:
        verdict = put(f"differ from step {run.first_difference:,}", theme.WARNING)
    speed = (
        ""
        if run.median_speed is None
        else parts.value_text(run.median_speed, run.speed_unit or run.speed_metric)
    )
    loss = "" if run.loss is None else parts.value_text(run.loss)
    if not is_baseline and run.baseline_loss is not None and not run.identical:
        loss += f" vs {parts.value_text(run.baseline_loss)}"
    return [
        put(loss, theme.STRONG),
        put("" if run.common_step is None else f"{run.common_step:,}"),
        put("baseline", theme.FAINT) if is_baseline and has_loss else verdict,
        put(speed),
        put("") if is_baseline else _change(run.speed_change_percent),
        put("" if is_baseline or run.time_ratio is None else f"{run.time_ratio:.2f}×"),
    ]


def _change(percent: float | None) -> Span:
    if percent is None:
        return put("")
    if abs(percent) < 0.05:
        return put("same")
    return (
        put(f"{-percent:.1f}% slower", theme.WARNING)
        if percent < 0
        else put(f"{percent:.1f}% faster", theme.GOOD)
    )


def _phases(runs: Sequence[ComparedRun], width: int) -> list[Line]:
    columns = []
    for index, run in enumerate(runs):
        column = {}
        for phase in run.phases:
            ratio = phase.seconds / phase.baseline_seconds if index and phase.baseline_seconds else math.nan
            column[phase.metric] = parts.value_text(phase.seconds, "s") + (
                "" if math.isnan(ratio) else f" ({ratio:.2f}×)"
            )
        columns.append(column)
    return _matrix(columns, width)


def _differences(runs: Sequence[ComparedRun], width: int) -> list[Line]:
    columns = [
        {name: parts.fact_text(value)[:200] for name, value in run.differences.items()} for run in runs
    ]
    return _matrix(columns, width)


def _matrix(columns: list[dict[str, str]], width: int) -> list[Line]:
    """A column for each run or, where that is too wide, each value with the runs that have it."""
    names = list(dict.fromkeys(name for column in columns for name in column))
    if not names:
        return []
    head = [
        put(""),
        *(put(str(index + 1), f"bold {theme.run_colour(index)}") for index in range(len(columns))),
    ]
    lines = table(
        [head, *([put(name, theme.FAINT), *(put(each.get(name, "–")) for each in columns)] for name in names)]
    )
    if width_of(lines[0]) <= width:
        return lines
    pairs = []
    for name in names:
        holders: dict[str, list[str]] = {}
        for number, column in enumerate(columns, 1):
            holders.setdefault(column.get(name, "–"), []).append(str(number))
        pairs.append(
            (name, " · ".join(f"[{','.join(numbers)}] {value}" for value, numbers in holders.items()))
        )
    return entries(pairs, width)
