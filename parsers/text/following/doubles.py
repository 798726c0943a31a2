"""Lines that are said twice, by a logger with two handlers or by several ranks."""

from msgspec import Struct

from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Held, Stream
from runtop.parsers.text.reading.naming import is_outcome
from runtop.parsers.text.template import FRACTION, Row, Weight

_MOST_RANKS = 8  # that print the same line one after another
_ROWS_TO_TELL = 40  # of those with counters, bars included


class Doubles(Struct):
    """The first measurement shows whether a log says everything twice."""

    _is_doubled: bool | None = None
    _last: Row | None = None
    _rows_left: int = _ROWS_TO_TELL

    @property
    def may_come(self) -> bool:
        return self._is_doubled is not False

    def is_a_second_copy(self, row: Row) -> bool:
        template, last = row.template, self._last
        if self._is_doubled is None and template.is_counted:
            self._rows_left -= 1
            self._is_doubled = None if self._rows_left else False
        if self._is_doubled is False or template.kind != "values":
            return False
        is_a_copy = last is not None and _is_a_copy(row, last)
        if self._is_doubled is None and last and _is_telling(last):
            self._is_doubled = is_a_copy
        self._last = None if is_a_copy else row
        return is_a_copy and bool(self._is_doubled)


def is_an_echo(stream: Stream, held: Held, pace: Pace) -> bool:
    """Whether a line only repeats the last of its stream."""
    last, row, template = stream.last, held.row, held.row.template
    if last is None or not template.fields:
        return False
    if _is_doubled_in_its_stream(row, stream):
        return True
    is_pacer = stream is pace.pacer
    is_within_a_step = is_pacer or stream.streak_from == pace.beats
    if template.stamp and is_within_a_step and row.values == last.values and template == last.template:
        return True
    if stream.is_local and pace.has_gone_on_since(last):
        return False  # its count is its own, and training has gone on
    if (
        (before := stream.odometer.last)
        and template.step
        and not template.epoch
        and before.epoch != held.epoch
    ):
        return False
    if (
        template.step
        and template.step.scale == 1
        and template == last.template
        and row.position() == last.position()
    ):
        outcomes = [field for field in template.fields if is_outcome(field.name, field.unit)]
        are_telling = not all(row.value(field).is_integer() for field in outcomes)  # rewards often recur
        if are_telling and all(row.value(field) == last.value(field) for field in outcomes):
            return True  # though each rank has its own speed
    is_shorter = template.step and len(template.fields) < len(last.template.fields)
    if is_shorter and row.position() == last.position() and row.by_name().items() < last.by_name().items():
        return True  # a part of it again, as beside a checkpoint
    may_echo = is_pacer or row.line - last.line <= _MOST_RANKS
    counts_epochs = may_echo and template.epoch and template.epoch.name != FRACTION and not stream.repeats
    return bool(template.step or counts_epochs) and _numbers(row) == _numbers(last)


def _numbers(row: Row) -> tuple[list[float], dict[str, float]]:
    return row.position(), row.by_name()


def _is_doubled_in_its_stream(row: Row, stream: Stream) -> bool:
    """Two ranks may both print some kinds of line. With no counter, only a habit from the first tells so."""
    last, template = stream.last, row.template
    if last is None or template.kind != "values" or template.is_counted:
        return False
    if not (stream.says_twice or (last is stream.first and _is_telling(row))):
        return False
    is_a_copy = _is_a_copy(row, last)
    stream.says_twice |= is_a_copy
    return is_a_copy


def _is_a_copy(row: Row, last: Row) -> bool:
    return 0 <= row.line - last.line <= 1 and _gist(row) == _gist(last)


def _gist(row: Row) -> tuple[object, ...]:
    names = [field.name for field in row.template.fields]
    # A median may stand still while the average after it moves.
    after = (row.values[field.slot + 1 : field.slot + 2] for field in row.template.fields if field.slot >= 0)
    averages = [value for values in after for value in values if not value.is_integer()]
    return row.template.rank, row.position(), names, str([row.measures(), averages])


def _is_telling(row: Row) -> bool:
    """Settings are printed by each rank, and values of few digits recur by chance."""
    template = row.template
    is_a_measurement = template.weight is Weight.STRONG or (template.weight and template.is_counted)
    return bool(is_a_measurement) and any(abs(round(value, 2) - value) > 0 for value in row.measures())
