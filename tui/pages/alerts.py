"""The selected run's history of alerts, and the active ones of everything else."""

from runtop.tui import theme
from runtop.tui.lines import Line, Target, aimed, fit, gap, indented, put, wrapped
from runtop.tui.panes import parts
from runtop.tui.panes.banners import Banner
from runtop.tui.scene import WIDE_WIDTH, Scene


def listed_alerts(scene: Scene) -> list[Banner]:
    """Active ones first, and of those the selected run's."""
    snapshot, run = scene.snapshot, scene.run
    active = [Banner(run, alert) for alert in run.alerts] if run else []
    shown = {banner.alert.key for banner in active}
    active += [Banner(None, alert) for alert in snapshot.alerts]
    others = [Banner(each, alert) for each in scene.runs if each is not run for alert in each.alerts]
    past = [Banner(run, alert) for alert in reversed(scene.detail.alerts) if alert.key not in shown]
    live = [banner for banner in others if banner.run and banner.run.watched_live]
    return active + live + past + [banner for banner in others if banner.run and not banner.run.watched_live]


def alerts_page(scene: Scene, height: int) -> list[Line]:
    alerts = listed_alerts(scene)
    chosen = scene.state.alert = max(0, min(scene.state.alert, len(alerts) - 1))
    most_rows = min(6 if scene.narrow else 3, max(1, height - 1))
    blocks = [
        _block(banner, scene.width, chosen=False)[:most_rows]
        for banner in alerts[max(0, chosen - 20) : chosen + 20]
    ]
    tallest = max(map(len, blocks), default=1)
    shown = scene.visible("alerts", len(alerts), max(1, (height - 1) // tallest), chosen)
    lines = [parts.titled("alerts", scene.width, parts.position(shown, len(alerts)))]
    for index in shown:
        block = _block(alerts[index], scene.width, chosen=index == chosen)[:most_rows]
        lines += [aimed(fit(line, scene.width), Target("alert", "", index)) for line in block]
    return lines if alerts else [*lines, [put(" no alerts", theme.FAINT)]]


def _block(banner: Banner, width: int, *, chosen: bool) -> list[Line]:
    run, alert = banner
    glyph, style = theme.SEVERITIES[alert.severity]
    style = style if alert.active else theme.FAINT
    message = alert.message if alert.active or alert.severity == "info" else f"{alert.message} (over)"
    file = alert.file if width >= WIDE_WIDTH else (alert.file or "").rpartition("/")[2]
    where = file and f"{file}{f':{alert.line}' if alert.line else ''}"
    head = indented(wrapped(message, style if alert.active else "", width - 3)[:2], 2) or [[gap(2)]]
    head[0][0] = put(f"{glyph} ", style)
    evidence = " · ".join(filter(None, [run.name if run else "", alert.detail, where]))
    rows = head + indented(wrapped(evidence, theme.FAINT, width - 3), 2)
    return [[parts.pointer(chosen=chosen), *row] for row in rows]
