"""Names of runs, metrics and files, cut so that they can still be told apart."""

import os
import re
from collections import defaultdict
from functools import lru_cache

from rich.cells import cell_len, set_cell_size

from runtop.tui.lines import Span, put

_LEAST_TO_SPLIT = 7
_LEAST_HEAD = 3
_WORD_AT_END = re.compile(r"(?:[^\W_]|(?<=\d)\.){1,8}$")


def put_name(name: str, style: str, width: int, among: frozenset[str] = frozenset()) -> Span:
    """Exactly `width` cells. `among` holds the names that this one is listed with."""
    return put(_cut(name, width, among), style, width)


def snug_name(name: str, style: str, most: int, among: frozenset[str] = frozenset()) -> Span:
    """As `put_name`, but not padded."""
    span = put(_cut(name, most, among), style)
    return span if span.width <= most else put(span.text, style, most)


def _cut(name: str, width: int, among: frozenset[str]) -> str:
    whole = put(name)
    if whole.width <= width or width < _LEAST_TO_SPLIT:
        return whole.text
    return _told_apart(among, width).get(whole.text) or _without_middle(whole.text, width)


@lru_cache(maxsize=64)
def _told_apart(names: frozenset[str], width: int) -> dict[str, str]:
    """Those that would read the same without their middles lose the start that they share instead."""
    texts = (span.text for span in map(put, names) if span.width > width)
    short = {text: _without_middle(text, width) for text in texts}
    rests: dict[str, str] = {}
    for alike in _alike(short):
        rests |= _without_shared_start(alike)
        short |= {name: _filled(name, rests[name], width) for name in alike}
    for alike in _alike(short):  # they differ at the end as well
        short |= {name: _without_middle(rests.get(name, name), width) for name in alike}
    return short


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _without_shared_start(names: list[str]) -> dict[str, str]:
    """The word in which they begin to differ stays whole."""
    start = len(_WORD_AT_END.sub("", os.path.commonprefix(names)))  # noqa: RUF071
    return {name: f"…{name[start:]}" if start else name for name in names}


def _filled(name: str, rest: str, width: int) -> str:
    """As much of `rest` as fits, after as much of the name's start."""
    spare = width - cell_len(rest)
    head = set_cell_size(name, spare).rstrip() if spare >= _LEAST_HEAD else ""
    return put(head + rest, "", width).text.rstrip()


def _without_middle(text: str, width: int) -> str:
    """The names of one sweep differ at either end, and a path says most at its end."""
    if cell_len(text) <= width:
        return text
    share = 3 if "/" in text and not text.startswith("…") else 2
    head = set_cell_size(text, (width - 1) // share).rstrip()
    tail = set_cell_size(text[::-1], width - 1 - cell_len(head)).rstrip()[::-1]
    return f"{head}…{tail}"
