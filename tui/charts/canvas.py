"""The plotting area of a chart: envelopes at the back, lines over them, marks on top."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from runtop.model.snapshot import Bin
from runtop.tui import theme
from runtop.tui.charts import plotter
from runtop.tui.charts.axes import Axis
from runtop.tui.charts.plotter import BITS, BLANK_BRAILLE, Cells, Dot, Stroke
from runtop.tui.lines import Line, Span

_EMPTY = (" ", "")
_glyph, _style = itemgetter(0), itemgetter(1)


class Canvas:
    def __init__(self, x: Axis, y: Axis, columns: int, rows: int) -> None:
        self._x, self._y = x, y
        self._columns, self._rows = columns, rows
        self._grid = [[_EMPTY] * columns for _ in range(rows)]
        self._lines_in: dict[tuple[int, int], int] = {}

    def column_of(self, x: float) -> int:
        return self._dot_x(x) // 2

    def row_of(self, y: float) -> int:
        return self._rows - 1 - self._dot_y(y) // 4

    def envelope(self, bins: Sequence[Bin], colour: str) -> None:
        """Each bin's range: stippled, so that noise is a haze behind the line, but solid for a spike."""
        share, tall = self._y.share, 4 * self._rows
        ranges = [
            (self._dot_x(middle(each)), _dot_at(bottom, tall), _dot_at(top, tall))
            for each in bins
            if (top := share(each.high)) >= 0
            and (bottom := share(each.low)) <= 1
            and not math.isnan(each.mean)
        ]
        if not ranges:
            return
        usual = sorted(high - low for _, low, high in ranges)[len(ranges) * 9 // 10]
        haze: Cells = {}
        spikes: Cells = {}
        for x, low, high in ranges:
            is_spike = high - low > 2 * usual + 4
            cells = spikes if is_spike else haze
            for level, bits in _upright(x % 2, low, high, is_spike):
                place = self._rows - 1 - level, x // 2
                cells[place] = cells.get(place, 0) | bits
        self._paint(haze, f"dim {colour}")
        self._paint(spikes, colour)

    def line(self, bins: Sequence[Bin], colour: str, *, shares: bool) -> None:
        """It breaks at NaN and off the chart. One that `shares` takes turns with the lines beneath it."""
        strokes: list[Stroke] = [
            tuple([self._dot(each) for each in stretch])
            for is_drawn, stretch in groupby(bins, lambda each: self._is_inside(each.smooth))
            if is_drawn
        ]
        cells = plotter.plot(strokes, self._columns, self._rows)
        for place in cells:
            self._lines_in[place] = self._lines_in.get(place, 0) * shares + 1
        self._paint(
            {place: bits for place, bits in cells.items() if sum(place) // 2 % self._lines_in[place] == 0},
            colour,
        )
        for stroke in strokes:
            if len(stroke) == 1:  # one dot is too easily missed
                self._grid[self._rows - 1 - stroke[0][1] // 4][stroke[0][0] // 2] = "•", colour

    def points(self, bins: Sequence[Bin], colour: str) -> None:
        for each in bins:
            if self._is_inside(each.smooth):
                self._grid[self.row_of(each.smooth)][self.column_of(middle(each))] = "•", colour

    def label(self, bins: Sequence[Bin], digit: str, colour: str) -> None:
        """At the line's end, or left of the labels that are there already."""
        if last := next((each for each in reversed(bins) if self._is_inside(each.smooth)), None):
            row, column = self._grid[self.row_of(last.smooth)], self.column_of(middle(last))
            while column and row[column][0].isdigit():
                column -= 1
            row[column] = digit, f"bold {colour}"

    def exceptions(self, bins: Sequence[Bin], colour: str) -> None:
        """Marks for the values that have no place on the axis."""
        for each in bins:
            if each.nonfinite:
                self._grid[0][self.column_of(middle(each))] = "×", theme.BAD
            elif self._y.share(each.high) > 1 + 1e-9:
                self._grid[0][self.column_of(middle(each))] = "↑", colour
            elif self._y.share(each.low) < -1e-9:
                self._grid[-1][self.column_of(middle(each))] = "↓", colour

    def rule(self, x: float, glyph: str, style: str) -> None:
        """A vertical line, behind whatever is there."""
        column = self.column_of(x)
        for row in self._grid:
            if row[column] is _EMPTY or row[column][1].startswith("dim"):
                row[column] = glyph, style

    def lines(self) -> list[Line]:
        return [spans_of(row) for row in self._grid]

    def _is_inside(self, value: float) -> bool:
        return not math.isnan(value) and -1e-9 <= self._y.share(value) <= 1 + 1e-9

    def _dot(self, of: Bin) -> Dot:
        return self._dot_x(middle(of)), self._dot_y(of.smooth)

    def _paint(self, cells: Cells, style: str) -> None:
        for (row, column), bits in cells.items():
            self._grid[row][column] = chr(BLANK_BRAILLE + bits), style

    def _dot_x(self, x: float) -> int:
        return _dot_at(self._x.share(x), 2 * self._columns)

    def _dot_y(self, y: float) -> int:
        return _dot_at(self._y.share(y), 4 * self._rows)


def _dot_at(share: float, dots: int) -> int:
    dot = int(share * dots)
    return 0 if dot < 0 else dot if dot < dots else dots - 1


@lru_cache(maxsize=2048)
def _upright(side: int, low: int, high: int, is_solid: bool) -> tuple[tuple[int, int], ...]:
    """The raised dots of a range on one side of a column, for each cell from the bottom."""
    cells: dict[int, int] = {}
    for y in range(low, high + 1) if is_solid else (*range(low + (low + side) % 2, high, 2), low, high):
        cells[y // 4] = cells.get(y // 4, 0) | BITS[side][y % 4]
    return tuple(cells.items())


def middle(of: Bin) -> float:
    return (of.start + of.end) / 2


def spans_of(cells: Sequence[tuple[str, str]]) -> Line:
    """From the screen's own glyphs, one to a cell, each with its style."""
    return [
        Span(text := "".join(map(_glyph, run)), style, len(text)) for style, run in groupby(cells, _style)
    ]
