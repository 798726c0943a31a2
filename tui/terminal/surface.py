"""The app's one widget. With a widget for each run or metric, an update would cost ten times as much."""

from collections.abc import Callable

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from runtop.tui.lines import Line, width_of
from runtop.tui.terminal.changes import changes
from runtop.tui.terminal.palette import Palette


class Surface(Widget):
    """Textual paints it whole: at first, and after a resize or a suspension."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Surface { width: 100%; height: 100%; }"

    def __init__(self, palette: Palette, write: Callable[[str], None]) -> None:
        super().__init__()
        self._palette = palette
        self._write = write
        self._lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        before, self._lines = self._lines, lines
        if before and len(before) == len(lines) and width_of(before[0]) == width_of(lines[0]):
            self._write(changes(before, lines, self._palette))
        else:
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        return [self.render_line(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        palette, line = self._palette, self._lines[y] if y < len(self._lines) else []
        return Strip(
            [Segment(palette.text(span.text), palette.style(span.style)) for span in line if span.text]
        )
