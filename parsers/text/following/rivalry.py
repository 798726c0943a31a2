"""Which of two streams has the better claim to count a run's steps."""

from runtop.parsers.text.following.line_roles import has_an_objective, has_only_scores, roles_in
from runtop.parsers.text.following.odometer import Reading
from runtop.parsers.text.following.stream import Standing, Stream
from runtop.parsers.text.template import BATCH

_BEATS_OF_A_HABIT = 16
_STREAK_TO_TAKE_OVER, _LONGER_THAN_AN_INNER_LOOP = 3, 12


def counts_apart(evaluation: Stream, reading: Reading, pacer: Stream | None, step: int, beats: int) -> bool:
    """Whether an evaluation's counter is its own, and not the run's."""
    key = evaluation.key
    theirs = pacer.odometer.last if pacer and pacer.key.counter else None
    if pacer is None or theirs is None:
        return key.counter == BATCH and bool(pacer or (reading.total and (key.label or evaluation.is_bar)))
    if reading.total and theirs.total:
        return reading.total != theirs.total or pacer.odometer.base > 0
    if key.counter == BATCH and (pacer.key.counter != BATCH or reading.total):
        return True
    is_far_ahead = key.counter != pacer.key.counter and reading.counter > 2 * (step + pacer.odometer.interval)
    return not pacer.is_bar and (reading.counter * 2 < step or (is_far_ahead and beats > 2))


def takes_over(stream: Stream, pacer: Stream | None, step: int, beats: int, *, is_interrupted: bool) -> bool:
    standing = stream.standing
    if pacer is None:
        return standing is not Standing.NONE
    stream.streak = stream.streak + 1 if stream.streak_from == beats else 1
    stream.streak_from = beats
    is_established = pacer.key.has_epoch and beats > _BEATS_OF_A_HABIT
    is_lesser = is_established and standing < Standing.BAR and not stream.key.has_epoch
    if is_lesser and not (stream.last and has_an_objective(stream.last.template)):
        return False  # a loop or a report after the training
    if standing != pacer.standing:
        return standing > pacer.standing
    if standing is Standing.UNCOUNTED and stream.last and pacer.last:
        ours, theirs = has_only_scores(stream.last.template), has_only_scores(pacer.last.template)
        if ours and has_an_objective(pacer.last.template):
            return False
        if stream.key.has_epoch and (pacer.repeats or (theirs and not pacer.key.has_epoch)):
            return theirs and not ours
    if stream.key._replace(rank=None) == pacer.key._replace(rank=None):
        return (stream.key.rank or 0) < (pacer.key.rank or 0)
    counter = stream.last.template.step if stream.last else None
    is_far_behind = stream.last and counter and stream.last.count(counter) * 2 < step
    may_be_inner = is_far_behind and not (stream.is_bar or stream.key.has_epoch or is_interrupted)
    may_be_inner = may_be_inner or (pacer.key.has_epoch and _trains(pacer) and not _trains(stream))
    return stream.streak >= (_LONGER_THAN_AN_INNER_LOOP if may_be_inner else _STREAK_TO_TAKE_OVER)


def _trains(stream: Stream) -> bool:
    return stream.last is not None and "loss" in roles_in(stream.last.template)
