"""Takes a log's lines in order, and decides where one run ends and the next begins."""

from dataclasses import replace

from runtop.model.batch import Batch, Notice
from runtop.parsers.text.following.facts import facts_in
from runtop.parsers.text.following.odometer import Turn
from runtop.parsers.text.following.run import Run
from runtop.parsers.text.following.stream import Stream
from runtop.parsers.text.following.titles import Titles, telling_setting
from runtop.parsers.text.limits import MAX_HELD_ROWS, MAX_STEP
from runtop.parsers.text.template import BATCH, Row, Weight

_SETTINGS_OF_A_RESTART = 2


class Follower:
    def __init__(self) -> None:
        self.run = Run("")
        self._runs = 1
        self._done: list[Batch] = []
        self._titles = Titles()
        self._title: str | None = None
        self._was_resumed = False
        # Lines that would open another run. The pacer's next line tells whether they did.
        self._interlude: list[Row] = []
        self._waiting: set[Stream] = set()
        self._repeated: set[str] = set()

    @property
    def is_steady(self) -> bool:
        return (
            self.run.is_steady
            and not self._interlude
            and not self._was_resumed
            and not self.run.pace.is_interrupted
        )

    def take(self, row: Row) -> None:
        template = row.template
        if template.kind == "wipe":
            self.run.bursts.bar_made_way |= not self.run.bursts.lines
        elif template.kind in ("heading", "command"):
            self._titles.note(row)
            if template.kind == "command":
                self._take_facts(row)
        elif not _has_sane_counters(row):
            return
        elif template.kind == "bar":
            if template.weight and not self._is_idle_bar(row):
                self._take_measures(row)
        elif template.is_aside:
            self._take_facts(row)
        elif template.weight or (
            template.step and not template.fields and template.step.name != BATCH and not template.label
        ):
            self._take_measures(row)
        elif (
            template.epoch
            and not template.is_evaluation
            and len(template.fields) + len(template.settings) < 3
        ):
            self.run.pace.note_epoch(row)
        elif not template.step:
            self._take_facts(row)

    def notice(self, notice: Notice) -> None:
        self.run.notices.append(replace(notice, place=replace(notice.place, step=self.run.pace.step)))
        self._was_resumed |= notice.kind == "resumed"
        self.run.pace.is_interrupted |= notice.kind == "finished" or notice.fatal

    def close(self) -> None:
        self._end_interlude()
        self.run.close()

    def drain(self) -> list[Batch]:
        done, self._done = self._done, []
        return [*done, self.run.drain()]

    def _is_idle_bar(self, row: Row) -> bool:
        """At 0, a bar shows nothing yet, or what is left over from the epoch before."""
        template = row.template
        if template.step is None or row.values[template.step.slot]:
            return False
        last = self.run.stream_for(row).last
        return not template.fields or (
            last is not None and last.template.step is not None and last.values[last.template.step.slot] > 0
        )

    def _take_facts(self, row: Row) -> None:
        run = self.run
        if run.pace.pacer is None:
            run.take_facts(row)
            return
        repeated = facts_in(row).keys() & (
            run.facts.opening.keys() | {"command"}
            if row.template.kind == "command"
            else run.facts.opening.keys()
        )
        if repeated or self._interlude:
            self._repeated |= repeated
            run.pace.is_interrupted |= self._has_reopened
            self._hold(row)
        else:
            run.take_facts(row)

    @property
    def _has_reopened(self) -> bool:
        return len(self._repeated) >= _SETTINGS_OF_A_RESTART or "command" in self._repeated

    def _take_measures(self, row: Row) -> None:
        run = self.run
        stream = run.stream_for(row)
        if bar := run.bar_interrupted_by(stream, row):
            if run.pace.pacer and run.pace.pacer.is_bar and stream.is_admitted:
                self._begin_run([*(held.row for held in bar.held), row])
                return
            run.admit(bar)
        if stream is run.pace.pacer:
            turn = run.pace.turn(stream, row)
            if self._starts_afresh(stream, row, turn):
                self._begin_run([row])
                return
            if self._interlude:
                for other in self._waiting:
                    other.is_local |= (
                        turn is Turn.ONWARD
                        and other.key.rank == stream.key.rank
                        and not other.leads
                        and bool(other.key.counter)
                    )
                self._end_interlude()
            self._was_resumed = False
        elif self._must_wait(stream, row):
            self._waiting.add(stream)
            self._hold(row)
            return
        if self._title is None and run.pace.pacer is None and (row.template.weight is Weight.STRONG):
            self._title = self._titles.for_run_at(row.line)
        run.take(stream, row)
        if self._runs > 1 and run.name is None and run.pace.pacer:
            run.name = self._title or None

    def _starts_afresh(self, pacer: Stream, row: Row, turn: Turn) -> bool:
        first = pacer.odometer.first
        if first is None:
            return (
                self._has_reopened
                and not self._was_resumed
                and self.run.pace.beats > 2
                and self.run.pace.epoch is None
            )
        if turn is not Turn.AFRESH:
            return False
        # A log that itself begins with a resume can come back to the same checkpoint.
        reading = self.run.pace.reading(row, None)
        began_late = first.counter > 2 * pacer.odometer.interval + 1 or (first.epoch or 0) > 1
        return not (
            self._was_resumed and began_late and reading is not None and reading.counter == first.counter
        )

    def _must_wait(self, stream: Stream, row: Row) -> bool:
        if self.run.pace.pacer is None:
            return False
        if not stream.is_admitted:
            return (
                bool(self._interlude)
                and stream.weight is not Weight.STRONG
                and not stream.is_bar
                and not stream.key.counter
            )
        if stream in self._waiting or (stream.leads and self._interlude):
            return True
        return bool(stream.key.counter) and self.run.pace.turn(stream, row) is Turn.AFRESH

    def _hold(self, row: Row) -> None:
        self._interlude.append(row)
        if len(self._interlude) >= 2 * MAX_HELD_ROWS:
            self._end_interlude()

    def _end_interlude(self) -> None:
        rows, self._interlude = self._interlude, []
        self._waiting.clear()
        self._repeated.clear()
        for row in rows:
            if (
                row.template.weight
                and not row.template.is_aside
                or row.template.step
                and not row.template.is_aside
            ):
                self.run.take(self.run.stream_for(row), row)
            else:
                self.run.take_facts(row)

    def _begin_run(self, rows: list[Row]) -> None:
        earlier, opening, self._interlude = self.run, self._interlude, []
        earlier.close()
        self._runs += 1
        self.run = run = Run(str(self._runs))
        epoch = earlier.pace.epoch
        if epoch is not None and epoch <= 1:
            run.pace.epoch, run.pace.epochs = epoch, earlier.pace.epochs
        earlier.name = earlier.name or self._title or None
        self._title = self._titles.for_run_at(rows[0].line)
        if self._title and self._titles.command:
            run.facts.add({"command": self._titles.command}, is_opening=True)
        self._waiting.clear()
        self._repeated.clear()
        self._was_resumed = False
        settings = {name: value for row in opening for name, value in facts_in(row).items()}
        if not self._title and (name := telling_setting(settings, earlier.facts.opening)):
            earlier.name = earlier.name or f"{name}={earlier.facts.opening[name]}"
            self._title = f"{name}={settings[name]}"
        run.name = self._title or None
        self._done.append(earlier.drain())
        for row in sorted([*opening, *rows], key=lambda row: row.offset):
            self.take(row)


def _has_sane_counters(row: Row) -> bool:
    step, epoch = row.template.step, row.template.epoch
    if step and not (
        0 <= row.count(step) < MAX_STEP and (step.total is None or 0 <= row.values[step.total] < MAX_STEP)
    ):
        return False
    return not epoch or (
        -1 <= row.values[epoch.slot] < MAX_STEP
        and (epoch.total is None or 0 <= row.values[epoch.total] < MAX_STEP)
    )
