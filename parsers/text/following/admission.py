"""Whether a kind of line is a measurement that recurs, or something said once."""

from itertools import pairwise

from runtop.model.roles import is_validation, role_of, words_of
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Standing, Stream
from runtop.parsers.text.template import Row, Weight

_LONG_BAR_SECONDS = 120
_FASTEST_TRAINING = 1000  # steps a second; a faster bar counts bytes or rows
_LINES_WITHOUT_A_PACER = 20


def is_admitted(stream: Stream, pace: Pace) -> bool:
    """Judged from the lines that `stream` holds, the newest included."""
    key, held, pacer = stream.key, stream.held, pace.pacer
    if key.kind == "bare bar":
        return pacer is None and seconds_of(held[-1].row) >= _LONG_BAR_SECONDS and could_be_training(stream)
    if held[-1].row.template.shape == "pattern" or key.kind == "carried":
        return True
    if stream.weight is Weight.STRONG:
        if key.counter or (len(held) > 1 and (key.has_epoch or _moved_on(stream) or _changed(stream))):
            return True
        if pacer is None:
            return key.has_epoch
        return key.is_evaluation and not _is_closing(held[-1].row)
    if key.counter or key.has_epoch:
        counts = [reading.counter for line in held if (reading := pace.reading(line.row, None))]
        rises = sum(later > earlier for earlier, later in pairwise(counts))
        if key.counter == "batch" and not key.has_epoch and not _has_a_role(held[-1].row, "lr", "grad_norm"):
            return (
                pacer is None
                and rises >= 2
                and len(held[-1].row.template.fields) > 1
                and not _has_a_role(held[-1].row, "throughput")
            )
        if rises or not key.has_epoch or pacer is None:
            return rises >= 1
    if pacer is None:
        return len(held) >= _LINES_WITHOUT_A_PACER and _changed(stream) and _has_a_role(held[-1].row)
    return len({line.step for line in held}) >= 3 or len({line.step for line in held} - {None}) >= (2 if _has_a_role(held[-1].row) else 3)


def could_be_training(bar: Stream) -> bool:
    row = bar.held[-1].row
    rates = [row.value(field) for field in row.template.fields if (field.unit or "").endswith("/s")]
    return len(bar.held) > 1 and all(rate < _FASTEST_TRAINING for rate in rates)


def seconds_of(bar: Row) -> float:
    return sum(bar.values[slot] * 60**power for power, slot in enumerate(reversed(bar.template.elapsed)))


def is_unfinished(bar: Row) -> bool:
    counter = bar.template.step
    return counter is not None and bar.count(counter) != bar.total(counter)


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
        elif is_unfinished(newest) or (pacer is None and _follows_an_epoch(bar, row)):
            return bar
    return None


def _follows_an_epoch(bar: Stream, row: Row) -> bool:
    return bar.held[0].epoch is not None and row.template.epoch is None and could_be_training(bar)


def _moved_on(stream: Stream) -> bool:
    return stream.held[0][1:] != stream.held[-1][1:]


def _changed(stream: Stream) -> bool:
    return stream.held[0].row.measures() != stream.held[-1].row.measures() or len(stream.held) > 16


def _has_a_role(row: Row, *roles: str) -> bool:
    found = {role_of(field.name, field.unit) for field in row.template.fields} - {None}
    return not found.isdisjoint(roles) if roles else bool(found)


def _is_closing(row: Row) -> bool:
    """`test loss` and `quantized val loss` are more likely said once than `val loss` is."""
    words = words_of(f"{row.template.label} {row.template.fields[0].name}")
    return not {"test", "final"}.isdisjoint(words) or not is_validation(words[0])
