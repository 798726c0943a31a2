"""Whether a kind of line is a measurement that recurs, or something said once."""

from itertools import pairwise

from runtop.model.words import is_validation, vocabulary, words_of
from runtop.parsers.text.following.bare_bars import could_be_training
from runtop.parsers.text.following.implied_roles import vague_field
from runtop.parsers.text.following.line_roles import has_an_objective, roles_in
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.redraws import is_unfinished, seconds_of
from runtop.parsers.text.following.stream import Held, Standing, Stream
from runtop.parsers.text.reading.naming import is_a_bare_split, scope_in
from runtop.parsers.text.template import BATCH, NUMBER, Row, Template, Weight

_OF_TRAINING = vocabulary(
    "episode epoch iteration generation train training validation validating evaluation evaluating"
)
MOST_FALSE_STARTS = 2  # launches that end before their opening number is known to be the step
_LONG_BAR_SECONDS = 120
_LINES_WITHOUT_A_PACER = 20
_EPOCHS_WITHOUT_A_PACER = 4
_LINES_FOR_A_TREND = 6
_BEATS_BEFORE_A_REPORT, _LINES_OF_A_REPORT = 3, 20
_RISES_PAST_DOUBT = 16
_TIMES_UNLIKE_RELAUNCHES = 16


def is_admitted(stream: Stream, pace: Pace, names: set[str]) -> bool:
    """Judged from the lines that `stream` holds, the newest included. `names` are of the run's series."""
    key, newest = stream.key, stream.held[-1].row
    if key.kind == "bare bar":
        return pace.pacer is None and seconds_of(newest) >= _LONG_BAR_SECONDS and could_be_training(stream)
    if newest.template.shape == "pattern" or key.kind == "carried":
        return True
    if key.counter == NUMBER:
        names_a_split = any(scope_in(field.name) for field in newest.template.fields)
        is_telling = _has_a_role(newest) or newest.template.episode or names_a_split
        return _keeps_rising(stream) and bool(
            is_telling or (pace.pacer is None and _counts_in_blocks(stream))
        )
    if stream.weight is Weight.STRONG:
        if len(stream.held) < 2 and pace.pacer is None and vague_field(newest.template):
            return False  # a second line shows its trend
        return bool(key.counter) or (_outcome_recurs(stream, pace) and not _may_close(stream, pace, names))
    if not newest.template.fields:
        return _counts_for_another(stream, pace)
    return _counts_on(stream, pace) if key.counter or key.has_epoch else _keeps_time(stream, pace)


def looks_like_training(template: Template) -> bool:
    is_rich = len(template.fields) > 2 and not template.settings
    return template.weight is Weight.STRONG and is_rich and "loss" in roles_in(template)


def settings_at_the_head(held: list[Held], settings_reach: int) -> int:
    """How many lines before training only begin as later ones do: `lr: 0.1`, or the time of loading."""
    later = held[-1].row.template
    for count, line in enumerate(held[:-1]):
        early = line.row.template
        if line[1:] != (None, None) or early.is_counted or len(early.fields) != 1:
            return count
        goes_on_to_a_loss = early.weight < later.weight and len(later.fields) > 1
        is_worded_otherwise = early != later and held[-1].step is not None and not _has_a_role(line.row)
        is_before_the_epochs = held[-1].epoch is not None and _has_a_role(line.row, "lr")
        is_among_settings = is_before_the_epochs and line.row.line <= settings_reach
        if not (goes_on_to_a_loss or is_worded_otherwise or is_among_settings):
            return count
    return len(held) - 1


def is_its_opening(candidate: Stream, stream: Stream) -> bool:
    """Whether it is the evaluation of `stream` once before training, in other words."""
    if len(candidate.held) != 1 or candidate.held[0].step is not None or not stream.held:
        return False
    early, first = candidate.held[0].row, stream.held[0].row
    if not (stream.key.is_evaluation and candidate.key.is_evaluation) or stream.held[0].step is None:
        return False
    is_uncounted = not (stream.key.counter or early.template.is_counted)
    return is_uncounted and early.by_name().keys() == first.by_name().keys() and early.offset < first.offset


def rises_of(stream: Stream) -> list[float]:
    counters = ((line.row, line.row.template.step or line.row.template.epoch) for line in stream.held)
    counts = [(row.count(counter), row.template.fields) for row, counter in counters if counter]
    # `40 score 0.5` and then `40 train 2.5` are one step.
    return [
        later - earlier
        for (earlier, theirs), (later, ours) in pairwise(counts)
        if later != earlier or stream.key.counter != NUMBER or ours == theirs
    ]


def falls_of(stream: Stream) -> int:
    return sum(rise <= 0 for rise in rises_of(stream))


def relaunch_among(stream: Stream) -> int | None:
    """The offset of the first line that is back at the count of the first, under the same epoch."""
    first, *later = stream.held
    if stream.is_bar or not first.row.template.is_counted or stream.key.is_evaluation:
        return None
    if not stream.key.has_epoch and len({line.epoch for line in stream.held}) > 1:
        return None  # the headings cannot be taken again
    start = first.row.position()
    if all(line.row.position() == start for line in later):
        return None
    return next((line.row.offset for line in later if line.row.position() == start), None)


def is_admitted_at_the_end(stream: Stream) -> bool:
    """When there are no more lines to wait for."""
    if stream.key.counter != NUMBER:
        is_counted = stream.key.counter or stream.key.has_epoch
        return bool(
            is_counted and stream.weight is Weight.STRONG and vague_field(stream.held[0].row.template)
        )
    row = stream.held[-1].row
    if stream.weight is Weight.STRONG or row.template.episode is not None:
        return len(stream.held) > 1
    has_a_split = any(is_a_bare_split(field.name) for field in row.template.fields)
    return len(stream.held) > 4 and (has_a_split or _has_a_role(row, "throughput"))


def _keeps_rising(stream: Stream) -> bool:
    """Ranks count 0, 1, 2 as well, and an episode may be longer than the last, but not for long."""
    rises = rises_of(stream)
    template = stream.held[-1].row.template
    comes_last = template.step and all(field.slot < template.step.slot for field in template.fields)
    may_be_ranks = set(rises) == {1} and not (len(rises) > 2 and stream.held[0].row.position()[-1] == 1)
    is_doubtful = falls_of(stream) or may_be_ranks or template.episode or comes_last
    needed = _RISES_PAST_DOUBT if is_doubtful else 2
    return len(rises) >= needed and min(rises[-needed:]) > 0


def _counts_in_blocks(stream: Stream) -> bool:
    """Every 100, say. What counts in ones may be a list of samples."""
    rises = rises_of(stream)
    is_even = len(rises) >= _LINES_FOR_A_TREND and len(set(rises)) == 1
    return is_even and rises[0] % 5 == 0 and len(stream.held[0].row.template.fields) > 1


def _outcome_recurs(stream: Stream, pace: Pace) -> bool:
    """A loss or a score with no step."""
    key, held, pacer = stream.key, stream.held, pace.pacer
    if len(held) > 1 and (key.has_epoch or _moved_on(stream) or _changed(stream)):
        return True
    if pacer is None:
        return key.has_epoch
    if key.has_epoch and pacer.is_bar and pacer.last and is_unfinished(pacer.last):
        return True
    return key.is_evaluation and not _is_closing(held[-1].row)


def _may_close(stream: Stream, pace: Pace, names: set[str]) -> bool:
    """A report after training may list samples, thresholds or folds, or give the usual scores once more."""
    first, newest = stream.held[0], stream.held[-1]
    may_train = has_an_objective(newest.row.template) and not stream.key.label.startswith("fold")
    if pace.beats < _BEATS_BEFORE_A_REPORT or first.step != newest.step or may_train:
        return False
    has_epochs_of_its_own = (newest.epoch or 0) > (first.epoch or 0) >= (pace.epoch_of_the_last_beat or 0)
    if has_epochs_of_its_own:
        return False
    if len(stream.held) == 1 or stream.key.has_epoch:
        return names.issuperset(field.name for field in newest.row.template.fields)
    return len(stream.held) < _LINES_OF_A_REPORT


def _counts_for_another(stream: Stream, pace: Pace) -> bool:
    """A line with nothing but the step, between which come lines with everything else."""
    held = stream.held
    is_wanted = (
        pace.pacer is not None
        and pace.pacer.standing in (Standing.UNCOUNTED, Standing.CYCLE)
        and not pace.pacer.key.has_epoch
    )
    return is_wanted and sum(rises_of(stream)[-1:]) > 0 and held[-1].step != held[-2].step


def _counts_on(stream: Stream, pace: Pace) -> bool:
    """Values with a counter, but with no loss or score among them."""
    key, newest = stream.key, stream.held[-1].row
    if key.counter == BATCH and key.has_epoch:  # an epoch may have a single line
        rises = len({tuple(line.row.position()) for line in stream.held}) - 1
    else:
        rises = sum(rise > 0 for rise in rises_of(stream))
    if key.counter == BATCH and not key.has_epoch and not _has_a_role(newest, "lr", "grad_norm"):
        if key.is_evaluation and pace.pacer:
            return rises > 0 and all(line.row.position() == [line.step] for line in stream.held)
        # Loading and evaluating count like this too.
        is_rich = len(newest.template.fields) > 1 and not _has_a_role(newest, "throughput")
        return pace.pacer is None and rises >= 2 and is_rich
    if not key.counter and not rises:
        return pace.pacer is not None and _keeps_time(stream, pace)
    are_whole = all(value.is_integer() for value in newest.measures())
    may_be_a_list = key.counter == "count" or (key.counter and are_whole)  # of layers or tokens
    if may_be_a_list and not (
        _has_a_role(newest) or _changed(stream) or (pace.pacer and pace.pacer.key.counter)
    ):
        return False
    needs_a_trend = key.counter and vague_field(newest.template)
    return rises >= (3 if are_whole or needs_a_trend else 1)


def _keeps_time(stream: Stream, pace: Pace) -> bool:
    """Values with neither counter nor loss, which come again and again as the run goes on."""
    held, has_a_role = stream.held, _has_a_role(stream.held[-1].row)
    if pace.pacer is None:
        is_a_speed = _has_a_role(held[-1].row, "throughput", "step_time")
        is_each_epochs = len({line.epoch for line in held} - {None}) >= _EPOCHS_WITHOUT_A_PACER
        tells_of_training = not _OF_TRAINING.isdisjoint(words_of(stream.key.label))
        return (
            is_each_epochs
            or _opens_with_a_count(stream)
            or (len(held) >= _LINES_FOR_A_TREND and _compares_splits(held[-1].row))
            or (
                len(held) >= _LINES_WITHOUT_A_PACER
                and (is_a_speed or tells_of_training or _is_rich(held[-1].row))
            )
        ) and _changed(stream)
    if sum(line[1:] == (None, None) for line in held) > 1 and not _changed(stream):
        return False  # printed at each of several launches
    if has_a_role and len(held) >= _LINES_WITHOUT_A_PACER and held[0].step is not None and _changed(stream):
        return True  # it comes more often than the step does
    if len({line.epoch for line in held if line.step == pace.step}) >= _EPOCHS_WITHOUT_A_PACER:
        return _changed(stream)  # the epochs go on, though the pacer has fallen silent
    steps = {line.step for line in held}
    return len(steps) >= (3 if _changed(stream) else _TIMES_UNLIKE_RELAUNCHES) or (
        has_a_role and len(steps - {None}) >= 2
    )


def _is_rich(row: Row) -> bool:
    """Several averages under names too short to give a role, or several values beside a gradient's norm."""
    averages = sum(words_of(field.name)[:1] in (("avg",), ("mean",)) for field in row.template.fields)
    return averages > 2 or (len(row.template.fields) > 2 and _has_a_role(row, "grad_norm"))


def _compares_splits(row: Row) -> bool:
    scopes = {scope_in(field.name) for field in row.template.fields if is_a_bare_split(field.name)}
    return "train" in scopes and len(scopes) > 1 and not any(value.is_integer() for value in row.measures())


def _opens_with_a_count(stream: Stream) -> bool:
    """Under a name that is not known for one."""
    rows = [line.row for line in stream.held[-_LINES_WITHOUT_A_PACER // 2 :]]
    if len(rows) < _LINES_WITHOUT_A_PACER // 2 or len(rows[0].template.fields) < 2:
        return False
    counts = [row.measures()[0] for row in rows]
    rises = {later - earlier for earlier, later in pairwise(counts)}
    return len(rises) == 1 and min(rises) >= 1 and counts[0].is_integer()


def _moved_on(stream: Stream) -> bool:
    return stream.held[0][1:] != stream.held[-1][1:]


def _changed(stream: Stream) -> bool:
    return stream.held[0].row.measures() != stream.held[-1].row.measures() or (
        stream.weight is Weight.STRONG and len(stream.held) > 16
    )


def _has_a_role(row: Row, *roles: str) -> bool:
    found = roles_in(row.template)
    return not found.isdisjoint(roles) if roles else bool(found)


def _is_closing(row: Row) -> bool:
    """`test loss` and `quantized val loss` are more likely said once than `val loss` is."""
    words = words_of(f"{row.template.label} {row.template.fields[0].name}")
    is_wordy = row.template.label.count(" ") > 2
    return is_wordy or not {"test", "final"}.isdisjoint(words) or not is_validation("".join(words[:1]))


def counts_for(counter: Stream, values: Stream) -> bool:
    """Whether a line that gives the step stands before each line of `values`, or after each."""
    start, newest = values.held[0].row.offset, counter.held[-1].row
    if not counter.key.counter or counter.is_bar or newest.offset < start:
        return False
    if counter.held[0].row.offset < start:
        return sum(rises_of(counter)[-1:]) > 0
    return counter.key.counter not in (BATCH, NUMBER) and not (newest.template.fields or counter.key.label)


def takes_turns_with(counter: Stream, values: Stream) -> bool:
    """Whether unknown values have long had a line above them that gives nothing but the step."""
    if not len(counter.held) == len(values.held) >= _LINES_FOR_A_TREND or counter.key.counter in ("", BATCH):
        return False
    is_bare = not (counter.key.label or counter.held[-1].row.template.fields)
    return is_bare and not falls_of(counter) and _changed(values) and counts_for(counter, values)
