"""A run taken apart: by rank, and by phase of the iteration."""

from runtop.model.snapshot import RunDetail, RunSummary
from runtop.tui import theme
from runtop.tui.charts.sparkline import bar
from runtop.tui.lines import Line, gap, put, table, widest, width_of
from runtop.tui.names import put_name
from runtop.tui.panes.parts import value_of, value_text


def rank_table(run: RunSummary, detail: RunDetail, width: int, most: int | None = None) -> list[Line]:
    """If not all fit, those in trouble or behind are the ones shown."""
    if not detail.ranks:
        return []
    ahead = max(status.step or 0 for status in detail.ranks)
    troubled = {alert.rank: alert for alert in reversed(run.alerts)}
    worst = sorted(detail.ranks, key=lambda status: (status.rank not in troubled, status.step or 0))[:most]
    speed = next((status.speed.name for status in worst if status.speed), "")
    rows = [[put(title, theme.FAINT) for title in ("rank", "step", "", "loss", speed, "")]]
    for status in sorted(worst, key=lambda status: status.rank):
        behind = ahead - (status.step or 0)
        alert = troubled.get(status.rank)
        glyph, style = theme.SEVERITIES[alert.severity] if alert else ("", "")
        rows.append(
            [
                put(str(status.rank), style),
                put("" if status.step is None else f"{status.step:,}"),
                put(f"-{behind:,}" if behind else "", theme.FAINT),
                put("" if status.loss is None else value_text(status.loss)),
                value_of(status.speed) if status.speed else put(""),
                put(f"{glyph} {alert.kind}" if alert else "", style),
            ]
        )
    lines = table(rows, right=range(5))
    if width_of(lines[0]) > width:  # the trouble's glyph alone
        lines = table(
            [[*row, put(trouble.text[:1], trouble.style)] for *row, trouble in rows], right=range(5)
        )
    return lines


def phase_bars(detail: RunDetail, width: int) -> list[Line]:
    names = min(widest(phase.metric for phase in detail.phases), max(width // 3, width - 28))
    room = min(30, width - names - 18)
    return [
        [
            gap(),
            put_name(phase.metric, "", names, frozenset(each.metric for each in detail.phases)),
            put(f"{phase.share:.0%}", theme.STRONG, 5, right=True),
            gap(),
            *(bar(phase.share, room, theme.ACCENT) if room >= 4 else []),
            put(value_text(phase.seconds, "s"), "", 10, right=True),
        ]
        for phase in detail.phases
    ]
