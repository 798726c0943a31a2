"""One run of a log: its streams, and what each of their lines becomes."""

from runtop.model.batch import Batch, Notice
from runtop.parsers.text.following import admission
from runtop.parsers.text.following.bursts import Bursts
from runtop.parsers.text.following.cycles import Cycles
from runtop.parsers.text.following.facts import Facts, facts_in
from runtop.parsers.text.following.lane import Lane
from runtop.parsers.text.following.pace import MARKS_KEPT, Pace
from runtop.parsers.text.following.recorder import Recorder
from runtop.parsers.text.following.stream import Held, Key, Standing, Stream, key_of
from runtop.parsers.text.limits import MAX_CANDIDATE_ROWS, MAX_CANDIDATES, MAX_HELD_ROWS, MAX_STREAMS
from runtop.parsers.text.template import BATCH, Row, Weight

_STALE_LINES = 200


class Run:
    def __init__(self, key: str) -> None:
        self.key = key
        self.name: str | None = None
        self.pace = Pace()
        self.facts = Facts()
        self.recorder = Recorder()
        self.bursts = Bursts()
        self.notices: list[Notice] = []
        self.streams: dict[Key, Stream] = {}
        self._candidates: dict[Key, Stream] = {}
        self._bare_bars: list[Stream] = []
        self._cycles = Cycles()
        self._is_settled = False
        self._gave_a_total = False

    @property
    def is_steady(self) -> bool:
        """Whether another line of the pacer's can do nothing but add its points."""
        return self._is_settled and not self.bursts.lines and not self._bare_bars

    def stream_for(self, row: Row) -> Stream:
        key = key_of(row.template)
        counter = row.template.step
        if counter and key.kind == "bare bar":
            key = key._replace(total=row.total(counter))
        elif counter and key.counter == BATCH and self._is_another_loop(self.streams.get(key), row):
            key = key._replace(total=row.total(counter), is_evaluation=True)
        elif self._cycles.doubled and not counter:
            previous, self._cycles.previous = self._cycles.previous, key.opening
            key = key._replace(after=previous) if key in self._cycles.doubled else key
        stream = self.streams.get(key) or self._candidates.get(key) or Stream.of(key)
        if row.template.weight > stream.weight:
            stream.weight = row.template.weight
        return stream

    def bar_interrupted_by(self, stream: Stream, row: Row) -> Stream | None:
        return admission.interrupted_bar(self._bare_bars, stream, row, self.pace) if self._bare_bars else None

    def take(self, stream: Stream, row: Row) -> None:
        held = Held(row, self.pace.step, self.pace.epoch)
        if stream.is_admitted:
            self._place(stream, held)
        else:
            self._consider(stream, held)
        if row.template.epoch and not stream.is_local:
            self.pace.note_epoch(row)
        if self.pace.beats >= MARKS_KEPT and (self._bare_bars or not self._is_settled):
            self._settle(stream, row.line)

    def skip(self, spans: list[tuple[Lane, int, int]]) -> bool:
        """Take, for each lane, its lines from one position up to another; or none, if one might do more than count on."""
        pace, pacer = self.pace, self.pace.pacer
        ends = []
        for lane, start, stop in spans:
            row = lane.row(stop - 1)
            stream, reading = self.stream_for(row), pace.reading(row, pace.epoch)
            last = stream.odometer.last
            if (
                not (pacer and reading and last and stream.last)
                or stream.is_local
                or reading.epoch != last.epoch
            ):
                return False
            if stream.last.offset != lane.offset(start - 1) or not (
                stream is pacer or pace.only_echoes(stream)
            ):
                return False
            ends.append((stream, row, reading))
        if len({reading.epoch for _, _, reading in ends}) > 1:
            return False
        for (lane, start, stop), (stream, row, reading) in zip(spans, ends, strict=True):
            odometer = stream.odometer
            odometer.interval = lane.intervals.item(stop - 1) or odometer.interval
            odometer.last, stream.last, stream.step = reading, row, int(odometer.base + reading.counter)
            if stream is pacer:
                pace.beat(stream.step, stop - start)
            pace.note_epoch(row)
            if stream.is_bar:
                # The redraw that was held back goes with the stretch, and the stretch's last is held instead.
                stream.redraw, start, stop = Held(row, stream.step, None), start - 1, stop - 1
                self.bursts.bar_made_way = False
            self.recorder.add_span(stream, lane, start, stop)
        return True

    def take_facts(self, row: Row) -> None:
        self.facts.add(facts_in(row), is_opening=self.pace.pacer is None)

    def admit(self, stream: Stream) -> None:
        held = self._withdraw(stream)
        if len(self.streams) < MAX_STREAMS:
            stream.is_admitted = True
            self.streams[stream.key] = stream
            for line in held:
                self._place(stream, line)

    def close(self) -> None:
        """Make the best of whatever still waits."""
        bars = [bar for bar in self._bare_bars if admission.could_be_training(bar) and len(bar.held) > 4]
        if bars and self.pace.pacer is None and admission.is_unfinished(bars[-1].held[-1].row):
            self.admit(bars[-1])
        self._release_bursts(self.pace.step)
        for stream in self.streams.values():
            self._record_redraw(stream)
        for stream in list(self._candidates.values()):
            self._dismiss(stream)

    def drain(self) -> Batch:
        pace, notices, self.notices = self.pace, self.notices, []
        points = self.recorder.drain(steps_are_derived=pace.is_derived)
        total = pace.total_steps(self.facts.epochs) or (None if pace.is_derived else self.facts.total_steps)
        if total and pace.step and pace.step > total + 1:
            total = None  # it counts something else
        self._gave_a_total |= bool(total)
        total = total or (0 if self._gave_a_total else None)
        return Batch(self.key, self.name, points, notices, self.facts.drain(), pace.step, total)

    def _is_another_loop(self, stream: Stream | None, row: Row) -> bool:
        """A shorter loop within the epoch that prints just as training does is the evaluation."""
        last = stream.odometer.last if stream else None
        if last is None or last.total is None or (counter := row.template.step) is None:
            return False
        if (row.total(counter) or last.total) >= last.total or self.pace.is_interrupted:
            return False
        reading = self.pace.reading(row, self.pace.epoch)
        return reading is not None and reading.epoch == last.epoch and last.counter * 2 > last.total

    def _consider(self, stream: Stream, held: Held) -> None:
        if not stream.held:
            if len(self._candidates) >= MAX_CANDIDATES:
                self._dismiss(next(iter(self._candidates.values())))
            self._candidates[stream.key] = stream
            if stream.key.kind == "bare bar":
                self._bare_bars.append(stream)
        stream.held.append(held)
        del stream.held[: -(MAX_HELD_ROWS if stream.is_bar else MAX_CANDIDATE_ROWS)]
        if admission.is_admitted(stream, self.pace):
            self._admit_counters_before(stream)
            self.admit(stream)
        elif self.pace.pacer is None and stream.standing is Standing.CYCLE:
            self._admit_cycle(self._cycles.completed_by(stream.key, held.row))

    def _admit_counters_before(self, stream: Stream) -> None:
        """A line that gives nothing but the step may have come just before this one's first."""
        if self.pace.pacer is None and not stream.key.counter:
            for other in list(self._candidates.values()):
                if other.key.counter and not other.is_bar and admission.is_admitted(other, self.pace):
                    self.admit(other)

    def _admit_cycle(self, rows: list[Row]) -> None:
        for key in {key_of(row.template) for row in rows} & self._candidates.keys():
            self._withdraw(self._candidates[key])
        for row in rows:
            stream = self.stream_for(row)
            self.admit(stream)
            self.take(stream, row)

    def _withdraw(self, stream: Stream) -> list[Held]:
        self._candidates.pop(stream.key, None)
        if stream in self._bare_bars:
            self._bare_bars.remove(stream)
        held, stream.held = stream.held, []
        return held

    def _dismiss(self, stream: Stream) -> None:
        held = self._withdraw(stream)
        if not stream.is_bar and not stream.key.counter:
            self.facts.add(facts_in(held[-1].row), is_opening=held[-1].step is None)

    def _settle(self, speaker: Stream, line: int) -> None:
        """Once the run is under way, what was said well before it and not again is a setting."""
        if speaker is self.pace.pacer:
            for bar in list(self._bare_bars):
                newest = bar.held[-1].row
                if speaker.is_bar or not admission.is_unfinished(newest) or line - newest.line > _STALE_LINES:
                    self._withdraw(bar)
        if not self._is_settled:
            self._is_settled = True
            self._cycles.forget()
            for stream in list(self._candidates.values()):
                last = stream.held[-1]
                is_early = last[1:] == (None, None) and not self.pace.is_just_before_the_start(last.row)
                if stream.standing is Standing.CYCLE and is_early:
                    self._dismiss(stream)

    def _place(self, stream: Stream, held: Held) -> None:
        if stream.is_bar:
            self._redraw(stream, held)
        elif not _repeats(stream, held.row):
            interrupts = self._interrupts_the_bar(stream, held.row)
            step = self.pace.place(stream, held)
            if not interrupts:
                self.recorder.add(stream, held.row, step)
                return
            self.bursts.lines.append((stream, held.row))
            if len(self.bursts.lines) >= MAX_HELD_ROWS:
                self._release_bursts(self.pace.step)

    def _interrupts_the_bar(self, stream: Stream, row: Row) -> bool:
        bar = self.pace.pacer
        if bar is None or not bar.is_bar or stream.key.counter or stream.key.kind == "carried":
            return False
        return bar.last is not None and row.offset >= bar.last.offset

    def _redraw(self, bar: Stream, held: Held) -> None:
        """One point for each value of the counter, from its last redraw."""
        before = self.pace.step
        step = self.pace.place(bar, held)
        if bar.redraw and bar.redraw.step != step:
            self._record_redraw(bar)
        bar.redraw = Held(held.row, step, None)
        if bar is self.pace.pacer:
            went_back = before is not None and step < before
            if self.bursts.lines:
                self._release_bursts(step if self.bursts.bar_made_way and not went_back else before)
            self.bursts.bar_made_way = False
            if went_back or before is None:
                self.bursts.resumed_at(step - 1)

    def _record_redraw(self, bar: Stream) -> None:
        if bar.redraw:
            self.recorder.add(bar, bar.redraw.row, bar.redraw.step or 0)
            bar.redraw = None

    def _release_bursts(self, step: int | None) -> None:
        for stream, row, at in self.bursts.release(step or 0):
            self.recorder.add(stream, row, at)


def _repeats(stream: Stream, row: Row) -> bool:
    """A bar carries old values along, and a logger with two handlers prints each line twice."""
    last, counter = stream.last, row.template.step
    if last is None:
        return False
    if stream.key.kind == "carried":
        return str(last.measures()) == str(row.measures())
    if counter is None or last.template.step is None or last.count(last.template.step) != row.count(counter):
        return False
    return last.template == row.template and last.values == row.values
