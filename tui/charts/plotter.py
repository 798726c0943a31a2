"""The one door to plotext, whose kernel aborts the process on NaN and exhausts memory on a far point.

It is given only whole dots that lie on the canvas, so no logged value reaches it.
"""

from functools import lru_cache
from itertools import groupby
from typing import Any

Dot = tuple[int, int]  # from the left and from the bottom; a braille cell is two by four
Stroke = tuple[Dot, ...]
Cells = dict[tuple[int, int], int]  # the raised dots of the cell at (row from the top, column)

BLANK_BRAILLE = 0x2800
# A growing curve changes only its last piece, so the others come from the cache.
_PIECE_DOTS = 48


def load() -> None:
    import plotext

    plotext.terminal.limit(False, False)


def plot(strokes: list[Stroke], columns: int, rows: int) -> Cells:
    """Lines through the dots of each stroke, which go from left to right."""
    pieces: dict[int, list[Stroke]] = {}
    for stroke in strokes:
        inside = [(max(0, min(2 * columns - 1, x)), max(0, min(4 * rows - 1, y))) for x, y in stroke]
        joint: list[Dot] = []
        for index, dots in groupby(inside, lambda dot: dot[0] // _PIECE_DOTS):
            piece = (*joint, *dots)
            pieces.setdefault(index, []).append(_without_level_dots(piece))
            joint = [piece[-1]]
    cells: Cells = {}
    for parts in pieces.values():
        for place, bits in _plot_piece(tuple(parts), columns, rows).items():
            cells[place] = cells.get(place, 0) | bits
    return cells


def _without_level_dots(dots: Stroke) -> Stroke:
    """plotext's time goes by the point, and the middle of a level stretch adds nothing."""
    last = len(dots) - 1
    return tuple(
        dot
        for at, dot in enumerate(dots)
        if at in (0, last) or not dots[at - 1][1] == dot[1] == dots[at + 1][1]
    )


@lru_cache(maxsize=512)
def _plot_piece(strokes: tuple[Stroke, ...], columns: int, rows: int) -> Cells:
    dots = [dot for stroke in strokes for dot in stroke]
    figure = _figure(columns, rows)
    figure.clear.data()
    figure.ruler("x").lim(0, 2 * columns)
    figure.ruler("y").lim(0, 4 * rows)
    signal = figure.signal([x + 0.5 for x, _ in dots], [y + 0.5 for _, y in dots], marker="braille").lines()
    start = 0
    for stroke in strokes[:-1]:
        start += len(stroke)
        signal.line(start, False)
    figure.draw(signal)
    return {
        (row, column): ord(glyph) - BLANK_BRAILLE
        for row, text in enumerate(figure.build().string(colorless=True).splitlines())
        for column, glyph in enumerate(text.rstrip())
        if glyph != " "
    }


@lru_cache(maxsize=1)
def _figure(columns: int, rows: int) -> Any:
    """plotext has one figure, and setting it up takes as long as drawing on it."""
    import plotext

    load()
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.plot_size(columns, rows)
    figure.axes(False)
    for side in "xy":
        figure.ruler(side).ticks([])
        figure.ruler(side).alignment(lim="edge")
    return figure
