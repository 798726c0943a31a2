"""The overview in a narrow pane: each run over its metrics, and the GPUs beneath."""

from runtop.model.kinds import LIVE_STATES
from runtop.model.snapshot import Metric, RunSummary
from runtop.tui import theme
from runtop.tui.lines import Line, Span, Target, aimed, gap, joined, padded, put, widest, width_of
from runtop.tui.names import put_name
from runtop.tui.panes import gpus, metrics, parts
from runtop.tui.panes.log import log_pane
from runtop.tui.panes.plots import tile
from runtop.tui.panes.runs import mark_of
from runtop.tui.roll import state_of
from runtop.tui.scene import Scene

_MOST_HEADLINES = 4
_LEAST_CHART = 8
_MOST_CHART = 14


def side_pane(scene: Scene, height: int) -> list[Line]:
    for_runs = min(2 + 3 * len(scene.runs), max(4, height // 2))
    machine = gpus.gpu_rows(scene, scene.width, min(max(1, height - for_runs), height - 3))
    if height - len(machine) >= for_runs + 3 and height >= 14:
        machine += [gpus.host_line(host, scene.width) for host in scene.snapshot.hosts[:1]]
    room = height - len(machine)
    lines = _runs(scene, room)
    if scene.metric and room - len(lines) > _LEAST_CHART:
        lines += [[], *tile(scene, scene.metric, scene.width - 1, min(_MOST_CHART, room - len(lines) - 1))]
    if room - len(lines) >= 4 and scene.detail.logs:
        lines += log_pane(scene, scene.width, room - len(lines))
    return padded(lines, room) + machine


def _runs(scene: Scene, room: int) -> list[Line]:
    """Live runs get their loss and speed before ended ones get a line; the selected run gets what is left."""
    top = min(scene.state.tops.get("runs", 0), scene.index)
    live = [run for run in scene.runs[top:] if run.state in LIVE_STATES and run is not scene.run]
    least = min(len(scene.metrics), 2 if room < 12 else _MOST_HEADLINES) or 1

    def rows_for(each: int) -> int:
        return least + sum(len(run.headline[:each]) for run in live)

    each = next((each for each in (_MOST_HEADLINES, 3) if len(scene.runs) + rows_for(each) <= room), 0)
    headings = min(len(scene.runs), len(live) + 2)
    each = each or next((each for each in (2, 1) if headings + rows_for(each) <= room), 0)
    spare = room - len(scene.runs) - rows_for(each)
    own = min(len(scene.metrics), least + max(0, spare)) or 1
    listed = len(scene.runs) + min(0, spare) - (spare < 0 and room > 5)
    shown = scene.visible("runs", len(scene.runs), max(1, listed), scene.index)

    def metrics_of(run: RunSummary) -> list[Metric]:
        if run is not scene.run:
            return list(run.headline[:each]) if run.state in LIVE_STATES else []
        if own <= _MOST_HEADLINES and scene.state.focus == "runs" and not scene.state.typed["metrics"]:
            return list(run.headline[:own])
        return [scene.metrics[index] for index in metrics.visible_metrics(scene, own)]

    blocks = [(run, metrics_of(run)) for run in scene.runs[shown.start : shown.stop]]
    names = metrics.name_width([metric for _, block in blocks for metric in block], scene.width)
    lines = []
    for run, block in blocks:
        lines.append(aimed(_heading(scene, run, folded=not block), Target("run", run.id)))
        lines += [metrics.metric_row(scene, run, metric, names, scene.width) for metric in block]
        if run is scene.run and not block:
            lines.append(metrics.no_metrics(scene))
    pattern = scene.state.typed["runs"]
    if note := f"{parts.position(shown, len(scene.runs))} {pattern and f'/{pattern}'}".strip():
        lines.append([put(f" runs {note}", theme.FAINT)])
    return lines


def _heading(scene: Scene, run: RunSummary, *, folded: bool) -> Line:
    """A run that has no lines of its own shows its loss here."""
    chosen = run is scene.run
    eta = parts.eta_text(run)
    outlook = put(f"ETA {eta}") if eta else parts.state_word(run)
    if not eta and state_of(run) in ("running", "stopped") and run.last_write:
        outlook = put(f"{scene.age(run.last_write)} ago", theme.FAINT)
    if folded:  # in columns, as these lines often follow one another
        facts = [parts.value_of(run.loss)] if run.loss else []
        if scene.width >= 56:
            facts.append(put(parts.percent_text(run), "", 5, right=True))
        if scene.width >= 38 or not facts:
            facts.append(put(outlook.text, outlook.style, 10, right=True))
    else:
        facts = _progress(run, outlook, scene.width - 5 - min(widest([run.name]), scene.width // 3 + 2))
    return [
        parts.pointer(chosen=chosen, focused=scene.state.focus == "runs"),
        parts.state_glyph(run),
        mark_of(scene, run),
        put_name(
            run.name,
            parts.name_style(run, chosen=chosen or not folded),
            scene.width - 5 - width_of(facts),
            scene.run_names,
        ),
        gap(),
        *facts,
    ]


def _progress(run: RunSummary, outlook: Span, room: int) -> Line:
    """The fullest account that fits."""
    steps, step = (put(parts.steps_text(run, total=total), theme.FAINT) for total in (True, False))
    percent = put(parts.percent_text(run))
    accounts = [[steps, percent, outlook], [step, percent, outlook]]
    accounts += [[percent, outlook], [percent]] if percent.width else [[step]]
    for account in accounts:
        spans = [span for span in account if span.width]
        if width_of(spans) + 2 * (len(spans) - 1) <= room:
            return joined(([span] for span in spans), gap(2), room)
    return []
