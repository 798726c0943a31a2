"""Takes a log's lines in order, and decides where one run ends and the next begins."""

from msgspec.structs import replace

from runtop.model.batch import Batch, Notice
from runtop.model.kinds import Fact
from runtop.parsers.text.following import redraws, restarts, single_lines, waiting
from runtop.parsers.text.following.announcements import Announcements
from runtop.parsers.text.following.doubles import Doubles
from runtop.parsers.text.following.doubts import Doubts
from runtop.parsers.text.following.facts import facts_in
from runtop.parsers.text.following.interlude import Interlude
from runtop.parsers.text.following.odometer import Turn
from runtop.parsers.text.following.outer_bars import OuterBars
from runtop.parsers.text.following.placing import Span
from runtop.parsers.text.following.run import Run
from runtop.parsers.text.following.stages import Stages
from runtop.parsers.text.following.stream import Stream, key_of
from runtop.parsers.text.following.titles import Titles
from runtop.parsers.text.limits import MAX_HELD_ROWS
from runtop.parsers.text.template import Row, Weight


class Follower:
    def __init__(self) -> None:
        self.run = Run("")
        self.understood: Row | None = None  # the newest measurement, as its surroundings have it
        self.stages = Stages()
        self._doubles = Doubles()
        self._outer_bars = OuterBars()
        self._runs = 1
        self._done: list[Batch] = []
        self._titles = Titles()
        self._announcements = Announcements()
        self._interlude = Interlude()
        self._was_resumed = False
        self._doubts = Doubts()

    def take(self, row: Row) -> None:
        if self._doubles.is_a_second_copy(row):
            return
        begins_a_stage = single_lines.has_sane_counters(row) and self.stages.note(row)
        self._take_in_turn(self.stages.counted_on(row))
        if begins_a_stage:
            self.run.stages.append(row.offset)

    def skip(self, spans: list[Span]) -> bool:
        """Take all of `spans` at once, or none."""
        is_waiting = (
            self._interlude.rows or self._was_resumed or self._doubts.current or self._doubles.may_come
        )
        pace = self.run.pace
        if is_waiting or pace.is_interrupted or pace.was_reopened or not self.run.is_steady:
            return False
        rows = [lane.row(stop - 1) for lane, _, stop in spans]
        if not self.run.skip(spans, list(map(self.stages.counted_on, rows)), self.stages.steps_before):
            return False
        for row in sorted(rows, key=lambda row: row.offset):
            self.stages.note(row)
        return True

    def _take_in_turn(self, row: Row) -> None:
        if not self._waits_behind_a_doubt(row):
            self._take(row)

    def _take(self, row: Row) -> None:
        template, pace = row.template, self.run.pace
        if template.kind == "wipe":
            self.run.placer.bursts.note_wipe()
        elif template.kind == "opening":
            pace.was_reopened = pace.pacer is not None and not pace.opening_recurs
        elif template.kind in ("heading", "announcement", "command"):
            self._take_words(row)
        elif (
            template.kind == "stage"
            or not single_lines.has_sane_counters(row)
            or self.run.has_no_use_for(template)
        ):
            return
        elif template.kind == "bar":
            self._take_bar(row)
        elif self._announcements.tell_of_a_recap(row, self.run):
            best = {f"best {name}": value for name, value in facts_in(row).items()}
            self.run.facts.add(best, is_opening=False)
        elif single_lines.is_measurement(template) or self.run.streams.knows_but_for_its_decimals(template):
            self.understood = self.run.without_false_counter(self._announcements.applied_to(row, self.run))
            self._take_measures(self.understood)
        else:
            self._take_remark(row)

    def notice(self, notice: Notice) -> None:
        if notice.kind == "finished" or notice.fatal:
            self.stages.note_an_end()
        self._notice_in_turn(notice)

    def _notice_in_turn(self, notice: Notice) -> None:
        if self._waits_behind_a_doubt(notice):
            return
        self.run.notices.append(replace(notice, place=replace(notice.place, step=self.run.pace.step)))
        self._was_resumed |= notice.kind == "resumed"
        self.run.pace.is_resuming |= notice.kind == "resumed"
        self.run.pace.is_interrupted |= notice.kind == "finished" or notice.fatal

    def close(self) -> None:
        for row in self.run.give_up_on_numbers():
            self._take_in_turn(row)
        while self._doubts.current:
            self._settle_the_doubt()
        for row in list(self._interlude.rows):
            # No training followed: a closing test, or a launch that failed.
            if waiting.looks_back(self.run.streams.of(row), row, self.run.pace):
                self._interlude.rows.remove(row)
                self.run.facts.add(facts_in(row), is_opening=False)
        self._end_interlude()
        self.run.close()

    def facts_in_waiting(self) -> dict[str, Fact] | None:
        return None if self._interlude.rows or self._doubts.current else self.run.facts_in_waiting()

    def drain(self) -> list[Batch]:
        done, self._done = self._done, []
        return [*done, self.run.drain()]

    def _take_bar(self, row: Row) -> None:
        self._announcements.after_a_bar.note(row, self.run.pace)
        if not row.template.weight:
            return
        bar = self.run.streams.of(row)
        if not (redraws.is_an_idle_bar(row, bar) or self._outer_bars.take(row, bar, self.run.pace)):
            self._take_measures(row)

    def _take_heading(self, row: Row) -> None:
        if self._announcements.skip_past(row, self.run.pace):
            return
        self._announcements.forget()
        if not self._waits_as_a_repeated_heading(row):
            self.run.pace.note_heading(row)

    def _waits_as_a_repeated_heading(self, row: Row) -> bool:
        pace, key = self.run.pace, key_of(row.template)
        is_repeated = pace.repeats_its_first_heading(row)
        if is_repeated and pace.pacer is None:
            self.run.admit_outcomes()
        follows_training = is_repeated and pace.heading and pace.beats > pace.heading[1]
        if follows_training and key in self._doubts.always_rose:
            pace.began_again = pace.is_interrupted = True
            return False
        return bool(follows_training) and self._doubts.hold_a_repeated_start(key, row)

    def _take_words(self, row: Row) -> None:
        if row.template.is_evaluation:
            if self.run.has_nothing_to_set_the_pace:
                self.run.admit_outcomes()
            self._announcements.note(row, self.run.pace)
            return
        if not row.template.may_wrap:
            self._titles.note(row)
        if row.template.kind == "command":
            self._take_facts(row)

    def _take_remark(self, row: Row) -> None:
        template, run = row.template, self.run
        if template.weight is Weight.STRONG and template.is_counted and run.pace.pacer is None:
            run.second_thoughts.keep_as_a_last_resort(row)
        elif template.is_evaluation and not template.fields:
            if single_lines.dates_the_end_of_an_epoch(row, run.pace.epoch):
                run.pace.note_epoch(row)
            self._announcements.note(row, run.pace)
        elif template.epoch:
            if single_lines.heads_an_epoch(template):
                self._take_heading(row)
        elif not template.step:
            self._take_facts(row)
        if template.fields and not self._interlude.shows_a_restart:
            run.reconsider(row)

    def _take_facts(self, row: Row) -> None:
        run, interlude = self.run, self._interlude
        facts = facts_in(row)
        if run.pace.pacer:
            interlude.repeated.update(
                name for name in facts if name in run.facts.opening or name == "command"
            )
        if interlude.repeated or interlude.rows:
            run.pace.is_interrupted |= interlude.shows_a_restart
            self._hold(row)
        else:
            run.facts.add(facts, is_opening=not run.has_begun)
            if facts and not run.has_begun and run.pace.epoch is None:
                run.facts.settings_reach = row.line + (len(facts) == 1)

    def _take_measures(self, row: Row) -> None:
        run, pacer = self.run, self.run.pace.pacer
        stream = run.streams.of(row)
        if (pacer and self._holds_back_a_recap(stream, row, pacer)) or self._waits_with_its_value(
            stream, row
        ):
            return
        if bar := run.bar_interrupted_by(stream, row):
            if pacer and pacer.is_bar and stream.is_admitted:
                self._begin_run([*(held.row for held in bar.held), row])
                return
            run.admit(bar)
        if stream is run.pace.pacer:
            if restarts.is_quoted(row, stream):
                return
            if not self._carries_the_run_on(stream, row):
                return
        elif pacer and (
            restarts.starts_in_other_words(stream, row, pacer)
            or restarts.is_relaunched_in_other_words(stream, row, run.pace)
            or restarts.returns_to_the_first_stage(stream, row, run.pace)
        ):
            self._begin_run([row])
            return
        elif waiting.must_wait(stream, row, run.pace, self._interlude):
            self._interlude.streams.add(stream)
            if run.pace.goes_back_to_the_first_epoch(row) or waiting.heads_the_next_epoch(row, run.pace):
                run.pace.note_epoch(row)
            self._hold(row)
            return
        if pacer is None and row.template.weight is Weight.STRONG:
            self._titles.note_training(row.line)
        run.take(stream, row)
        for again in run.rows_to_take_again():
            self._take_in_turn(again)

    def _waits_with_its_value(self, stream: Stream, row: Row) -> bool:
        """For a line that is an epoch's heading as well."""
        pace = self.run.pace
        if stream is pace.pacer or not single_lines.is_a_heading_with_a_value(row.template):
            return False
        if self._waits_as_a_repeated_heading(row):
            return True
        pace.heading = pace.heading or (row, pace.beats)
        return False

    def _holds_back_a_recap(self, stream: Stream, row: Row, pacer: Stream) -> bool:
        run, recaps = self.run, self.run.recaps
        if stream is not pacer:
            is_back = not stream.key.counter and restarts.starts_in_other_words(stream, row, pacer)
            return recaps.is_of_a_history(stream, row, is_back_at_the_start=is_back)
        if doubted := recaps.waiting:
            recaps.waiting = None
            if self._carries_the_run_on(pacer, doubted):
                run.take(pacer, doubted)
                return False
            self._take_in_turn(row)
            return True
        if (
            not self._was_resumed
            and recaps.repeats_an_epoch(row)
            and run.pace.turn(pacer, row) is Turn.RESUMED
        ):
            recaps.waiting = row
        return recaps.waiting is not None

    def _carries_the_run_on(self, pacer: Stream, row: Row) -> bool:
        """If not, the row has begun another run, or waits until that is known."""
        pace = self.run.pace
        if pace.epochs_trail and not self.stages.has_advanced and self._doubts.hold_a_pass(pace, row):
            if self._doubts.current and self._doubts.current.is_decided:
                self._settle_the_doubt()
            return False
        if pace.was_reopened and not self._was_resumed:
            if restarts.bears_out_a_relaunch(pace, row):
                pace.is_interrupted = True
                pace.began_again |= pace.epoch in (None, 0, 1)
            else:
                pace.opening_recurs = pacer.odometer.first is None
        turn = pace.turn(pacer, row)
        is_afresh = restarts.starts_afresh(pace, row, turn, self._interlude, was_resumed=self._was_resumed)
        is_repeated = not is_afresh and restarts.repeats_its_only_line(
            pace, row, was_resumed=self._was_resumed
        )
        if is_afresh or (is_repeated and pacer.key in self._doubts.always_rose):
            self._begin_run([row])
            return False
        if is_repeated and not pacer.is_bar and self._doubts.hold_a_repeated_start(pacer.key, row):
            return False
        if self._interlude.rows:
            self._end_interlude(carried_on_by=pacer if turn is Turn.ONWARD else None)
        if turn is Turn.RESUMED or turn is Turn.AFRESH:
            self.run.dismiss_settings()
        self._was_resumed = False
        return True

    def _waits_behind_a_doubt(self, line: Row | Notice) -> bool:
        if (doubt := self._doubts.current) is None:
            return False
        doubt.hold(line)
        if doubt.is_decided:
            self._settle_the_doubt()
        return True

    def _settle_the_doubt(self) -> None:
        first, opens_a_run, later = self._doubts.settle()
        if opens_a_run:
            self._begin_run([first])
        else:
            self._take_in_turn(first)
        for line in later:
            if isinstance(line, Row):
                self._take_in_turn(line)
            else:
                self._notice_in_turn(line)

    def _hold(self, row: Row) -> None:
        self._interlude.rows.append(row)
        if len(self._interlude.rows) >= 2 * MAX_HELD_ROWS:
            self._end_interlude()

    def _end_interlude(self, carried_on_by: Stream | None = None) -> None:
        interlude, self._interlude = self._interlude, Interlude()
        for stream in interlude.streams:
            # Its counter started again while the run went on.
            if carried_on_by and stream.key.counter and stream.key.rank == carried_on_by.key.rank:
                stream.is_local |= stream.is_admitted
        if carried_on_by and carried_on_by.odometer.first is None:
            for name in interlude.repeated:  # they come round with the steps
                self.run.facts.opening.pop(name, None)
        for row in interlude.rows:
            if single_lines.is_measurement(row.template):
                self.run.take(self.run.streams.of(row), row)
            else:
                self.run.facts.add(facts_in(row), is_opening=False)

    def _begin_run(self, rows: list[Row]) -> None:
        earlier = self.run
        opening = [*earlier.placer.take_the_next_runs_opening(), *self._interlude.rows]
        for row in restarts.superseded_rates(opening):
            opening.remove(row)
            earlier.take(earlier.streams.of(row), row)
        earlier.close()
        self._doubts.note_the_end_of_a_run(earlier.pace)
        self._runs += 1
        self._interlude, self._was_resumed = Interlude(), False
        self.run = run = Run(str(self._runs), earlier)
        if earlier.pace.epoch in (0, 1):
            run.pace.epoch, run.pace.epochs = earlier.pace.epoch, earlier.pace.epochs
            run.pace.heading = earlier.pace.heading and (earlier.pace.heading[0], 0)
        self._titles.name_both(earlier, run, opening, rows[0].line)
        self._done.append(earlier.drain())
        for row in sorted([*opening, *rows], key=lambda row: row.offset):
            self._take_in_turn(row)
