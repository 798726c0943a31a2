"""Between pages, and through their lists."""

from runtop.tui.scene import Scene
from runtop.tui.state import LogPosition, Page

FAR = 10**9  # a move to either end of any list


def open_page(scene: Scene, page: Page) -> None:
    """A page's key also closes it."""
    state = scene.state
    if state.page == page:
        back(scene)
        return
    if scene.run:
        state.run = scene.run.id  # the page must not change its subject when the runs change places
    elif page not in ("gpus", "skipped", "help", "alerts"):
        return
    state.trail = [*(earlier for earlier in state.trail if earlier != page), state.page]
    state.page, state.tops["page"] = page, 0
    if page == "alerts":
        state.alert = 0


def back(scene: Scene) -> None:
    """From the overview, there are only filters and marks to go back from."""
    state = scene.state
    if state.page != "overview":
        state.page = state.trail.pop() if state.trail else "overview"
        state.tops["page"] = 0
    elif state.typed["runs"] or state.typed["metrics"]:
        state.typed |= {"runs": "", "metrics": ""}
    elif state.marked:
        state.marked.clear()
    else:
        state.focus, state.run = "runs", None


def select_run(scene: Scene, run_id: str) -> None:
    state = scene.state
    if scene.run is None or scene.run.id != run_id:
        state.log, state.alert = LogPosition(), 0  # its alerts move to the top of their list
        state.chart.zoom = state.chart.cursor = None
    state.run = run_id


def move_run(scene: Scene, by: int) -> None:
    if scene.runs:
        select_run(scene, scene.runs[max(0, min(len(scene.runs) - 1, scene.index + by))].id)


def move_metric(scene: Scene, by: int) -> None:
    if metrics := scene.charted or scene.metrics:
        index = next((index for index, metric in enumerate(metrics) if metric is scene.metric), 0)
        scene.state.metric = metrics[max(0, min(len(metrics) - 1, index + by))].name


def move_across(scene: Scene, by: int) -> None:
    scene.state.focus = "metrics" if scene.narrow else scene.state.focus
    move_metric(scene, by)


def move(scene: Scene, rows: int = 0, pages: int = 0) -> None:
    """In whichever list has the keys."""
    state, sizes = scene.state, scene.page_rows
    if state.page == "alerts":
        state.alert += rows + pages * sizes.get("alerts", 1)
    elif state.page not in ("overview", "chart"):
        state.tops["page"] = state.tops.get("page", 0) + rows + pages * sizes.get("page", 1)
    elif state.page == "chart" or state.focus == "metrics":
        move_metric(scene, rows * sizes.get("grid columns", 1) + pages * sizes.get("metrics", 10))
    else:
        move_run(scene, rows + pages * sizes.get("runs", 1))


def switch_focus(scene: Scene) -> None:
    scene.state.focus = "metrics" if scene.state.focus == "runs" else "runs"
