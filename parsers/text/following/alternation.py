"""Lines in the same words that come in twos or threes at each step are of as many data sets or models."""

import numpy as np
from msgspec import Struct, field

from runtop.model.words import TRAINING, vocabulary, words_of
from runtop.parsers.text.following.line_roles import has_only_scores
from runtop.parsers.text.following.recorder import Recorder
from runtop.parsers.text.following.stream import Stream
from runtop.parsers.text.template import Row, Weight

_MOST_AT_A_STEP = 4  # more are rather the batches of one evaluation
_STEPS_TO_TELL = 3
_OF_A_BATCH = TRAINING | vocabulary("batch minibatch step iter")


class _Turns(Struct):
    """Of one stream, from its first line on."""

    step: int
    steps: list[list[Row]]  # the lines at each, until their habit is known
    held: list[tuple[Row, int, int]] = field(default_factory=list)  # with the step, and the place within it
    place: int = 0
    sides: list[Stream] = field(default_factory=list)  # for each place, once that is known

    def take(self, row: Row, step: int) -> None:
        self.step, self.place = step, self.place + 1 if step == self.step else 0
        if self.sides:
            return
        if not self.place:
            self.steps.append([])
        self.steps[-1].append(row)

    @property
    def is_irregular(self) -> bool:
        *whole, newest = map(len, self.steps)
        most = whole[0] if whole else _MOST_AT_A_STEP
        return most == 1 or newest > most or len(set(whole)) > 1

    @property
    def has_several_sides(self) -> bool:
        """One stays above the next. Those that only come more often than the step improve in a row."""
        *whole, newest = self.steps
        steps = [*whole, newest] if whole and len(newest) == len(whole[0]) else whole
        if len(steps) < 2 or self.is_irregular:
            return False
        values = np.array([[row.measures()[0] for row in rows] for rows in steps])
        with np.errstate(all="ignore"):
            orders, changes = np.sign(np.diff(values)), np.diff(values.ravel())
        return bool(orders.all() and (orders == orders[0]).all() and changes.min() < 0 < changes.max())


class Alternation:
    """Stands before the recorder. From a step's second line on, a stream waits until its habit is known."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._turns: dict[Stream, _Turns] = {}
        self._in_doubt: dict[Stream, _Turns] = {}

    @property
    def holds_lines(self) -> bool:
        return any(turns.held for turns in self._in_doubt.values())

    def add(self, stream: Stream, row: Row, step: int) -> None:
        if (turns := self._turns.get(stream)) is None:
            self._turns[stream] = turns = _Turns(step, [[row]])
            if _may_alternate(stream, row):
                self._in_doubt[stream] = turns
            else:
                turns.sides = [stream]
            self._recorder.add(stream, row, step)
            return
        turns.take(row, step)
        if turns.sides:
            self._recorder.add(turns.sides[turns.place % len(turns.sides)], row, step)
            return
        turns.held.append((row, step, turns.place))
        if turns.is_irregular or len(turns.steps) > _STEPS_TO_TELL:
            self._settle(stream)

    def close(self) -> None:
        for stream in list(self._in_doubt):
            self._settle(stream)

    def _settle(self, stream: Stream) -> None:
        turns = self._in_doubt.pop(stream)
        count = len(turns.steps[0]) if turns.has_several_sides else 1
        turns.sides = [stream, *(Stream.of(stream.key._replace(place=place)) for place in range(1, count))]
        for row, step, place in turns.held:
            self._recorder.add(turns.sides[place % count], row, step)
        turns.steps, turns.held = [], []


def _may_alternate(stream: Stream, row: Row) -> bool:
    """Several training losses at a step are rather those of its micro-batches."""
    key = stream.key
    is_a_result = has_only_scores(row.template) or (key.is_evaluation and stream.weight is Weight.STRONG)
    is_of_a_batch = not _OF_A_BATCH.isdisjoint(words_of(f"{key.label} {key.opening}"))
    return key.kind == "values" and is_a_result and not (key.counter or is_of_a_batch)
