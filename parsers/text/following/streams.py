"""The streams of one run, and which of them a line belongs to."""

from runtop.parsers.text.following import redraws, restarts
from runtop.parsers.text.following.cycles import Cycles
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Key, Stream, key_of
from runtop.parsers.text.template import BATCH, Row, Template

_MOST_ALIASES = 64


class Streams:
    def __init__(self, pace: Pace) -> None:
        self.admitted: dict[Key, Stream] = {}
        self.candidates: dict[Key, Stream] = {}
        self.cycles = Cycles()
        self._pace = pace
        self._aliases: dict[Key, Key] = {}  # lines whose words changed while their count went on

    def of(self, row: Row) -> Stream:
        """A new one is not yet a candidate."""
        key = self.key_of(row.template)
        counter = row.template.step
        if counter and (key.kind == "bare bar" or (key.kind == "bar" and self._is_a_nested_bar(key, row))):
            key = key._replace(total=row.total(counter))
        elif counter and counter.total is not None and self._is_another_loop(self.admitted.get(key), row):
            key = key._replace(total=row.total(counter), is_evaluation=True)
        elif self.cycles.doubled and not counter:
            previous, self.cycles.previous = self.cycles.previous, key.opening
            key = key._replace(after=previous) if key in self.cycles.doubled else key
        stream = self.admitted.get(key) or self.candidates.get(key) or self._new(key, row)
        if row.template.weight > stream.weight:
            stream.weight = row.template.weight
        return stream

    def key_of(self, template: Template) -> Key:
        key = key_of(template)
        return self._aliases.get(key, key)

    def admitted_for(self, template: Template) -> Stream | None:
        return self.admitted.get(self.key_of(template))

    def has_seen(self, key: Key) -> bool:
        return key in self.admitted or key in self.candidates

    def has_had_since_the_last_beat(self, key: Key) -> bool:
        stream = self.admitted.get(key) or self.candidates.get(key)
        last = None if stream is None else stream.held[-1].row if stream.held else stream.last
        return last is not None and not self._pace.has_gone_on_since(last)

    def knows_but_for_its_decimals(self, template: Template) -> bool:
        """`loss: 2` would be a setting, but not after `loss: 2.5` and `loss: 2.25`."""
        stream = self.admitted.get(key_of(template)) if template.fields and not template.is_aside else None
        return bool(stream and stream.last and stream.last.template.fields == template.fields)

    def _new(self, key: Key, row: Row) -> Stream:
        pacer = self._pace.pacer
        if (
            pacer
            and len(self._aliases) < _MOST_ALIASES
            and restarts.carries_on_in_other_words(key, row, pacer)
        ):
            self._aliases[key] = pacer.key
            return pacer
        return Stream.of(key)

    def _is_a_nested_bar(self, key: Key, row: Row) -> bool:
        """It has a caption and a length of its own, and is drawn while another is under way."""
        outer, counter = self.admitted.get(key), row.template.step
        if not (outer and outer.last and outer.odometer.last and counter):
            return False
        if row.total(counter) == outer.odometer.last.total:
            return False
        is_apart = row.template.caption != outer.last.template.caption and not self._pace.is_interrupted
        is_known = key._replace(total=row.total(counter)) in self.admitted
        return is_known or (is_apart and redraws.is_unfinished(outer.last))

    def _is_another_loop(self, stream: Stream | None, row: Row) -> bool:
        """A shorter loop within the epoch that prints just as training does is the evaluation."""
        last = stream.odometer.last if stream else None
        if last is None or last.total is None or (counter := row.template.step) is None:
            return False
        pace = self._pace
        may_be_a_launch = pace.is_interrupted and (pace.epochs_trail or (pace.epoch or 0) <= 1)
        if (row.total(counter) or last.total) >= last.total or may_be_a_launch:
            return False
        if counter.name != BATCH and last.epoch is None:
            return False
        reading = pace.reading(row, pace.epoch)
        return reading is not None and reading.epoch == last.epoch and last.counter * 2 > last.total
