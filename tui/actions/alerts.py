"""On banners and alerts."""

from runtop.tui.actions.log import go_to_line
from runtop.tui.actions.moving import open_page, select_run
from runtop.tui.pages.alerts import listed_alerts
from runtop.tui.panes.banners import Banner, shown_banners
from runtop.tui.scene import Scene
from runtop.tui.state import Page


def clear_banners(scene: Scene) -> None:
    if banners := shown_banners(scene):
        scene.state.dismissed |= {banner.key for banner in banners}
        scene.state.message = "cleared; a lists the alerts"


def open_chosen_alert(scene: Scene) -> None:
    if alerts := listed_alerts(scene):
        open_alert(scene, alerts[min(scene.state.alert, len(alerts) - 1)])


def open_alert(scene: Scene, banner: Banner) -> None:
    """At its line or, if it has none, on its chart."""
    state, (run, alert) = scene.state, banner
    page: Page = "chart" if alert.offset is None else "log"
    if run is None or alert.kind.startswith("gpu"):
        page = "gpus"
    if state.page != page:
        open_page(scene, page)
    if run is None:
        return
    if run not in scene.runs:
        state.typed["runs"] = ""
    select_run(scene, run.id)
    if alert.offset is None:
        state.metric = alert.metric
        state.chart.cursor = alert.step if state.chart.axis == "step" else None
    else:
        go_to_line(scene, alert.file, alert.offset)
