"""Gives the lines of admitted streams their steps, and holds back those whose step a later line decides."""

from runtop.model.roles import role_of
from runtop.model.words import is_validation
from runtop.parsers.text.following import redraws
from runtop.parsers.text.following.alternation import Alternation
from runtop.parsers.text.following.bursts import Bursts
from runtop.parsers.text.following.doubles import is_an_echo
from runtop.parsers.text.following.lane import Lane
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.recorder import Recorder
from runtop.parsers.text.following.stream import Held, Stream
from runtop.parsers.text.limits import MAX_HELD_ROWS
from runtop.parsers.text.template import FRACTION, Row

_TURNS_OF_A_HABIT = 3
_MOST_ENCORES = 2  # of the last model and the best, say

Span = tuple[Lane, int, int]  # a lane's lines from one position up to another


class Placer:
    def __init__(self, pace: Pace, recorder: Recorder) -> None:
        self.bursts = Bursts()
        self._pace = pace
        self._recorder = recorder
        self._alternation = Alternation(recorder)
        self._ahead: list[tuple[Stream, Row]] = []  # printed before the line of their step
        self._evaluated_at = -1  # the offset of the last bar that showed a new validation loss
        self._encores: list[tuple[Stream, Row, int]] = []

    @property
    def holds_lines(self) -> bool:
        return bool(self.bursts.lines or self._ahead or self._encores)

    @property
    def has_unrecorded_lines(self) -> bool:
        """Also those that have their step, and so do not wait for the pacer."""
        return self.holds_lines or self._alternation.holds_lines

    def place(self, stream: Stream, held: Held) -> None:
        pace, row = self._pace, held.row
        if stream.is_bar:
            self._redraw(stream, held)
        elif is_an_echo(stream, held, pace):
            stream.last, stream.odometer.stood_still = row, True
        elif self._is_the_pacers_encore(stream, held):
            self._encores.append((stream, row, pace.step or 0))
            return
        elif not self._is_carried_along(stream, row):
            self._place_anew(stream, held)
        if self._encores and stream is pace.pacer:
            self._release_encores()
        if self._ahead and stream is pace.pacer:
            self._release_ahead(pace.step or 0)
        if len(self.bursts.lines) + len(self._ahead) >= MAX_HELD_ROWS:
            self._release_all()

    def skip(self, spans: list[Span], ends: list[tuple[Stream, Row]], steps_before: float) -> bool:
        """Take all of `spans`, which end in `ends`; or none, if a line might do more than count on."""
        pace = self._pace
        readings = [pace.reading(row, pace.epoch) for _, row in ends]
        for (lane, start, _), (stream, _), reading in zip(spans, ends, readings, strict=True):
            last = stream.odometer.last
            if not (reading and last and stream.last) or stream.last.offset != lane.offset(start - 1):
                return False
            if reading.epoch != last.epoch or not (stream is pace.pacer or pace.only_echoes(stream)):
                return False
        if len(readings) > 1 and len({reading and reading.epoch for reading in readings}) > 1:
            return False
        for (lane, start, stop), (stream, row), reading in zip(spans, ends, readings, strict=True):
            assert reading
            odometer = stream.odometer
            odometer.interval = lane.intervals.item(stop - 1) or odometer.interval
            odometer.last, stream.last, step = reading, row, int(odometer.base + reading.counter)
            if stream is pace.pacer:
                pace.beat(step, stop - start)
            pace.note_epoch(row)
            pace.count_episodes(stream, stop - start)
            # The redraw that was held back goes with the span, and the span's last is held in its place.
            held_back = int(stream.is_bar)
            if held_back:
                stream.redraw, self.bursts.bar_made_way = Held(row, step, None), False
            self._recorder.add_span(stream, lane, start - held_back, stop - held_back, steps_before)
        return True

    def close(self, streams: list[Stream]) -> None:
        self._release_all()
        self._alternation.close()
        for stream in streams:
            self._record_redraw(stream)

    def take_the_next_runs_opening(self) -> list[Row]:
        """If this run opened with an evaluation, the last further one opens the next."""
        latest = {stream: at for at, (stream, _, _) in enumerate(self._encores) if stream.opening}
        return [self._encores.pop(at)[1] for at in sorted(latest.values(), reverse=True)]

    def closing_rows(self) -> list[Row]:
        """For a run that is over."""
        encores, self._encores = self._encores, []
        return [row for _, row, _ in encores]

    def _place_anew(self, stream: Stream, held: Held) -> None:
        pace, pacer, row = self._pace, self._pace.pacer, held.row
        if stream.key.kind == "carried" and role_of(stream.key.opening) == "val_loss":
            self._evaluated_at = row.offset
        step = pace.place(stream, held)
        is_newest = pacer and pacer.last and not stream.key.counter and row.offset >= pacer.last.offset
        if is_newest and pacer and (epoch := _epoch_that_it_counts(pacer, held)) is not None:
            self._alternation.add(stream, row, epoch)
        elif is_newest and pacer and pacer.is_bar and stream.key.kind != "carried":
            self.bursts.lines.append((stream, row))
        elif is_newest and stream.leads and stream is not pace.pacer:
            self._ahead.append((stream, row))
        elif is_newest and self._is_an_encore(stream):
            self._encores.append((stream, row, step))
        else:
            self._alternation.add(stream, row, step)

    def _is_carried_along(self, stream: Stream, row: Row) -> bool:
        """An evaluation's score may be as it was, while the loss before it shows that it is new."""
        if stream.key.kind != "carried" or stream.last is None:
            return False
        name = stream.key.opening
        is_new = row.offset == self._evaluated_at and role_of(name) == "accuracy" and is_validation(name)
        return not is_new and str(stream.last.measures()) == str(row.measures())

    def _is_an_encore(self, stream: Stream) -> bool:
        """A further evaluation with no training since the last. If the run ends here, it is a closing one."""
        if (
            stream is self._pace.pacer
            or (stream.key.has_epoch and not stream.key.is_evaluation)
            or stream.is_local
            or stream.key.kind != "values"
        ):
            return False
        gap = self._pace.beats - stream.turn_at
        # The last epoch's own evaluation may be printed after the decision to stop.
        is_out_of_turn = not gap or (self._pace.is_interrupted and gap != stream.turn_gap)
        stream.turn_at, stream.turn_gap = self._pace.beats, gap
        return self._breaks_a_habit(stream, is_out_of_turn=is_out_of_turn)

    def _breaks_a_habit(self, stream: Stream, *, is_out_of_turn: bool) -> bool:
        has_a_habit = stream.turns >= _TURNS_OF_A_HABIT and not stream.was_out_of_turn
        held = sum(other is stream for other, _, _ in self._encores)
        is_an_encore = is_out_of_turn and has_a_habit and held < _MOST_ENCORES
        if is_out_of_turn and not is_an_encore:
            self._release_encores()
            stream.was_out_of_turn = True
        stream.turns += 1
        return is_an_encore

    def _is_the_pacers_encore(self, stream: Stream, held: Held) -> bool:
        """One more line under an epoch's heading, where each has had only one."""
        if stream is not self._pace.pacer or stream.key.counter or stream.key.has_epoch or held.epoch is None:
            return False
        is_out_of_turn, stream.turn_in = stream.turn_in == held.epoch, held.epoch
        if self._encores and not is_out_of_turn:
            self._release_encores()
        return self._breaks_a_habit(stream, is_out_of_turn=is_out_of_turn)

    def _release_encores(self) -> None:
        for stream, row, step in self._encores:
            stream.was_out_of_turn = True
            self._alternation.add(stream, row, step)
        self._encores.clear()

    def _redraw(self, bar: Stream, held: Held) -> None:
        """One point for each value of the counter, from its last redraw."""
        before = self._pace.step
        step = self._pace.place(bar, held)
        is_another_bar = bar.redraw is not None and redraws.is_another_bar(bar.redraw.row, held.row)
        if bar.redraw and (bar.redraw.step != step or is_another_bar):
            self._record_redraw(bar)
        bar.redraw = Held(held.row, step, None)
        if bar is self._pace.pacer:
            went_on = before is not None and step >= before
            if self.bursts.lines:
                is_drawn_again = self.bursts.bar_made_way and went_on and not is_another_bar
                self._release_bursts(step if is_drawn_again else before or 0)
            self.bursts.bar_made_way = False
            if not went_on:
                self.bursts.resumed_at(step - 1)

    def _record_redraw(self, bar: Stream) -> None:
        if bar.redraw:
            self._recorder.add(bar, bar.redraw.row, bar.redraw.step or 0)
            bar.redraw = None

    def _release_all(self) -> None:
        pacer, step = self._pace.pacer, self._pace.step or 0
        self._release_bursts(step)
        self._release_ahead(step + int(pacer.odometer.interval if pacer else 0))

    def _release_bursts(self, step: int) -> None:
        for stream, row, at in self.bursts.release(step):
            self._alternation.add(stream, row, at)

    def _release_ahead(self, step: int) -> None:
        for stream, row in self._ahead:
            self._alternation.add(stream, row, step)
        self._ahead.clear()


def _epoch_that_it_counts(pacer: Stream, held: Held) -> int | None:
    """A bar over the epochs moves on only after the line that ends one."""
    row, own, last = held.row, held.row.template.epoch, pacer.odometer.last
    if not (pacer.is_bar and last) or pacer.odometer.base or row.template.kind == "carried":
        return None
    if own and (own.name == FRACTION or row.total(own) not in (None, last.total)):
        return None
    epoch = row.count(own) if own else held.epoch
    return int(epoch) if epoch is not None and 0 <= epoch - last.counter <= 1 else None
