"""Keeps drawn charts, and spreads the drawing of new ones over frames so that no key waits for it."""

import time
from collections.abc import Hashable

from msgspec.structs import replace

from runtop.tui.charts.chart import Chart, Drawing, draw
from runtop.tui.store import remember

_SECONDS_A_FRAME = 0.012
_MOST_KEPT = 64


class Easel:
    def __init__(self) -> None:
        self.ready = False  # plotext takes as long to import as Textual, so the first frame goes without
        self.wanted = False  # a chart was put off in this frame
        self._spent = 0.0
        self._kept: dict[Hashable, tuple[Chart, Drawing | None]] = {}

    def begin_frame(self) -> None:
        self.wanted, self._spent = False, 0.0

    def drawing(self, subject: Hashable, chart: Chart) -> Drawing | None:
        """Of this chart or, when the frame's time is spent, of the previous one of this subject and size."""
        slot = subject, chart.width, chart.height
        if not self.ready:
            chart, self.wanted = replace(chart, sketch=True), True
        kept, drawing = self._kept.get(slot, (None, None))
        if kept == chart:
            return drawing
        if drawing and drawing.also_shows(chart):
            drawing = replace(drawing, chart=chart)
            self._kept[slot] = chart, drawing
            return drawing
        if self._spent > _SECONDS_A_FRAME:
            self.wanted = True
            return drawing
        started = time.perf_counter()
        drawing = draw(chart)
        self._spent += time.perf_counter() - started
        remember(self._kept, slot, (chart, drawing), _MOST_KEPT)
        return drawing
