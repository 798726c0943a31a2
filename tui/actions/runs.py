"""On runs and their alerts."""

from runtop.tui.actions.moving import move_run, open_page, select_run
from runtop.tui.order import ORDERS
from runtop.tui.pages.alerts import listed_alerts
from runtop.tui.panes.banners import Banner, shown_banners
from runtop.tui.scene import Scene
from runtop.tui.state import LogPosition, Page

_MOST_MARKED = 32


def next_order(scene: Scene) -> None:
    orders = list(ORDERS)
    scene.state.order = orders[(orders.index(scene.state.order) + 1) % len(orders)]
    scene.state.message = f"sorted by {scene.state.order}"


def mark(scene: Scene) -> None:
    state = scene.state
    if scene.run is None:
        return
    if scene.run.id in state.marked:
        state.marked.remove(scene.run.id)
    elif len(state.marked) < _MOST_MARKED:
        state.marked.append(scene.run.id)
    else:
        state.message = f"at most {_MOST_MARKED} runs can be marked"
    move_run(scene, 0)


def compare(scene: Scene) -> None:
    """With one run marked, it is compared with the selected one."""
    state = scene.state
    if scene.run and len(state.marked) == 1 and scene.run.id not in state.marked:
        state.marked.append(scene.run.id)
    open_page(scene, "compare")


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
        state.log = LogPosition(
            alert.file, anchor=alert.offset, scroll=-(scene.height // 3), jump=alert.offset
        )


def read_job_gpus(scene: Scene) -> None:
    state, job = scene.state, scene.run.job if scene.run else None
    if state.job_gpus and (job is None or job.id == state.job_gpus):
        state.job_gpus, state.message = None, f"stopped reading the GPUs of job {state.job_gpus}"
    elif job is None:
        state.message = "this run has no Slurm job"
    elif job.state != "RUNNING":
        state.message = f"job {job.id} is not running"
    else:
        state.job_gpus, state.message = job.id, f"reading the GPUs of job {job.id}; J stops"


def pause(scene: Scene) -> None:
    scene.state.paused = not scene.state.paused
    scene.store.take(scene.store.latest, paused=scene.state.paused)
