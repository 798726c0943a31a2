"""The first page: runs, the selected run's metrics, and the machine."""

from runtop.tui import theme
from runtop.tui.lines import (
    Line,
    beside,
    joined,
    padded,
    put,
    width_of,
)
from runtop.tui.names import snug_name
from runtop.tui.pages.side import side_pane
from runtop.tui.pages.waiting import waiting
from runtop.tui.panes import gpus, metrics, parts, plots
from runtop.tui.panes.banners import banner_lines, old_banners
from runtop.tui.panes.breakdown import phase_bars, rank_table
from runtop.tui.panes.grid import chart_grid
from runtop.tui.panes.log import log_pane
from runtop.tui.panes.runs import run_table
from runtop.tui.scene import WIDE_WIDTH, Scene

_GRID_FROM_HEIGHT = 24
_LEAST_CHART = 6
_GOOD_CHART = 11
_LEAST_LOG = 4
_ASIDE_WIDTH = 58
_LEAST_ASIDE = 46


def overview(scene: Scene, height: int) -> list[Line]:
    if scene.run is None:
        machine = _machine(scene, height // 3)
        return padded(waiting(scene, height - len(machine)), height - len(machine)) + machine
    if scene.narrow:
        return side_pane(scene, height)
    is_wide = scene.width >= WIDE_WIDTH and height >= _GRID_FROM_HEIGHT
    machine = _machine(scene, 0 if is_wide else height // 4) if height >= 8 else []
    runs = run_table(scene, max(2, min(len(scene.runs) + 1, height * 3 // 10 + (not is_wide))))
    room = height - len(runs) - len(machine)
    # Beneath the table, so that the table holds still as the selection passes over old crashes.
    notes = banner_lines(old_banners(scene), scene.width, min(2, room // 4))
    if scene.marked and scene.metric:
        notes += plots.legend(plots.series_of(scene, scene.metric), scene.width, 2)
    body, shown = (_dashboard if is_wide else _standard)(scene, room - len(notes) - 1)
    return runs + padded([_run_heading(scene, shown), *notes, *body], room) + machine


def _standard(scene: Scene, height: int) -> tuple[list[Line], range]:
    """Sparklines, with the selected metric's chart beside them."""
    if scene.metric is None:
        return [metrics.no_metrics(scene), *log_pane(scene, scene.width, height - 1)], range(0)
    top = max(height * 3 // 5, _GOOD_CHART)
    listed_rows = len(scene.metrics) + len(_breakdown(scene, scene.width, height))
    if not scene.detail.logs or height - top < _LEAST_LOG or (height < 22 and listed_rows > top):
        top = height
    shown = metrics.visible_metrics(scene, top)
    if top < _LEAST_CHART:
        return metrics.metric_list(scene, shown, scene.width), shown
    left = min(52, scene.width * 9 // 20 + 2)
    listed = metrics.metric_list(scene, shown, left)
    listed += _breakdown(scene, left - 1, top - len(listed))
    chart = plots.tile(scene, scene.metric, scene.width - left - 1, top)
    lines = beside([(listed, left), (chart, scene.width - left)], top)
    return lines + log_pane(scene, scene.width, height - top), shown


def _dashboard(scene: Scene, height: int) -> tuple[list[Line], range]:
    """A grid of charts, over the log and whatever explains the run."""
    count = len(gpus.gpus_of(scene))
    has_log = bool(scene.detail.logs)
    bottom = max(min(count, 8) + 1 if count else 0, height // 4 if has_log else 0)
    bottom = max(bottom, min(height // 3, len(_breakdown(scene, _ASIDE_WIDTH, height))))
    bottom = min(bottom, height // 2) if scene.metrics else height - 1
    lines, shown = (
        chart_grid(scene, height - bottom) if scene.metrics else ([metrics.no_metrics(scene)], range(0))
    )
    return lines + _lower_panes(scene, bottom), shown


def _lower_panes(scene: Scene, height: int) -> list[Line]:
    """The log gets the width that phases, ranks and GPUs leave."""
    has_gpus = bool(gpus.gpus_of(scene))
    width = _LEAST_ASIDE if has_gpus else _ASIDE_WIDTH
    panes = [(breakdown, width)] if (breakdown := _breakdown(scene, width, height)) else []
    left = scene.width - (width + 1) * len(panes)
    if has_gpus:
        width = _ASIDE_WIDTH if panes else max(_ASIDE_WIDTH, scene.width * 9 // 20)
        width = width if scene.detail.logs and left - width >= _LEAST_ASIDE else left
        title = parts.titled("GPUs", width)
        panes.append(([title, *gpus.gpu_rows(scene, width, height - 1)], width))
        left -= width + 1
    if scene.detail.logs and left > 0:
        panes.insert(0, (log_pane(scene, left, height), left))
    return beside([(lines, width + 1) for lines, width in panes], height)


def _breakdown(scene: Scene, width: int, room: int) -> list[Line]:
    lines: list[Line] = []
    if scene.detail.phases and room > len(scene.detail.phases):
        lines += parts.titled("phases", width), *phase_bars(scene.detail, width)
    if scene.run and scene.detail.ranks and (most := room - len(lines) - 2) >= 2:
        title = parts.titled(parts.counted(len(scene.detail.ranks), "rank"), width)
        lines += title, *rank_table(scene.run, scene.detail, width, most)
    return lines


def _machine(scene: Scene, gpu_rows: int) -> list[Line]:
    hosts = [
        gpus.host_line(host, scene.width) for host in scene.snapshot.hosts[: 1 if scene.height < 30 else 2]
    ]
    return gpus.gpu_rows(scene, scene.width, gpu_rows) + hosts


def _run_heading(scene: Scene, shown: range) -> Line:
    assert scene.run
    run, best = scene.run, parts.best_text(scene.detail)
    pattern = scene.state.typed["metrics"]
    place = parts.position(shown, len(scene.charted or scene.metrics))
    notes = [plots.option_notes(scene), pattern and f"/{pattern}", place and f"metrics {place}"]
    note = joined(([put(text, theme.ACCENT)] for text in notes if text), parts.DOT, scene.width // 2)
    facts = [
        [snug_name(run.name, theme.STRONG, scene.width - width_of(note) - 8, scene.run_names)],
        [parts.state_word(run)],
        [put("still loading", theme.ACCENT)] if run.loading else [],
        [put(parts.job_text(run))] if run.job else [],
        [put(f"best {best}")] if best else [],
    ]
    return parts.heading(joined(facts, parts.DOT, scene.width - width_of(note) - 6), scene.width, note)
