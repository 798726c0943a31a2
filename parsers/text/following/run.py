"""One run of a log: its streams, and what each of their lines becomes."""

from functools import lru_cache

from msgspec.structs import replace

from runtop.model.batch import Batch, Notice
from runtop.model.kinds import Fact
from runtop.model.roles import OUTCOMES
from runtop.parsers.text.following import admission, bare_bars, bare_rows, redraws
from runtop.parsers.text.following.facts import Facts, facts_in
from runtop.parsers.text.following.pace import MARKS_KEPT, Pace
from runtop.parsers.text.following.placing import Placer, Span
from runtop.parsers.text.following.recaps import Recaps
from runtop.parsers.text.following.recorder import Recorder
from runtop.parsers.text.following.second_thoughts import SecondThoughts
from runtop.parsers.text.following.stream import Held, Key, Standing, Stream, key_of
from runtop.parsers.text.following.streams import Streams
from runtop.parsers.text.limits import MAX_CANDIDATE_ROWS, MAX_CANDIDATES, MAX_HELD_ROWS, MAX_STREAMS
from runtop.parsers.text.template import BARE, NUMBER, Field, Row, Template, Weight

_EARLY_LINES_KEPT = 8
_STALE_LINES = 200


class Run:
    def __init__(self, key: str, earlier: "Run | None" = None) -> None:
        self.key = key
        self.name: str | None = None
        self.pace = Pace()
        self.facts = Facts()
        self.recorder = Recorder()
        self.placer = Placer(self.pace, self.recorder)
        self.notices: list[Notice] = []
        self.stages: list[int] = []  # where later ones began
        self.streams = Streams(self.pace)
        self._bare_bars: list[Stream] = []
        # Their opening number did not keep rising.
        self.no_counters: frozenset[Key] = earlier.no_counters if earlier else frozenset()
        self._earlier_pacer = earlier.pace.pacer.key if earlier and earlier.pace.pacer else None
        self._again: list[Row] = []
        self.second_thoughts = SecondThoughts()
        self.recaps = Recaps()
        self._is_settled = False

    @property
    def is_steady(self) -> bool:
        """Whether another line of the pacer's can do nothing but add its points."""
        return self._is_settled and not self.placer.holds_lines and not self._bare_bars

    @property
    def has_begun(self) -> bool:
        """Whether the opening lines are over, though the first loss may still wait for a second."""
        waiting = (stream.held[0].row.template for stream in self.streams.candidates.values() if stream.held)
        return self.pace.pacer is not None or any(map(admission.looks_like_training, waiting))

    @property
    def has_nothing_to_set_the_pace(self) -> bool:
        return self.pace.pacer is None and not self._bare_bars

    @property
    def _has_only_asides(self) -> bool:
        return self.pace.pacer is None and self.second_thoughts.has_last_resorts

    def without_false_counter(self, row: Row) -> Row:
        if self.no_counters and key_of(row.template) in self.no_counters:
            return replace(row, template=_without_counter(row.template))
        return row

    def has_no_use_for(self, template: Template) -> bool:
        if template.shape != BARE:
            return False
        key = key_of(template)
        is_needed = self.pace.pacer is None or (
            template.step is not None and OUTCOMES.isdisjoint(self.recorder.roles.given)
        )
        return key in self.no_counters or not (is_needed or key in self.streams.admitted)

    def bar_interrupted_by(self, stream: Stream, row: Row) -> Stream | None:
        return bare_bars.interrupted_bar(self._bare_bars, stream, row, self.pace) if self._bare_bars else None

    def take(self, stream: Stream, row: Row) -> None:
        self._take_held(stream, Held(row, self.pace.step, self.pace.epoch))
        self.recaps.note(stream, row, is_pacer=stream is self.pace.pacer)
        if row.template.epoch and not stream.is_local:
            self.pace.note_epoch(row)
        if self.pace.beats >= MARKS_KEPT and (self._bare_bars or not self._is_settled):
            self._settle(stream, row.line)

    def reconsider(self, row: Row) -> None:
        """For a line that was taken for a remark."""
        if row.template.is_aside and self.pace.pacer is None:
            return
        for held in self.second_thoughts.due_after(Held(row, self.pace.step, self.pace.epoch), self.recorder):
            stream = self.streams.of(held.row)
            if not stream.is_admitted:
                stream.is_local = row.template.is_aside or self.recorder.roles.include_a_loss
                self.admit(stream)
            self.placer.place(stream, held)

    def skip(self, spans: list[Span], rows: list[Row], steps_before: float) -> bool:
        """`rows` are the last of each span, and unlike the spans have the `steps_before` added."""
        return self.placer.skip(spans, [(self.streams.of(row), row) for row in rows], steps_before)

    def admit(self, stream: Stream) -> None:
        held = self._withdraw(stream)
        if len(self.streams.admitted) < MAX_STREAMS:
            stream.is_admitted = True
            self.streams.admitted[stream.key] = stream
            for _ in range(admission.settings_at_the_head(held, self.facts.settings_reach) if held else 0):
                self.facts.add(facts_in(held.pop(0).row), is_opening=True)
            self.recorder.roles.note_trend([line.row for line in held])
            for line in held:
                self.placer.place(stream, line)

    def admit_outcomes(self) -> None:
        """Those of the first epoch, once it is over."""
        for stream in list(self.streams.candidates.values()):
            if stream.weight is Weight.STRONG and not stream.key.counter and stream.held[0].epoch is not None:
                self.admit(stream)

    def dismiss_settings(self) -> None:
        """A job that resumes prints its settings again, which must not make series of them."""
        for stream in list(self.streams.candidates.values()):
            if stream.standing is Standing.CYCLE:
                self._dismiss(stream)

    def rows_to_take_again(self) -> list[Row]:
        """Those whose number proved to be no counter. Counted otherwise, they may hold several runs."""
        rows, self._again = self._again, []
        return rows

    def give_up_on_numbers(self) -> list[Row]:
        for stream in list(self.streams.candidates.values()):
            if stream.key.counter == NUMBER and admission.falls_of(stream) and not _is_bare(stream):
                self._give_up_on(stream)
        return self.rows_to_take_again()

    def close(self) -> None:
        """Make the best of whatever still waits."""
        bars = [bar for bar in self._bare_bars if bare_bars.could_be_training(bar) and len(bar.held) > 4]
        if bars and self.pace.pacer is None and redraws.is_unfinished(bars[-1].held[-1].row):
            self.admit(bars[-1])
        for stream in list(self.streams.candidates.values()):
            is_of_use = stream.held and not self.has_no_use_for(stream.held[0].row.template)
            if _is_bare(stream) and is_of_use and len(stream.held) >= bare_rows.FEWEST_AT_THE_END:
                self._weigh_bare_rows(stream)
        for row in map(self.without_false_counter, self.give_up_on_numbers()):
            self.take(self.streams.of(row), row)
        for stream in list(self.streams.candidates.values()):
            is_all_of_a_launch = stream.key == self._earlier_pacer and stream.standing is Standing.UNCOUNTED
            if admission.is_admitted_at_the_end(stream) or (is_all_of_a_launch and self.pace.pacer is None):
                self.admit(stream)
        for row in self.second_thoughts.take_last_resorts() if self._has_only_asides else ():
            self.take(self.streams.of(row), row)
        for row in filter(None, [*self.placer.closing_rows(), self.recaps.waiting]):
            self.facts.add(facts_in(row), is_opening=False)
        self.placer.close(list(self.streams.admitted.values()))
        for stream in list(self.streams.candidates.values()):
            self._dismiss(stream)

    def facts_in_waiting(self) -> dict[str, Fact] | None:
        """What `close` would add, if that is only facts."""
        waits = (
            self.placer.has_unrecorded_lines
            or self._bare_bars
            or self._has_only_asides
            or self.recaps.waiting
            or any(stream.redraw for stream in self.streams.admitted.values())
        )
        if waits or not self.facts.has_room_for(len(self.streams.candidates)):
            return None
        facts: dict[str, Fact] = {}
        for key, stream in self.streams.candidates.items():
            if key.counter == NUMBER or _is_bare(stream) or key == self._earlier_pacer:
                return None
            facts |= {} if key.counter else facts_in(stream.held[-1].row)
        return facts

    def drain(self) -> Batch:
        pace, notices, self.notices = self.pace, self.notices, []
        points = self.recorder.drain(steps_are_derived=pace.is_derived)
        facts, total = self.facts.drain(), self._total_steps()
        batch = Batch(self.key, self.name, points, notices, facts, pace.step, total, pace.eta_seconds())
        batch.stages, self.stages = self.stages, []
        return batch

    def _total_steps(self) -> int:
        """0 where there is none, which takes back any given earlier."""
        pace = self.pace
        total = pace.total_steps(self.facts.epochs) or (0 if pace.is_derived else self.facts.total_steps or 0)
        step = pace.step or 0
        return max(total, step) if total and total + 1 >= step else 0

    def _take_held(self, stream: Stream, held: Held) -> None:
        if stream.is_admitted:
            self.placer.place(stream, held)
        else:
            self._consider(stream, held)

    def _consider(self, stream: Stream, held: Held) -> None:
        if not stream.held:
            if len(self.streams.candidates) >= MAX_CANDIDATES:
                self._dismiss(next(iter(self.streams.candidates.values())))
            self.streams.candidates[stream.key] = stream
            if stream.key.kind == "bare bar":
                self._bare_bars.append(stream)
        stream.held.append(held)
        del stream.held[: -(MAX_HELD_ROWS if stream.is_bar else MAX_CANDIDATE_ROWS)]
        if _is_bare(stream):
            if len(stream.held) >= bare_rows.ENOUGH_TO_TELL:
                self._weigh_bare_rows(stream)
        elif stream.key.counter == NUMBER and admission.falls_of(stream) > admission.MOST_FALSE_STARTS:
            self._give_up_on(stream)
        elif admission.is_admitted(stream, self.pace, self.recorder.names) or self._has_a_count_above(stream):
            self._hand_back_a_relaunch(stream)
            self._admit_counter_of(stream)
            for other in list(self.streams.candidates.values()):
                if admission.is_its_opening(other, stream):
                    stream.held[:0] = self._withdraw(other)
            self.admit(stream)
        elif self.pace.pacer is None and stream.standing is Standing.CYCLE:
            self._admit_cycle(self.streams.cycles.completed_by(stream.key, held.row))

    def _hand_back_a_relaunch(self, stream: Stream) -> None:
        """The job may have begun again while its lines were still in doubt."""
        pacer = self.pace.pacer
        sets_the_pace = pacer is None or (not pacer.key.counter and stream.standing is Standing.TRAINING)
        if not sets_the_pace or (start := admission.relaunch_among(stream)) is None:
            return
        for other in list(self.streams.candidates.values()):
            self._again += [line.row for line in other.held if line.row.offset >= start]
            other.held = [line for line in other.held if line.row.offset < start]
            if not other.held:
                self._withdraw(other)
        self._again.sort(key=lambda row: row.offset)

    def _has_a_count_above(self, stream: Stream) -> bool:
        if self.pace.pacer or stream.standing is not Standing.CYCLE:
            return False
        return any(admission.takes_turns_with(other, stream) for other in self.streams.candidates.values())

    def _weigh_bare_rows(self, stream: Stream) -> None:
        if bare_rows.looks_like_a_curve(stream):
            end = next(iter(bare_rows.relaunches_in(stream)), len(stream.held))
            self._again += [line.row for line in stream.held[end:]]
            del stream.held[end:]
            self.admit(stream)
        else:
            self._give_up_on(stream)

    def _give_up_on(self, stream: Stream) -> None:
        self.no_counters |= {stream.key}
        held = self._withdraw(stream)
        if not (stream.key.is_evaluation and self.pace.pacer):
            self._again += [line.row for line in held]
            return
        for line in held:  # each stays at the step that it came at
            row = self.without_false_counter(line.row)
            self._take_held(self.streams.of(row), line._replace(row=row))

    def _admit_counter_of(self, stream: Stream) -> None:
        if self.pace.pacer is None and not stream.key.counter:
            counters = [
                other for other in self.streams.candidates.values() if admission.counts_for(other, stream)
            ]
            if any(other.key.counter.startswith("episode") for other in counters):
                counters = [other for other in counters if other.key.counter != "steps"]  # its length
            if counter := max(counters, key=lambda other: other.held[-1].row.offset, default=None):
                self.admit(counter)

    def _admit_cycle(self, rows: list[Row]) -> None:
        if rows and (first := self.streams.candidates.get(key_of(rows[0].template))):
            self._admit_counter_of(first)
        for key in {key_of(row.template) for row in rows} & self.streams.candidates.keys():
            self._withdraw(self.streams.candidates[key])
        for row in rows:
            stream = self.streams.of(row)
            self.admit(stream)
            self.take(stream, row)

    def _withdraw(self, stream: Stream) -> list[Held]:
        self.streams.candidates.pop(stream.key, None)
        if stream in self._bare_bars:
            self._bare_bars.remove(stream)
        held, stream.held = stream.held, []
        return held

    def _dismiss(self, stream: Stream) -> None:
        held = self._withdraw(stream)
        if not stream.is_bar and stream.key.counter in ("", NUMBER) and held[-1].row.template.shape != BARE:
            self.facts.add(facts_in(held[-1].row), is_opening=held[-1].step is None)

    def _settle(self, speaker: Stream, line: int) -> None:
        """Once the run is under way, what was said well before it and not again is a setting."""
        if speaker is self.pace.pacer:
            for bar in list(self._bare_bars):
                newest = bar.held[-1].row
                if speaker.is_bar or not redraws.is_unfinished(newest) or line - newest.line > _STALE_LINES:
                    self._withdraw(bar)
        if not self._is_settled:
            self._is_settled = True
            self.streams.cycles.forget()
            early = [
                stream for stream in self.streams.candidates.values() if stream.held[-1][1:] == (None, None)
            ]
            for stream in early[:-_EARLY_LINES_KEPT]:
                if stream.standing is Standing.CYCLE:
                    self._dismiss(stream)


def _is_bare(stream: Stream) -> bool:
    return stream.key.label == BARE


@lru_cache(maxsize=256)
def _without_counter(template: Template) -> Template:
    """Beside an episode, what was no counter is its length."""
    length = template.step if template.episode else None
    fields = (Field("steps", length.slot, None, length.scale),) if length else ()
    # Its lines come late, and must not pass for those of another kind that counts episodes going back.
    label = f"{template.label} episodes".strip() if length else template.label
    return replace(template, step=template.episode, fields=template.fields + fields, label=label)
