"""Which step a run is at. One stream, the pacer, decides; lines without a counter take its word."""

from bisect import bisect_right

from runtop.model.words import vocabulary
from runtop.parsers.text.following import redraws, rivalry
from runtop.parsers.text.following.line_roles import has_an_objective, has_only_scores
from runtop.parsers.text.following.odometer import Reading, Turn
from runtop.parsers.text.following.stream import Held, Stream
from runtop.parsers.text.limits import MAX_STEP
from runtop.parsers.text.template import BATCH, FRACTION, Row, Template, Weight

MARKS_KEPT = 16
_NEAR_BYTES = 1000
_ENDS = vocabulary("done finished complete completed ended")


class Pace:
    def __init__(self) -> None:
        self.pacer: Stream | None = None
        self.first_stage: Stream | None = None  # the first pacer, once another has taken over
        self.taken_over_at = 0
        self.step: int | None = None
        self.beats = 0  # lines that have set the pace
        self.epoch: float | None = None  # the last one that any line named
        self.epochs: float | None = None
        self.is_interrupted = False  # the job has ended, or printed its opening lines again
        self.is_resuming = False  # the job has said so, and not trained since
        self.was_reopened = False  # the line that told of the launch has come again since the last beat
        self.opening_recurs = False  # and does so as the run goes on
        self.first_beat: Row | None = None  # the first with a loss
        self.began_again = False  # the first epoch's heading has come a second time
        self.heading: tuple[Row, int] | None = None  # the first epoch's, and the beats before it
        self._epochs_of_beats: tuple[float | None, float | None] = None, None  # the first's and the last's
        self._has_an_epoch_0 = False
        self._named_by: Template | None = None  # the last line with an epoch
        self._episodes = 0  # lines about a whole episode since the steps last began again
        self._marks: list[tuple[int, int]] = []  # the offsets and steps of the first beats

    @property
    def is_derived(self) -> bool:
        return self.pacer is None or not self.pacer.key.counter or self.pacer.odometer.base > 0

    @property
    def is_absolute(self) -> bool:
        pacer = self.pacer
        if pacer is None or not pacer.key.counter:
            return pacer is None or (pacer.key.has_epoch and self._counts_epochs(pacer))
        last = pacer.odometer.last
        return not pacer.odometer.base or bool(last and last.has_own_epoch and last.total)

    @property
    def is_back_at_its_first_epoch(self) -> bool:
        return self._is_back_at(self.epoch)

    @property
    def epoch_of_the_last_beat(self) -> float | None:
        return self._epochs_of_beats[1]

    @property
    def epochs_trail(self) -> bool:
        """Whether training began before any epoch was named, and the last was named by its summary."""
        first, last = self._epochs_of_beats
        return (
            first is None
            and last is not None
            and self._named_by is not None
            and sums_up_an_epoch(self._named_by)
        )

    def has_gone_on_since(self, row: Row) -> bool:
        return bool(self.pacer and self.pacer.last and self.pacer.last.offset > row.offset)

    def goes_back_to_the_first_epoch(self, row: Row) -> bool:
        return self._is_back_at(_whole_epoch(row))

    def looks_back(self, stream: Stream, row: Row) -> bool:
        """For an evaluation of an earlier epoch, such as the best, than it and training have reached."""
        epoch, reached = _whole_epoch(row), self.epoch_of_the_last_beat
        last = _whole_epoch(stream.last) if stream.last and stream.key.is_evaluation else None
        return epoch is not None and last is not None and reached is not None and epoch < min(last, reached)

    def _is_back_at(self, epoch: float | None) -> bool:
        first, last = self._epochs_of_beats
        return first is not None and last is not None and epoch is not None and epoch <= first < last

    def repeats_its_first_heading(self, row: Row) -> bool:
        """While the first epoch is still under way."""
        if self.heading is None or self.epoch not in (0, 1):
            return False
        first = self.heading[0]
        return row.template == first.template and row.position() == first.position() == [self.epoch]

    def note_heading(self, row: Row) -> None:
        self.heading = self.heading or (row, self.beats)
        self.note_epoch(row)

    def note_epoch(self, row: Row) -> None:
        template = row.template
        if (counter := template.epoch) is None or counter.name == FRACTION:
            return
        epoch, self._named_by = row.values[counter.slot] // 1, template
        self._has_an_epoch_0 |= epoch == 0
        is_among_settings = self.pacer is None and template.fields and template.weight is not Weight.STRONG
        if counter.total is not None:
            self.epoch, self.epochs = epoch, row.values[counter.total]
        elif epoch <= 1 or not is_among_settings:  # where `epoch: 30` is how many there will be
            self.epoch = epoch

    def reading(self, row: Row, epoch: float | None) -> Reading | None:
        """A line's counters, `epoch` being the last one named before it."""
        step, own = row.template.step, row.template.epoch
        if step is None:
            return Reading(row.values[own.slot]) if own else None
        total = row.total(step) if row.template.total is None else row.values[row.template.total]
        if own and own.name == FRACTION:
            return Reading(row.count(step), total)
        return Reading(row.count(step), total, row.values[own.slot] if own else epoch, own is not None)

    def turn(self, stream: Stream, row: Row) -> Turn:
        reading = None if stream.is_local else self.reading(row, self.epoch)
        if reading is None:
            return Turn.ONWARD
        turn = stream.odometer.turn(reading, interrupted=self.is_interrupted)
        return Turn.NEXT_EPOCH if self._begins_an_episode(stream, stream.last, row, turn) else turn

    def place(self, stream: Stream, held: Held) -> int:
        """The step of a line of an admitted stream."""
        row = held.row
        if stream.last is None:
            stream.first = row
            self._size_up(stream, held)
        is_another_pass = redraws.is_another_full_bar(stream, held.row)
        before, stream.last = stream.last, row
        if stream is not self.pacer and rivalry.takes_over(
            stream, self.pacer, self.step or 0, self.beats, is_interrupted=self.is_interrupted
        ):
            self.first_stage, self.taken_over_at = self.first_stage or self.pacer, row.offset
            self.pacer = stream
        if (
            self.pacer
            and self.pacer.key.kind == "bare bar"
            and row.template.epoch
            and _whole_epoch(row) is None
        ):
            # One bar for the whole run, in which epochs are fractions.
            self.pacer.odometer.spans_epochs = True
        reading = None if stream.is_local else self.reading(row, held.epoch)
        previous = stream.odometer.last
        step = None
        if reading:
            turn = stream.odometer.turn(reading, interrupted=self.is_interrupted)
            if (is_another_pass and turn is Turn.ONWARD) or self._begins_an_episode(
                stream, before, row, turn
            ):
                turn = Turn.NEXT_EPOCH
            if stream is self.pacer and turn is not Turn.ONWARD:
                self._episodes = 0
            step = stream.odometer.advance(reading, turn)
        if step is None or not stream.key.counter:
            step = (
                self._next_beat(stream, held, previous)
                if stream is self.pacer
                else self._borrowed_step(stream, held)
            )
        self.count_episodes(stream, 1)
        if stream is self.pacer:
            epoch = held.epoch if (own := _whole_epoch(row)) is None else own
            self._epochs_of_beats = self._epochs_of_beats[0] if self.beats else epoch, epoch
            self.first_beat = self.first_beat or (row if has_an_objective(row.template) else None)
            self.beat(step)
            if len(self._marks) < MARKS_KEPT:
                self._marks.append((row.offset, step))
        return step

    def count_episodes(self, stream: Stream, lines: int) -> None:
        self._episodes += lines * (stream.key.counter == "episode")

    def beat(self, step: int, lines: int = 1) -> None:
        self.is_interrupted &= step == self.step  # a bar is drawn once more after its job has ended
        self.step = step
        self.began_again = self.is_resuming = self.was_reopened = False
        self.beats += lines

    def only_echoes(self, stream: Stream) -> bool:
        """Whether a stream of the pacer's kind is a higher rank's, and so can never take over."""
        pacer = self.pacer
        if pacer is None or stream.is_bar or stream.standing > pacer.standing:
            return False
        return (stream.key.rank or 0) > (pacer.key.rank or 0)

    def is_just_before_the_start(self, row: Row) -> bool:
        return bool(self._marks) and self._marks[0][0] - row.offset < _NEAR_BYTES

    def total_steps(self, epochs: float | None) -> int | None:
        """`epochs` is what the settings say."""
        pacer, epochs = self.pacer, self.epochs or epochs
        if pacer is None:
            return None
        if pacer.key.counter:
            # Until its summary, a pass goes under the number of the epoch before.
            behind = 1 + self._has_an_epoch_0 if self.epochs_trail else 0
            return pacer.odometer.total_steps(epochs and epochs - behind)
        if epochs and self._counts_epochs(pacer):
            return int(epochs) - bool(self._marks and self._marks[0][1] == 0)
        return None

    def eta_seconds(self) -> float:
        """As printed, or 0. Beside a batch or an epoch it may be only the epoch's, and then is left out."""
        pacer = self.pacer
        if pacer is None or pacer.last is None or pacer.key.counter == BATCH:
            return 0
        if (self.epoch is not None or pacer.key.is_evaluation) and not pacer.odometer.spans_epochs:
            return 0
        seconds = sum(map(pacer.last.value, pacer.last.template.eta))
        return seconds if 0 <= seconds < MAX_STEP else 0

    def _begins_an_episode(self, stream: Stream, last: Row | None, row: Row, turn: Turn) -> bool:
        """With a line for each move, the steps begin again in every episode."""
        if turn is Turn.ONWARD or last is None:
            return False
        if last.template.episode and row.template.episode:
            return row.count(row.template.episode) > last.count(last.template.episode)
        return stream.key.counter == "step" and self._episodes == 1 and not self.is_interrupted

    def _size_up(self, stream: Stream, held: Held) -> None:
        """At a stream's first line: does it come before its step or after, and is its counter the run's?"""
        key, pacer = stream.key, self.pacer
        stream.opening = held.row if held.step is None and held.epoch is None else None
        if pacer and pacer.key.counter and self._marks and held.row.offset < self._marks[0][0]:
            # What comes before step 1 is about step 0, and later ones follow their steps.
            opens_the_step = self._marks[0][1] == 0 or not (pacer.last and pacer.last.template.fields)
            stream.leads = opens_the_step and (key.is_evaluation or self.is_just_before_the_start(held.row))
        reading = self.reading(held.row, held.epoch)
        if (
            key.counter == BATCH
            and reading
            and pacer
            and pacer.key.has_epoch
            and not key.has_epoch
            and ((reading.counter, reading.total) == (held.epoch, self.epochs))
        ):
            stream.is_local = True  # its unnamed count is the epoch
        elif key.counter and key.is_evaluation and reading:
            stream.is_local = rivalry.counts_apart(stream, reading, pacer, held.step or 0, self.beats)
        elif key.counter == "t" and pacer and pacer.key.has_epoch and self.beats > 1:
            stream.is_local = True  # a time within a sample, such as a diffusion's
        elif key.counter == "step" and reading and pacer and pacer.key.counter.startswith("episode"):
            stream.is_local = reading.counter <= 1 and self.beats > 2  # the moves of one episode

    def _next_beat(self, stream: Stream, held: Held, previous: Reading | None) -> int:
        """For a pacer with no counter: its epoch where that will do, and else the count of its lines."""
        epoch = _whole_epoch(held.row)
        if epoch is not None:
            stream.repeats += previous is not None and previous.counter == epoch and not self.is_resuming
            return epoch + stream.repeats * (not has_only_scores(held.row.template))
        if held.epoch is not None and not stream.key.has_epoch:
            last_epoch = self.epoch_of_the_last_beat
            was_resumed = (
                last_epoch is not None
                and held.epoch < last_epoch + self.is_resuming
                and last_epoch == self.step
            )
            took_over = held.row.offset == self.taken_over_at
            if (
                self.step is None
                or (self.step == 0 and last_epoch is None)
                or was_resumed
                or (took_over and self.first_stage and self._counts_epochs(self.first_stage))
            ):
                return int(held.epoch)
            return max(int(held.epoch), self.step + 1)
        is_before_training = self.step is None and stream.key.is_evaluation and self.epoch is not None
        return 0 if is_before_training else (self.step or 0) + 1

    def _borrowed_step(self, stream: Stream, held: Held) -> int:
        pacer, epoch = self.pacer, _whole_epoch(held.row)
        counts_epochs = pacer is None or self._counts_epochs(pacer)
        if counts_epochs and epoch is not None:
            return epoch
        if counts_epochs and held.epoch is not None and pacer and not pacer.key.has_epoch:
            return int(held.epoch)
        after = bisect_right(self._marks, held.row.offset, key=lambda mark: mark[0])
        if stream.leads and after < len(self._marks):
            return self._marks[after][1]
        if held.step is not None and not (0 < after < len(self._marks)):
            return held.step
        return self._marks[after - 1][1] if after else 0

    def _counts_epochs(self, pacer: Stream) -> bool:
        epoch = pacer.last.template.epoch if pacer.last else None
        if pacer.key.counter or pacer.repeats or (epoch and epoch.name == FRACTION):
            return False
        return epoch is not None or (
            self.epoch is not None and self.step is not None and 0 <= self.epoch - self.step <= 1
        )


def sums_up_an_epoch(template: Template) -> bool:
    is_an_end = template.weight is Weight.STRONG or not _ENDS.isdisjoint(template.label.split())
    is_whole = template.epoch is not None and template.epoch.name != FRACTION
    return is_whole and is_an_end and not (template.step or template.is_aside)


def _whole_epoch(row: Row) -> int | None:
    epoch = row.template.epoch
    return int(row.count(epoch)) if epoch and epoch.name != FRACTION else None
