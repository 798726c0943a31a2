"""On the list of runs."""

from runtop.tui.actions.moving import open_page
from runtop.tui.order import ORDERS
from runtop.tui.scene import Scene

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
    state.run = scene.run.id  # it stays selected when the runs change places


def compare(scene: Scene) -> None:
    """With one run marked, it is compared with the selected one."""
    state = scene.state
    if scene.run and len(state.marked) == 1 and scene.run.id not in state.marked:
        state.marked.append(scene.run.id)
    open_page(scene, "compare")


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
