"""Whether a line is the first of another run."""

import math

from runtop.model.roles import role_of
from runtop.parsers.text.following.interlude import Interlude
from runtop.parsers.text.following.line_roles import fields_with, roles_in
from runtop.parsers.text.following.odometer import Odometer, Reading, Turn
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Key, Standing, Stream
from runtop.parsers.text.reading.naming import scope_in
from runtop.parsers.text.stamps import time_of
from runtop.parsers.text.template import BARE, BATCH, FRACTION, NUMBER, Row, Weight

_ECHO_SECONDS = 5
_STEPS_OF_A_SAMPLE = 12
_FALL_OF_A_FRESH_MODEL = 0.25
LINES_OF_A_LATE_START = 10
_BARELY_BEGUN = 20  # the share of a run, inverted


def starts_afresh(pace: Pace, row: Row, turn: Turn, interlude: Interlude, *, was_resumed: bool) -> bool:
    """For a line of the pacer's."""
    assert pace.pacer
    odometer = pace.pacer.odometer
    if (first := odometer.first) is None:  # with no counter, only the lines above can tell
        if pace.epoch is not None:
            return pace.is_back_at_its_first_epoch or (pace.began_again and not was_resumed)
        if (interlude.repeated or pace.is_interrupted) and not was_resumed and is_untrained_again(pace, row):
            return True
        return pace.began_again or (interlude.shows_a_restart and not was_resumed and pace.beats > 2)
    if _is_a_listing(pace.pacer):
        return False
    if _has_other_epochs(pace.pacer, row) and not was_resumed:
        return True
    if turn is Turn.NEXT_EPOCH and not was_resumed and _outlasts_its_epochs(pace, row):
        return True
    if turn is Turn.RESUMED and not was_resumed:
        return _went_too_far_back(pace.reading(row, pace.epoch), odometer)
    if turn is not Turn.AFRESH:
        return False
    # A log that itself begins with a resume can come back to the same checkpoint.
    reading = pace.reading(row, None)
    began_late = first.counter > 2 * odometer.interval + 1 or (first.epoch or 0) > 1
    began_far_in = first.counter > LINES_OF_A_LATE_START * odometer.interval > 0
    has_its_loss = began_far_in and math.isclose(
        _loss_of(row), _loss_of(pace.pacer.last), rel_tol=_FALL_OF_A_FRESH_MODEL
    )
    is_a_resume = (was_resumed and began_late) or (has_its_loss and not _is_trained(pace, pace.pacer.last))
    return not (is_a_resume and reading and reading.counter >= first.counter)


def _is_a_listing(pacer: Stream) -> bool:
    """Of buckets or layers, say, which is numbered anew each time that it is printed."""
    is_vague = pacer.key.counter in (NUMBER, "batches") and pacer.key.label != BARE
    return is_vague and pacer.weight is Weight.WEAK and not (pacer.last and roles_in(pacer.last.template))


def is_quoted(row: Row, pacer: Stream) -> bool:
    """A model's sample may have a `Step 1: apples = 36` of its own."""
    template, last = row.template, pacer.last
    if last is None or template is last.template or pacer.key.counter != "step" or template.stamp:
        return False
    if not (
        template.fields and row.position() < last.position() and row.position()[-1] <= _STEPS_OF_A_SAMPLE
    ):
        return False
    is_unlike = {field.name for field in template.fields}.isdisjoint(
        field.name for field in last.template.fields
    )
    return is_unlike and all(value.is_integer() for value in row.measures())


def bears_out_a_relaunch(pace: Pace, row: Row) -> bool:
    """For the pacer's line after the opening has come again, which it may also do within a loop."""
    assert pace.pacer
    if _is_trained(pace, row) or _is_trained(pace, pace.pacer.last):
        return is_untrained_again(pace, row)
    is_counted = pace.pacer.key.counter or pace.epoch is not None
    return bool(is_counted) and pace.turn(pace.pacer, row) is not Turn.NEXT_EPOCH


def is_untrained_again(pace: Pace, row: Row) -> bool:
    assert pace.pacer
    return _is_trained(pace, pace.pacer.last) and math.isfinite(_loss_of(row)) and not _is_trained(pace, row)


def _is_trained(pace: Pace, row: Row | None) -> bool:
    first = _loss_of(pace.first_beat)
    return _loss_of(row) < first - abs(first) * _FALL_OF_A_FRESH_MODEL


def _loss_of(row: Row | None) -> float:
    return next(map(row.value, fields_with(row.template, "loss")), math.nan) if row else math.nan


def _has_other_epochs(pacer: Stream, row: Row) -> bool:
    """Still in the first epoch, but of another number of them."""
    last, epoch = pacer.last, row.template.epoch
    if not (last and last.template.epoch and epoch and epoch.total is not None) or row.template.step:
        return False
    before = last.total(last.template.epoch)
    return before not in (None, row.total(epoch)) and row.count(epoch) <= min(
        1, last.count(last.template.epoch)
    )


def _outlasts_its_epochs(pace: Pace, row: Row) -> bool:
    """For one more pass under the last epoch's heading: the next launch's first may be missing."""
    is_under_the_last = pace.epochs is not None and pace.epoch == pace.epoch_of_the_last_beat == pace.epochs
    return is_under_the_last and not row.template.epoch and is_untrained_again(pace, row)


def _went_too_far_back(now: Reading | None, odometer: Odometer) -> bool:
    """For a resume, that is. A launch that logs less often than the last does not begin at the same step."""
    first, last = odometer.first, odometer.last
    if not (now and first and last) or odometer.base or (now.epoch or 0) > (first.epoch or 0):
        return False
    if now.total and last.counter == last.total and now.epoch is None and now.counter * 4 <= now.total:
        return True  # the run before had reached its end
    if now.total and last.total and now.total != last.total:
        return now.counter * _BARELY_BEGUN < now.total
    return now.counter * _BARELY_BEGUN < last.counter


def repeats_the_opening_rate(stream: Stream, row: Row) -> bool:
    """A launch may print its learning rate before its first step."""
    return (
        stream.opening is not None and _is_a_rate_alone(row) and row.measures() == stream.opening.measures()
    )


def superseded_rates(rows: list[Row]) -> list[Row]:
    """Among the lines between two runs, only the last learning rate is the later run's."""
    return list(filter(_is_a_rate_alone, rows))[:-1]


def _is_a_rate_alone(row: Row) -> bool:
    template = row.template
    roles = [role_of(field.name) for field in template.fields]
    return roles == ["lr"] and bool(template.weight) and not template.step


def always_rose(pace: Pace) -> Key | None:
    pacer = pace.pacer
    return (
        pacer.key
        if pacer and pace.beats > 2 and not (pacer.repeats or pacer.odometer.stood_still or pacer.is_bar)
        else None
    )


def repeats_its_only_line(pace: Pace, row: Row, *, was_resumed: bool) -> bool:
    """The launch before got no further than its first line, which this is not merely an echo of."""
    assert pace.pacer
    first, last = pace.pacer.odometer.first, pace.pacer.last
    if pace.beats != 1 or first is None or last is None:
        return False
    if (was_resumed and first.counter > 1) or _is_held_out(last) != _is_held_out(row):
        return False
    if pace.reading(row, pace.epoch) != first or row.position() != last.position():
        return False
    return row.measures() != last.measures() or _time_of(row) - _time_of(last) > _ECHO_SECONDS


def _is_held_out(row: Row) -> bool:
    """In part, as the evaluation before the first step may be."""
    return "val_loss" in roles_in(row.template)


def _time_of(row: Row) -> float:
    return (row.template.stamp and time_of(row.template.stamp, row.values)) or math.nan


def starts_in_other_words(stream: Stream, row: Row, pacer: Stream) -> bool:
    """For the first line of a new kind."""
    if stream.is_admitted or stream.is_bar or stream.weight is not Weight.STRONG or stream.key.is_evaluation:
        return False
    return _is_in_the_first_epoch(row, pacer) or _repeats_the_first_step(stream, row, pacer)


def is_relaunched_in_other_words(stream: Stream, row: Row, pace: Pace) -> bool:
    """For the first line of a new kind since the opening line came again."""
    if not pace.was_reopened or pace.is_resuming or stream.is_admitted or stream.held or stream.is_bar:
        return False
    step = row.template.step
    counts_on = step and row.count(step) > (pace.step or 0) and not row.template.epoch
    return row.template.is_counted and not counts_on and is_untrained_again(pace, row)


def returns_to_the_first_stage(stream: Stream, row: Row, pace: Pace) -> bool:
    """For a line of epochs, after a later stage with a count of its own has set the pace."""
    last = stream.odometer.last
    if stream is not pace.first_stage or stream.key.counter or not (last and stream.last and pace.pacer):
        return False
    has_been_silent = stream.last.offset < pace.taken_over_at and not pace.pacer.is_bar
    return has_been_silent and last.counter > 2 and pace.turn(stream, row) is Turn.AFRESH


def carries_on_in_other_words(key: Key, row: Row, pacer: Stream) -> bool:
    """For the first line of a new kind, as when `[warm-up] step 9` is followed by `[main] step 10`."""
    last = pacer.last
    if last is None or key.kind != "values":
        return False
    names, before = ([field.name for field in line.template.fields] for line in (row, last))
    if key._replace(opening=pacer.key.opening) == pacer.key:
        is_alike = any(role_of(name) in ("loss", "val_loss") and name in before for name in names)
    else:
        has_a_habit = last is not pacer.first and bool(names)
        is_telling = len(names) > 1 or key.counter.startswith("episode") or has_a_habit
        is_alike = key._replace(label=pacer.key.label) == pacer.key and is_telling and names == before
    if not is_alike:
        return False
    return row.position() > last.position() and scope_in(key.label) == scope_in(pacer.key.label)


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
    is_telling = len(ours) > 1 or counter.name.startswith("episode")
    return row.count(counter) <= first.counter < last.counter / 4 and is_telling and ours == theirs
