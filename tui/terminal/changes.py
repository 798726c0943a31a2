"""The bytes that turn one frame into the next.

Textual repaints a changed line from its left edge. Writing only the changed cells is what keeps a live
dashboard to a few kilobytes a second over SSH.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, groupby
from operator import ne, or_

from rich.color import ColorSystem

from runtop.tui.lines import Line, text_of
from runtop.tui.terminal.palette import Palette

# ASCII and the screen's own glyphs. Terminals disagree about the widths of other characters.
_UNCERTAIN_WIDTH = re.compile("[^ -~°·×–•…←-↓↻─-◿✔✖\u2800-\u28ff]|[◽◾]")
_WORTH_A_JUMP = 6  # unchanged cells, which cost about as many bytes as moving past them


def changes(before: Sequence[Line], after: Sequence[Line], palette: Palette) -> str:
    """The two frames are of one size."""
    output = []
    for row, (old, new) in enumerate(zip(before, after, strict=True)):
        if old == new:
            continue
        old_text, text, styles = text_of(old), text_of(new), _styles(new)
        if _UNCERTAIN_WIDTH.search(old_text + text):
            output.append(f"\x1b[{row + 1}H\x1b[K{_styled(text, styles, palette)}")
            continue
        differs = map(or_, map(ne, old_text, text), map(ne, _styles(old), styles))
        for start, end in _stretches(list(compress(count(), differs))):
            output.append(
                f"\x1b[{row + 1};{start + 1}H{_styled(text[start:end], styles[start:end], palette)}"
            )
    return "".join(output)


def _styles(line: Line) -> list[str]:
    """Of each character."""
    styles: list[str] = []
    for span in line:
        styles += [span.style] * len(span.text)
    return styles


def _stretches(changed: list[int]) -> Iterator[tuple[int, int]]:
    if changed:
        start = last = changed[0]
        for column in changed:
            if column - last > _WORTH_A_JUMP:
                yield start, last + 1
                start = column
            last = column
        yield start, last + 1


def _styled(text: str, styles: list[str], palette: Palette) -> str:
    output, start = [], 0
    for style, run in groupby(styles):
        end = start + len(list(run))
        output.append(
            palette.style(style).render(palette.text(text[start:end]), color_system=ColorSystem.STANDARD)
        )
        start = end
    return "".join(output)
