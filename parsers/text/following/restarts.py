"""Whether a line is the first of another run."""

from runtop.parsers.text.following.interlude import Interlude
from runtop.parsers.text.following.odometer import Turn
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Standing, Stream
from runtop.parsers.text.template import BATCH, FRACTION, Row, Weight


def starts_afresh(pace: Pace, row: Row, turn: Turn, interlude: Interlude, *, was_resumed: bool) -> bool:
    """For a line of the pacer's."""
    assert pace.pacer
    odometer = pace.pacer.odometer
    if (first := odometer.first) is None:  # with no counter, only the lines above can tell
        if pace.epoch is not None:
            return pace.is_back_at_its_first_epoch
        return interlude.shows_a_restart and not was_resumed and pace.beats > 2
    if turn is not Turn.AFRESH:
        return False
    # A log that itself begins with a resume can come back to the same checkpoint.
    reading = pace.reading(row, None)
    began_late = first.counter > 2 * odometer.interval + 1 or (first.epoch or 0) > 1
    return not (was_resumed and began_late and reading and reading.counter == first.counter)


def starts_in_other_words(stream: Stream, row: Row, pacer: Stream) -> bool:
    """For the first line of a new kind."""
    if stream.is_admitted or stream.is_bar or stream.weight is not Weight.STRONG or stream.key.is_evaluation:
        return False
    return _is_in_the_first_epoch(row, pacer) or _repeats_the_first_step(stream, row, pacer)


def _is_in_the_first_epoch(row: Row, pacer: Stream) -> bool:
    epoch, first, last = row.template.epoch, pacer.odometer.first, pacer.odometer.last
    if not (epoch and first and last and pacer.key.has_epoch) or epoch.name == FRACTION:
        return False
    began, reached = (first.epoch, last.epoch) if pacer.key.counter else (first.counter, last.counter)
    return began is not None and reached is not None and row.count(epoch) <= began < (reached - 2) / 2


def _repeats_the_first_step(stream: Stream, row: Row, pacer: Stream) -> bool:
    """With the same metrics, since steps that start again with others may be an inner loop's."""
    counter, first, last = row.template.step, pacer.odometer.first, pacer.odometer.last
    if not (counter and first and last and pacer.last) or counter.name == BATCH or pacer.odometer.base:
        return False
    if stream.key._replace(label=pacer.key.label) != pacer.key or stream.standing is not Standing.TRAINING:
        return False
    ours, theirs = ({field.name for field in line.template.fields} for line in (row, pacer.last))
    return row.count(counter) <= first.counter < last.counter / 4 and len(ours) > 1 and ours == theirs
