"""The bytes that turn one frame into the next.

Textual repaints a changed line from its left edge. Writing only the changed cells is what keeps a live
dashboard to a few kilobytes a second over SSH.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.color import ColorSystem

from runtop.tui.lines import Line, text_of
from runtop.tui.terminal.palette import Palette

_Cell = tuple[str, str]  # a character and its style
# ASCII and the screen's own glyphs. Terminals disagree about the widths of other characters.
_UNCERTAIN_WIDTH = re.compile("[^ -~°·×–•…←-↓↻─-◿✔✖\u2800-\u28ff]|[◽◾]")
_WORTH_A_JUMP = 6  # unchanged cells, which cost about as many bytes as moving past them


def changes(before: Sequence[Line], after: Sequence[Line], palette: Palette) -> str:
    """The two frames are of one size."""
    output = []
    for row, (old, new) in enumerate(zip(before, after, strict=True)):
        if old == new:
            continue
        cells = _cells(new)
        if _UNCERTAIN_WIDTH.search(text_of(old) + text_of(new)):
            output.append(f"\x1b[{row + 1}H\x1b[K{_styled(cells, palette)}")
            continue
        for start, end in _stretches(_cells(old), cells):
            output.append(f"\x1b[{row + 1};{start + 1}H{_styled(cells[start:end], palette)}")
    return "".join(output)


def _cells(line: Line) -> list[_Cell]:
    return [(character, span.style) for span in line for character in span.text]


def _stretches(old: list[_Cell], new: list[_Cell]) -> Iterator[tuple[int, int]]:
    changed = [column for column, (was, now) in enumerate(zip(old, new, strict=True)) if was != now]
    if changed:
        start = last = changed[0]
        for column in changed:
            if column - last > _WORTH_A_JUMP:
                yield start, last + 1
                start = column
            last = column
        yield start, last + 1


def _styled(cells: list[_Cell], palette: Palette) -> str:
    return "".join(
        palette.style(style).render(
            palette.text("".join(text for text, _ in run)), color_system=ColorSystem.STANDARD
        )
        for style, run in groupby(cells, lambda cell: cell[1])
    )
