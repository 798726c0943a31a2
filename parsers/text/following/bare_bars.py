"""Which of the bars that say nothing of what they count is training's."""

from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.redraws import is_unfinished, seconds_of
from runtop.parsers.text.following.stream import Standing, Stream
from runtop.parsers.text.template import Row

_FASTEST_TRAINING = 1000  # steps a second; a faster bar counts bytes or rows


def could_be_training(bar: Stream) -> bool:
    return len(bar.held) > 1 and not _is_too_fast(bar.held[-1].row)


def _is_too_fast(bar: Row) -> bool:
    rates = (bar.value(field) for field in bar.template.fields if (field.unit or "").endswith("/s"))
    return any(rate >= _FASTEST_TRAINING for rate in rates)


def interrupted_bar(bars: list[Stream], line: Stream, row: Row, pace: Pace) -> Stream | None:
    """Among bars that say nothing of what they count, the one that a line of metrics shows to be training."""
    pacer = pace.pacer
    since = pacer.last.offset if pacer and pacer.last and pacer.is_bar else -1
    if line.standing not in (Standing.UNCOUNTED, Standing.TRAINING) or line.is_bar:
        return None
    recent = line.last.offset if line.last else -1
    for bar in sorted(bars, key=lambda bar: -seconds_of(bar.held[-1].row)):
        newest, counter = bar.held[-1].row, bar.held[-1].row.template.step
        if counter is None or bar.held[0].row.offset < since or newest.offset < recent:
            continue
        if row.template.step:
            if (
                is_unfinished(newest)
                and since < 0
                and abs(row.count(row.template.step) - newest.count(counter)) <= 1
            ):
                return bar
        elif _is_under_way(bar, pace) or (pacer is None and _follows_an_epoch(bar, row)):
            return bar
    return None


def _follows_an_epoch(bar: Stream, row: Row) -> bool:
    return bar.held[0].epoch is not None and row.template.epoch is None and could_be_training(bar)


def _is_under_way(bar: Stream, pace: Pace) -> bool:
    """A chore's may have no total or stop short of it, but is over once an epoch has begun below it."""
    newest, _, epoch = bar.held[-1]
    may_be_a_chore = bar.key.total is None or _is_too_fast(newest)
    return is_unfinished(newest) and not (may_be_a_chore and epoch != pace.epoch)
