"""Which lines may belong to a run that has yet to show itself, and so wait in the interlude."""

from runtop.parsers.text.following import restarts, single_lines
from runtop.parsers.text.following.interlude import Interlude
from runtop.parsers.text.following.odometer import Turn
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Stream
from runtop.parsers.text.template import Row, Weight


def must_wait(stream: Stream, row: Row, pace: Pace, interlude: Interlude) -> bool:
    if pace.pacer is None:
        return False
    if not stream.is_admitted:
        return bool(interlude.rows) and stream.weight is not Weight.STRONG and not stream.key.counter
    if stream in interlude.streams or (stream.leads and interlude.rows):
        return True
    counter, first = row.template.step, stream.odometer.first
    if counter is None and (pace.is_back_at_its_first_epoch or pace.goes_back_to_the_first_epoch(row)):
        return True
    if restarts.repeats_the_opening_rate(stream, row) or (interlude.shows_a_restart and pace.pacer.is_bar):
        return True
    if counter is None and row.template.epoch and stream.key.is_evaluation:
        is_at_zero = row.count(row.template.epoch) == 0 and (pace.epoch or 0) > 1
        return is_at_zero or pace.looks_back(stream, row)
    if counter is None or first is None or stream.is_local:
        return False
    is_at_its_start = stream.key.is_evaluation and row.count(counter) <= first.counter < (pace.step or 0)
    return (is_at_its_start and pace.epoch is None) or pace.turn(stream, row) is Turn.AFRESH


def heads_the_next_epoch(row: Row, pace: Pace) -> bool:
    """Then the settings before it were printed again only because they come with every epoch."""
    is_next = pace.epoch is not None and row.position() == [pace.epoch + 1]
    return is_next and single_lines.is_a_heading_with_a_value(row.template)


def looks_back(stream: Stream, row: Row, pace: Pace) -> bool:
    """For a line that still waits when the log ends."""
    step = row.template.step
    if step and stream.key.is_evaluation and step.total is None and not stream.is_local:
        return row.count(step) == 0 < (pace.step or 0)
    return pace.goes_back_to_the_first_epoch(row) or pace.looks_back(stream, row)
