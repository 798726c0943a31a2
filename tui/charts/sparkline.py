"""A series in one line, and a share as a bar."""

import math
from collections.abc import Sequence
from functools import lru_cache

from runtop.model.kinds import Role
from runtop.model.snapshot import Bin
from runtop.tui import theme
from runtop.tui.charts.canvas import spans_of
from runtop.tui.charts.chart import SPEEDS, STEADY_RANGE
from runtop.tui.lines import Line, gap, put

_LEVELS = "▁▂▃▄▅▆▇"  # a full block would run into the line above
_SPIKE_RANGES = 4  # so many usual ranges from its bin's mean, a value is shown in the mean's place


@lru_cache(maxsize=256)
def sparkline(bins: tuple[Bin, ...], width: int, role: Role | None) -> Line:
    """`bins` are at most `width`, and are stretched over it."""
    if not bins or width < 1:
        return [gap(width)]
    values, colour = _telling_values(bins), theme.ROLE_COLOURS[role]
    finite = [value for value in values if not math.isnan(value)]
    low, high = min(finite, default=0.0), max(finite, default=0.0)
    if role in SPEEDS:
        least = high - abs(high) * STEADY_RANGE
        low, high = min(low, least), high + max(0, low - least)  # a steady speed is at half height
    elif len(finite) >= 8 and (later := max(finite[1:])) > low:
        high = min(high, later + (later - low) / 5)  # or the first steps would flatten all the rest
    cells = []
    for each, value in zip(bins, values, strict=True):
        if each.nonfinite or math.isnan(value):
            cells.append(("×", theme.BAD))
        elif extent := high / 2 - low / 2:
            cells.append((level((value / 2 - low / 2) / extent), colour))
        else:
            cells.append((level(0.5 if value else 0), colour))
    return spans_of([cells[column * len(cells) // width] for column in range(width)])


def level(share: float) -> str:
    return _LEVELS[round(_clamped(share) * (len(_LEVELS) - 1))]


def bar(share: float, width: int, style: str) -> Line:
    halves = round(_clamped(share) * width * 2)
    done = "━" * (halves // 2) + "╸" * (halves % 2)
    return [put(done, style), put("─" * (width - len(done)), theme.FAINT)]


def _clamped(share: float) -> float:
    return max(0.0, min(1.0, share))


def _telling_values(bins: Sequence[Bin]) -> list[float]:
    """A bin's mean, or its spike. An extreme at the level of the bin before is only the past of a change."""
    ranges = sorted(each.high - each.low for each in bins if not math.isnan(each.mean))
    far = _SPIKE_RANGES * ranges[len(ranges) // 2] if ranges else 0.0
    values = []
    for before, each in zip((None, *bins), bins, strict=False):
        extreme = each.high if each.high - each.mean >= each.mean - each.low else each.low
        is_past = before is not None and abs(extreme - before.mean) <= far
        values.append(extreme if abs(extreme - each.mean) > far and not is_past else each.mean)
    if len(bins) > 1 and _is_just_begun(bins[-1], bins[-2]):
        values[-1] = bins[-2].mean
    return [value if math.isfinite(value) else math.nan for value in values]


def _is_just_begun(last: Bin, before: Bin) -> bool:
    """A few ordinary points are noisier than a full bin's mean, and would look like a change."""
    return 3 * last.count < before.count and before.low <= last.mean <= before.high
