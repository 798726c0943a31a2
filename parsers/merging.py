"""Several batches as one for each run."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from runtop.model.batch import Batch, Points


def merged(batches: list[Batch]) -> list[Batch]:
    runs: dict[str, Batch] = {}
    for batch in batches:
        earlier = runs.get(batch.run)
        runs[batch.run] = batch if earlier is None or batch.replaces else _joined(earlier, batch)
    return list(runs.values())


def _joined(earlier: Batch, later: Batch) -> Batch:
    series = {(points.metric, points.rank): points for points in earlier.points}
    for points in later.points:
        key = points.metric, points.rank
        series[key] = _extended(series[key], points) if key in series else points
    return replace(
        earlier,
        name=later.name or earlier.name,
        points=list(series.values()),
        notices=earlier.notices + later.notices,
        facts=earlier.facts | later.facts,
        step=later.step if later.step is not None or later.points else earlier.step,
        total_steps=earlier.total_steps if later.total_steps is None else later.total_steps,
        eta_seconds=earlier.eta_seconds if later.eta_seconds is None else later.eta_seconds,
        console=earlier.console + later.console,
        problems=earlier.problems + later.problems,
        stages=earlier.stages + later.stages,
    )


def _extended(first: Points, second: Points) -> Points:
    def both(ours: NDArray[Any] | None, theirs: NDArray[Any] | None) -> NDArray[Any] | None:
        return None if ours is None or theirs is None else np.concatenate([ours, theirs])

    return replace(
        first,
        steps=np.concatenate([first.steps, second.steps]),
        values=np.concatenate([first.values, second.values]),
        times=both(first.times, second.times),
        offsets=both(first.offsets, second.offsets),
        lines=both(first.lines, second.lines),
    )
