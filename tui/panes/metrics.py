"""A run's metrics, one to a line: name, current value, sparkline."""

from collections.abc import Sequence
from itertools import chain

from runtop.model.snapshot import Metric, RunSummary
from runtop.tui import theme
from runtop.tui.lines import Line, Target, aimed, gap, joined, put, widest
from runtop.tui.names import put_name
from runtop.tui.panes import parts
from runtop.tui.scene import Scene

_VALUE_WIDTH = 9


def name_width(metrics: Sequence[Metric], width: int) -> int:
    return max(4, min(widest(metric.name for metric in metrics), (width - _VALUE_WIDTH) // 2))


def metric_row(scene: Scene, run: RunSummary, metric: Metric, names: int, width: int) -> Line:
    chosen = (
        run is scene.run and metric is scene.metric and (not scene.narrow or scene.state.focus == "metrics")
    )
    line = [
        parts.pointer(chosen=chosen, focused=scene.state.focus == "metrics"),
        put_name(metric.name, theme.CHOSEN if chosen else "", names, scene.metric_names),
        gap(),
        parts.value_of(metric, _VALUE_WIDTH),
        gap(),
        *parts.trend(scene, run, metric, width - names - _VALUE_WIDTH - 4),
    ]
    return aimed(line, Target("metric", metric.name) if run is scene.run else Target("run", run.id))


def visible_metrics(scene: Scene, room: int) -> range:
    names = [metric.name for metric in scene.metrics]
    return scene.visible("metrics", len(names), room, names.index(scene.metric.name) if scene.metric else 0)


def metric_list(scene: Scene, shown: range, width: int) -> list[Line]:
    if scene.run is None:
        return []
    metrics = scene.metrics[shown.start : shown.stop]
    names = name_width(metrics, width)
    return [metric_row(scene, scene.run, metric, names, width) for metric in metrics]


def no_metrics(scene: Scene) -> Line:
    """With the first facts, which are then all that the log has given."""
    if pattern := scene.state.typed["metrics"]:
        return [put(f" no metric matches {pattern}", theme.FAINT)]
    is_live = scene.run is not None and scene.run.state in ("running", "pending")
    facts = (
        [put(f"{name} ", theme.FAINT), put(parts.fact_text(value))]
        for name, value in scene.detail.facts.items()
    )
    note = [put(" no metrics yet" if is_live else " no metrics", theme.FAINT)]
    return joined(chain([note], facts), parts.DOT, scene.width) or note
