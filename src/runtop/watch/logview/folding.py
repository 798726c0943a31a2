"""Turn lines into rows: redraws collapse, and repeats, arrays and giant lines fold."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from runtop.model.snapshot import LogRow
from runtop.watch.logview.levels import Level, level_of
from runtop.watch.logview.lines import Line

GIANT = 1000  # characters
_SUMMARY = 48
_ARRAY_LINES = 3  # fewer are left as they are
_REPEATS_WITHIN = 100  # rows
_NONFINITE = re.compile(r"\b(?:nan|inf)\b")


@dataclass
class Row:
    offset: int
    lines: list[tuple[int, Line]]  # with their offsets
    kind: Literal["repeats", "redraws", "array"] = "repeats"
    ranks: set[int | None] = field(default_factory=set)
    opened_from: int | None = None
    whole_level: Level | None = None  # of the line that this is a wrapped piece of

    @cached_property
    def level(self) -> Level:
        if self.whole_level:
            return self.whole_level
        levels = {_level_of(line.text) for _, line in self.lines[: 1 if self.kind == "repeats" else None]}
        return "error" if "error" in levels else "warning" if "warning" in levels else "plain"

    def holds(self, lower_case: str) -> bool:
        return any(lower_case in line.text.lower() for _, line in self.lines)

    @cached_property
    def shown(self) -> LogRow:
        text = self.lines[-1 if self.kind == "redraws" else 0][1].text
        folded = True
        if self.kind == "array":
            text = _summary(" ".join(line.text for _, line in self.lines), f"{len(self.lines):,} lines")
        elif len(text) > GIANT and self.opened_from is None:
            text = _summary(text, f"{len(text):,} characters")
        else:
            folded = False
        repeats = len(self.lines) if self.kind == "repeats" else 1
        return LogRow(self.offset, text, self.level, repeats, folded, self.opened_from)

    def expand(self, width: int) -> Iterator["Row"]:
        """A wrapped piece's offset is past its line's by its count of characters: unique, and in the line."""
        for offset, line in self.lines:
            level = level_of(line.text.encode())
            step = max(1, width // 2 if _has_wide_characters(line.text) else width)
            for start in range(0, len(line.text) or 1, step):
                piece = [(offset + start, Line(line.text[start : start + step], ""))]
                yield Row(offset + start, piece, opened_from=self.offset, whole_level=level)


def _level_of(text: str) -> Level:
    return _level_of_short(text) if len(text) <= GIANT else level_of(text.encode())


@lru_cache(maxsize=256)  # the last page is folded again for every new line
def _level_of_short(text: str) -> Level:
    return level_of(text.encode())


def fold(lines: Iterable[tuple[int, Line]]) -> list[Row]:
    rows: list[Row] = []
    by_gist: dict[str, int] = {}  # the index of the last row that a rank began with it
    for offset, line in lines:
        if rows and _extend(rows[-1], line):
            row = rows[-1]
        elif (index := by_gist.get(line.gist)) is not None and _is_echo(rows, index, line):
            row = rows[index]
        else:
            if line.rank is not None:
                by_gist[line.gist] = len(rows)
            rows.append(row := Row(offset, []))
        row.lines.append((offset, line))
        row.ranks.add(line.rank)
    return [each for row in rows for each in _unfold_if_short(row)]


def _extend(row: Row, line: Line) -> bool:
    """Whether the line goes on with the row before it, whose kind it then settles."""
    last = row.lines[-1][1]
    may_change = len(row.lines) == 1
    if row.kind == "array":
        return line.in_array or (not line.text and last.text.endswith((",", "]")) and _is_open(row))
    if line.in_array and may_change and (last.opens_array or (last.in_array and last.text.endswith(","))):
        row.kind = "array"
        return True
    if line.bar and line.bar == last.bar:
        row.kind = "redraws"
        return True
    is_new_rank = line.rank is None or line.rank not in row.ranks
    return row.kind == "repeats" and bool(line.gist.strip()) and line.gist == last.gist and is_new_rank


def _is_open(row: Row) -> bool:
    if row.lines[-1][1].text.endswith(","):
        return True
    return sum(line.text.count("[") - line.text.count("]") for _, line in row.lines) > 0


def _is_echo(rows: list[Row], index: int, line: Line) -> bool:
    """Ranks' lines interleave, so another rank may say the same some rows later."""
    row = rows[index]
    is_near = len(rows) - index <= _REPEATS_WITHIN
    return is_near and row.kind == "repeats" and line.rank is not None and line.rank not in row.ranks


def _unfold_if_short(row: Row) -> list[Row]:
    if row.kind == "array" and len(row.lines) < _ARRAY_LINES:
        return [Row(offset, [(offset, line)]) for offset, line in row.lines]
    return [row]


def _summary(text: str, extent: str) -> str:
    nonfinite = _NONFINITE.findall(text)
    notes = [extent]
    for spelling, name in (("nan", "NaN"), ("inf", "Inf")):
        if count := nonfinite.count(spelling):
            notes.append(f"{count:,} {name}")
    start = " ".join(text[: 8 * _SUMMARY].split())[:_SUMMARY]
    return f"{start} ... ({', '.join(notes)})"


def _has_wide_characters(text: str) -> bool:
    return not text.isascii() and any(unicodedata.east_asian_width(each) in "WF" for each in set(text))
