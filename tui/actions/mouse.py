"""Clicks and the wheel. A click selects, and a click on what is selected opens it."""

from runtop.tui.actions import alerts, charts, log, moving
from runtop.tui.lines import Target
from runtop.tui.panes.banners import shown_banners
from runtop.tui.scene import Scene

_WHEEL_ROWS = 3


def click(scene: Scene, target: Target, column: int) -> None:
    state = scene.state
    match target.kind:
        case "run":
            state.focus = "runs"
            moving.select_run(scene, target.name)
        case "metric" if scene.metric and scene.metric.name == target.name:
            moving.open_page(scene, "chart")
        case "metric":
            state.focus, state.metric = "metrics", target.name
        case "banner":
            for banner in shown_banners(scene):
                if banner.target == target:
                    alerts.open_alert(scene, banner)
        case "alert" if state.alert == target.number:
            alerts.open_chosen_alert(scene)
        case "alert":
            state.alert = target.number
        case "log" if state.page != "log":
            moving.open_page(scene, "log")
        case "log":
            log.choose(scene, target.number)
        case "plot":
            charts.place_cursor(scene, column)


def wheel(scene: Scene, target: Target | None, direction: int) -> None:
    kind = target.kind if target else None
    if scene.state.page == "log":
        log.scroll(scene, direction * _WHEEL_ROWS)
    elif kind == "plot":
        charts.zoom(scene, 1.5**direction)
    elif kind == "metric":
        moving.move_metric(scene, direction)
    elif kind == "run":
        moving.move_run(scene, direction)
    elif scene.state.page != "overview":
        moving.move(scene, direction * (1 if scene.state.page in ("alerts", "chart") else _WHEEL_ROWS))
