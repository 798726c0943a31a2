"""Axes with round ticks, whose limits move in notches so that a new point seldom moves the picture."""

import math

from msgspec import Struct

_LARGEST = 1e300  # differences of larger numbers overflow
_SMALLEST = 1e-290
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86400


class Axis(Struct, frozen=True):
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """0 at the low end and 1 at the high; finite for any finite value."""
        if self.logarithmic:
            if value <= 0:
                return -1.0
            return (math.log(value) - math.log(self.low)) / (math.log(self.high) - math.log(self.low))
        share = (value - self.low) / (self.high - self.low)
        return -1.0 if share < -1 else share if share < 2 else 2.0


def value_axis(low: float, high: float, rows: int, *, logarithmic: bool) -> Axis:
    """On a logarithmic axis `low` must be positive."""
    floor = _SMALLEST if logarithmic else -_LARGEST
    low, high = (max(floor, min(_LARGEST, limit)) for limit in (low, high))
    size = max(abs(low), abs(high))
    if high - low <= max(size * 1e-9, _SMALLEST):
        margin = size / 10 if size >= _SMALLEST else 1.0
        low, high = low - margin, high + margin
    if logarithmic and high > 5 * low:
        return _decades(low, high, max(2, min(8, (rows + 1) // 2)))
    bottom, top, step = _on_whole_rows(low, high, rows)
    if logarithmic:
        bottom = max(bottom, low * 0.8)
    ticks = _multiples(bottom, top, step)
    size = max(map(abs, ticks), default=size)
    return Axis(bottom, top, tuple((tick, _label(tick, step, size)) for tick in ticks), logarithmic)


def x_axis(low: float, high: float, columns: int, *, is_time: bool, exact: bool) -> Axis:
    """Steps or seconds. Unless the limits are `exact`, room is left for the next points."""
    if high - low < 1:
        margin = max(1.0, abs(low) * 1e-9)
        low, high = low - margin, high + margin
    if not exact:
        notch = max(1.0, _round_up((high - low) / 60))
        low, high = math.floor(low / notch) * notch, math.ceil(high / notch) * notch

    def spacing(label: str) -> float:
        return max(1.0, (high - low) * (len(label) + 4) / max(1, columns), (high - low) / 10)

    if is_time:
        roomy = (step for step in _TIME_STEPS if step >= spacing(clock((high // step - 1) * step)))
        step = next(roomy, _DAY * _round_up(spacing(clock(high // _DAY * _DAY)) / _DAY))
        return Axis(low, high, tuple((tick, clock(tick)) for tick in _multiples(low, high, step)))
    step = _round_up(spacing(f"{max(abs(low), abs(high)):,.0f}"))
    return Axis(low, high, tuple((x, f"{x:,.0f}") for x in _multiples(low, high, step)))


def clock(seconds: float) -> str:
    """To the second: 45s, 2m30s, 3h, 1d6h5m."""
    rest, parts = round(max(0, seconds)), []
    for size, unit in ((_DAY, "d"), (3600, "h"), (60, "m"), (1, "s")):
        count, rest = divmod(rest, size)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0"


def _on_whole_rows(low: float, high: float, rows: int) -> tuple[float, float, float]:
    """The tightest limits, and their tick step, that put every tick in the middle of a row."""
    least = 1 if rows < 7 else max(2, rows // 8)
    power = math.floor(math.log10((high - low) / rows))
    steps = [lead * 10.0 ** (power + more) for more in range(4) for lead in (1, 2, 5)]
    scales = sorted((step / apart, step) for step in steps for apart in range(least, least + 5))
    fitting = []
    for row, step in scales:
        bottom = (math.floor(low / row + 0.5) - 0.5) * row
        if high <= (top := bottom + rows * row):
            fitting.append((bottom, top, step))
            if len(_multiples(bottom, top, step)) >= min(rows, 2 if rows < 9 else 3):
                return fitting[-1]
    return fitting[0] if fitting else (low, high, steps[-1])  # one row cannot always centre a tick


def _decades(low: float, high: float, most: int) -> Axis:
    first, last = math.floor(math.log10(low) * 10) / 10, math.ceil(math.log10(high) * 10) / 10
    low, high = 10.0**first, 10.0**last
    stride = max(1, math.ceil((last - first) / most))
    leads = (1, 2, 5) if (last - first) * 3 <= most + 2 or last - first < 2 else (1,)
    powers = [power for power in range(math.floor(first), math.ceil(last) + 1) if power % stride == 0]
    ticks = [lead * 10.0**power for power in powers for lead in leads]
    return Axis(low, high, tuple((y, _label(y, y, y)) for y in ticks if low <= y <= high), logarithmic=True)


def _round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(lead * power for lead in (1, 2, 5, 10) if lead * power >= value * (1 - 1e-12))


def _multiples(low: float, high: float, step: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return [count * step for count in range(first, last + 1)]


def _label(value: float, step: float, size: float) -> str:
    """With as many digits as tell ticks `step` apart, in the notation that suits numbers of this `size`."""
    if value == 0:
        return "0"
    power, suffix = math.floor(math.log10(max(size, step)) + 1e-9), ""
    if power < -3 or power >= 15:
        suffix = f"e{power}"
    elif power >= 4:
        power -= power % 3
        suffix = "kMGT"[power // 3 - 1]
    else:
        power = 0
    decimals = max(0, power - math.floor(math.log10(step) + 1e-9))
    return f"{value / 10.0**power:.{decimals}f}{suffix}"
