"""Styled lines of text, and ways to lay them out. All that is shown passes through `put`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from rich.cells import cell_len, chop_cells, set_cell_size

from runtop.model.formatting import inert

_NUMBER_AT_END = re.compile(r"(?<![\w.,])\d[\d.,e+-]{0,30}$")
_NUMBER_GOES_ON = re.compile(r"[.,e+-]{0,2}\d|[kMGT]\b")


class Target(NamedTuple):
    """What a click on a span is aimed at."""

    kind: Literal["run", "metric", "banner", "alert", "log", "plot", "key"]
    name: str = ""
    number: int = 0


class Span(Struct, frozen=True, gc=False):
    text: str
    style: str  # as Rich spells it
    width: int  # in cells
    target: Target | None = None


Line = list[Span]
_width, _text = attrgetter("width"), attrgetter("text")


def put(text: str, style: str = "", width: int | None = None, *, right: bool = False) -> Span:
    """Inert text, cut or padded to `width` if there is one."""
    if text.isascii() and text.isprintable():
        cells = len(text)
    else:
        text = _drawable(text)
        cells = _cells(text)
    if width is None or width == cells:
        return Span(text, style, cells)
    if width <= 0:
        return Span("", style, 0)
    if cells > width:
        if _cells(text.rstrip()) <= width:  # only blanks are lost
            return Span(set_cell_size(text, width), style, width)
        return Span(set_cell_size(_shortened(text, width - 1) + "…", width), style, width)
    return Span(" " * (width - cells) + text if right else text + " " * (width - cells), style, width)


@lru_cache(maxsize=256)
def gap(width: int = 1) -> Span:
    return Span(" " * width, "", max(0, width))


def width_of(line: Line) -> int:
    return sum(map(_width, line))


def widest(texts: Iterable[str]) -> int:
    return max((_cells(_drawable(text)) for text in texts), default=0)


def text_of(line: Line) -> str:
    return "".join(map(_text, line))


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells."""
    spare = width - width_of(line)
    if spare >= 0:
        return [*line, gap(spare)] if spare else line
    kept = []
    for span in line:
        if span.width > width:
            kept.append(replace(put(span.text, span.style, width), target=span.target))
            break
        kept.append(span)
        width -= span.width
    return kept


def spread(left: Line, right: Line, width: int) -> Line:
    """One at each end; `left` gives way."""
    return fit([*fit(left, max(0, width - width_of(right))), *right], width)


def joined(parts: Iterable[Line], separator: Span, width: int) -> Line:
    """The leading parts that fit whole."""
    line: Line = []
    for part in filter(None, parts):
        longer = [*line, separator, *part] if line else part
        if width_of(longer) > width:
            break
        line = longer
    return line


def flowed(parts: Iterable[Line], separator: Span, width: int) -> list[Line]:
    """All the parts, on as many lines as they need."""
    lines: list[Line] = []
    for part in parts:
        if lines and width_of(lines[-1]) + separator.width + width_of(part) <= width:
            lines[-1] = [*lines[-1], separator, *part]
        else:
            lines.append(part)
    return lines


def wrapped(text: str, style: str, width: int) -> list[Line]:
    width = max(2, width)
    words = ([put(piece, style)] for word in _drawable(text).split() for piece in chop_cells(word, width))
    return [[put(text_of(line), style)] for line in flowed(words, gap(), width)]


def padded(lines: Sequence[Line], height: int) -> list[Line]:
    """Exactly `height` lines."""
    return [*lines[: max(0, height)], *([] for _ in range(height - len(lines)))]


def beside(blocks: Sequence[tuple[Sequence[Line], int]], height: int) -> list[Line]:
    """Blocks side by side, each with its width."""
    rows = padded([], height)
    for lines, width in blocks:
        for row, line in zip(rows, padded(lines, height), strict=True):
            row += fit(line, width)
    return rows


def indented(lines: Iterable[Line], width: int = 1) -> list[Line]:
    return [[gap(width), *line] for line in lines]


def aimed(line: Line, target: Target) -> Line:
    return [Span(span.text, span.style, span.width, target) for span in line]


def target_at(line: Line, column: int) -> Target | None:
    for span in line:
        column -= span.width
        if column < 0:
            return span.target
    return None


def table(rows: Sequence[Sequence[Span]], right: Iterable[int] = ()) -> list[Line]:
    """Columns as wide as their contents. `right` lists those that are aligned to the right."""
    widths = [max(span.width for span in column) for column in zip(*rows, strict=True)]
    right = set(right)
    return [
        [
            part
            for index, (span, width) in enumerate(zip(row, widths, strict=True))
            if width
            for part in (gap(2 if index else 1), put(span.text, span.style, width, right=index in right))
        ]
        for row in rows
    ]


def _drawable(text: str) -> str:
    """Inert, and without the emoji joiners and selectors whose widths terminals disagree about."""
    text = inert(text)
    return text if text.isascii() else text.replace("\u200d", "").replace("\ufe0f", "")


def _shortened(text: str, width: int) -> str:
    """A number goes whole or not at all: what is left of 1187 must not read as 11."""
    kept = set_cell_size(text, width)
    return _NUMBER_AT_END.sub("", kept) if _NUMBER_GOES_ON.match(text, len(kept)) else kept


def _cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)
