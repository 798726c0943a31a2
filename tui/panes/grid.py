"""Rows of charts, which scroll."""

import math

from runtop.tui.lines import Line, beside
from runtop.tui.panes.plots import partner_of, tile
from runtop.tui.scene import Scene

_LEAST_WIDTH = 38
_LEAST_HEIGHT = 9


def chart_grid(scene: Scene, height: int) -> tuple[list[Line], range]:
    """The lines, and which of `scene.charted` they show."""
    loss = next((metric for metric in scene.metrics if metric.role == "loss"), None)
    partner = partner_of(scene, loss) if loss else None
    scene.charted = metrics = [metric for metric in scene.metrics if metric is not partner]
    chosen = next((index for index, metric in enumerate(metrics) if metric is scene.metric), 0)

    rows = max(1, min(height // _LEAST_HEIGHT, math.ceil(len(metrics) / 3)))
    columns = max(1, min(scene.width // _LEAST_WIDTH, math.ceil(len(metrics) / rows)))
    visible = scene.visible("grid", math.ceil(len(metrics) / columns), rows, chosen // columns)
    shown = range(visible.start * columns, min(len(metrics), visible.stop * columns))
    scene.page_rows |= {"metrics": rows * columns, "grid columns": columns}

    width = scene.width // columns
    lines: list[Line] = []
    for row in range(rows):
        tall = (height + row) // rows
        tiles = [
            (tile(scene, metrics[index], width - 2, tall, chosen=index == chosen), width)
            for index in shown[row * columns : (row + 1) * columns]
        ]
        lines += beside(tiles, tall)
    return lines, shown
