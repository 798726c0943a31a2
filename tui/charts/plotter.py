"""The one door to plotext, whose kernel aborts the process on NaN and exhausts memory on a far point.

It is given only whole dots that lie on the canvas, so no logged value reaches it.
"""

import math
from functools import cache
from itertools import groupby, product
from typing import Any

from runtop.tui.store import remember

Dot = tuple[int, int]  # from the left and from the bottom; a braille cell is two by four
Stroke = tuple[Dot, ...]
Cells = dict[tuple[int, int], int]  # the raised dots of the cell at (row from the top, column)

BLANK_BRAILLE = 0x2800
BITS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))  # of a braille cell, by x and then y
# A growing curve changes only its last piece, so the others come from the cache.
_PIECE_DOTS = 48
_MOST_PIECES = 768
_plotted: dict[tuple[tuple[Stroke, ...], int, int], Cells] = {}
_shapes: dict[Dot, list[Dot]] = {}  # of single lines, by how far they go


def load() -> None:
    import plotext

    plotext.terminal.limit(False, False)


def plot(strokes: list[Stroke], columns: int, rows: int) -> Cells:
    """Lines through the dots of each stroke, which go from left to right."""
    pieces: dict[int, list[Stroke]] = {}
    right, top = 2 * columns - 1, 4 * rows - 1
    for stroke in strokes:
        inside = [
            (x, y) if 0 <= x <= right and 0 <= y <= top else (max(0, min(right, x)), max(0, min(top, y)))
            for x, y in stroke
        ]
        joint: list[Dot] = []
        for index, dots in groupby(inside, lambda dot: dot[0] // _PIECE_DOTS):
            piece = (*joint, *dots)
            pieces.setdefault(index, []).append(_without_level_dots(piece))
            joint = [piece[-1]]
    if not pieces:
        return {}
    *earlier, last = map(tuple, pieces.values())
    return _overlaid(*(_piece(parts, columns, rows) for parts in earlier), _last_piece(last, columns, rows))


def _overlaid(first: Cells, *others: Cells) -> Cells:
    cells = first.copy()
    for other in others:
        for place, bits in other.items():
            cells[place] = cells.get(place, 0) | bits
    return cells


def _last_piece(strokes: tuple[Stroke, ...], columns: int, rows: int) -> Cells:
    """A new point moves the last dot or adds one, so as a rule only the line to it has to be plotted."""
    *earlier, last = strokes
    if len(last) < 4:
        return _piece(strokes, columns, rows)
    settled = (*earlier, last[:-1])
    if (settled, columns, rows) not in _plotted and (
        shorter := _plotted.get(((*earlier, last[:-2]), columns, rows))
    ):
        longer = _overlaid(shorter, _segment(last[-3], last[-2], columns, rows))
        remember(_plotted, (settled, columns, rows), longer, _MOST_PIECES)
    return _overlaid(_piece(settled, columns, rows), _segment(last[-2], last[-1], columns, rows))


def _segment(start: Dot, end: Dot, columns: int, rows: int) -> Cells:
    """A line has one shape anywhere, unless it passes midway between two dots, where rounding decides."""
    across, up = end[0] - start[0], end[1] - start[1]
    if max(abs(across), abs(up)) // (math.gcd(across, up) or 1) % 2 == 0:
        return _piece(((start, end),), columns, rows)
    if (shape := _shapes.get((across, up))) is None:
        dots = _dots_in(_plot_piece(((start, end),), columns, rows), rows)
        shape = [(x - start[0], y - start[1]) for x, y in dots]
    remember(_shapes, (across, up), shape, _MOST_PIECES)
    cells: Cells = {}
    for x, y in ((start[0] + x, start[1] + y) for x, y in shape):
        place = rows - 1 - y // 4, x // 2
        cells[place] = cells.get(place, 0) | BITS[x % 2][y % 4]
    return cells


def _dots_in(cells: Cells, rows: int) -> list[Dot]:
    return [
        (2 * column + x, 4 * (rows - 1 - row) + y)
        for (row, column), bits in cells.items()
        for x, y in product(range(2), range(4))
        if bits & BITS[x][y]
    ]


def _piece(strokes: tuple[Stroke, ...], columns: int, rows: int) -> Cells:
    key = strokes, columns, rows
    cells = _plotted.get(key) or _plot_piece(*key)
    remember(_plotted, key, cells, _MOST_PIECES)
    return cells


def _without_level_dots(dots: Stroke) -> Stroke:
    """plotext's time goes by the point, and the middle of a level stretch adds nothing."""
    trios = zip(dots, dots[1:], dots[2:], strict=False)
    turns = [dot for before, dot, after in trios if not before[1] == dot[1] == after[1]]
    return (dots[0], *turns, dots[-1]) if len(dots) > 1 else dots


def _plot_piece(strokes: tuple[Stroke, ...], columns: int, rows: int) -> Cells:
    dots = [dot for stroke in strokes for dot in stroke]
    figure = _figure()
    figure.clear.data()
    figure.plot_size(columns, rows)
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


@cache
def _figure() -> Any:
    """plotext has one figure, and setting it up takes as long as drawing on it."""
    import plotext

    load()
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.axes(False)
    for side in "xy":
        figure.ruler(side).ticks([])
        figure.ruler(side).alignment(lim="edge")
    return figure
