"""An `events.out.tfevents.*` file."""

from runtop.model.batch import Batch, Format, UnreadableError
from runtop.parsers.limits import MAX_EVENT_BYTES, MEGABYTE
from runtop.parsers.problems import Problems
from runtop.parsers.protobuf import MalformedError
from runtop.parsers.recording import Recording
from runtop.parsers.tensorboard.bulk import Found, Templates
from runtop.parsers.tensorboard.event import Event, read_event
from runtop.parsers.tensorboard.records import HEADER_BYTES, is_intact, next_header, size_at

BULK_FROM_BYTES = 8 << 10
# After this many records that a template has been learnt for, a slice is searched again.
_PATIENCE = 256
_MOST_BYTES_WITHOUT_A_RECORD = MEGABYTE


class EventsParser:
    format = Format.TENSORBOARD

    def __init__(self) -> None:
        self._recording = Recording()
        self._problems = Problems()
        self._templates = Templates()
        self._rest = b""
        self._offset = 0  # of `_rest`
        self._resume_at = 0  # past `_offset` while a large record goes by
        self._lost = False  # after damage, until the next sound header
        self._has_read = False
        self._announced: set[str] = set()

    def feed(self, data: bytes) -> list[Batch]:
        data = self._rest + data
        position = self._resume_at - self._offset
        batches: list[Batch] = []
        while position + HEADER_BYTES <= len(data):
            reached = (
                self._find_header(data, position) if self._lost else self._read_slice(data, position, batches)
            )
            if reached is None:
                break
            position = reached
        self._resume_at = self._offset + position
        self._rest = data[position:]
        self._offset += min(position, len(data))
        if not self._has_read and self._lost and self._offset > _MOST_BYTES_WITHOUT_A_RECORD:
            raise UnreadableError("named as TensorBoard events, but its first megabyte holds none")
        return self._problems.added_to(batches + self._recording.take())

    def pending(self, *, ended: bool) -> list[Batch]:
        return []

    def explain(self) -> list[str]:
        return ["TensorBoard events: each scalar tag is a metric, and hyperparameters are facts"]

    def _find_header(self, data: bytes, position: int) -> int:
        header = next_header(data, position)
        self._lost = header is None
        return len(data) - HEADER_BYTES + 1 if header is None else header

    def _read_slice(self, data: bytes, start: int, batches: list[Batch]) -> int | None:
        """Returns how far it came; None if the record at `start` has not all arrived."""
        stop = min(len(data), start + MEGABYTE)
        found = self._templates.find(data, start, stop) if stop - start >= BULK_FROM_BYTES else None
        position, learnt = start, 0
        while position < stop and not self._lost and learnt < _PATIENCE:
            position = found.walk(position) if found else position
            size, event = self._read_record(data, position)
            if not size:
                break
            if event and event.purges:
                self._add(found)
                batches += self._recording.take()
                self._recording.batch.purge_from = event.step
                return position + size
            if event and self._take(event, position) and found:
                learnt += self._templates.learn(data[position : position + size], event)
            position += size
        self._add(found)
        return position if position > start else None

    def _add(self, found: Found | None) -> None:
        if found:
            found.add_to(self._recording, self._offset)

    def _read_record(self, data: bytes, position: int) -> tuple[int, Event | None]:
        """How far to move on, which is 0 for a record cut short, and the event if there is one."""
        if position + HEADER_BYTES > len(data):
            return 0, None
        size, offset = size_at(data, position), self._offset + position
        if size and size > MAX_EVENT_BYTES:
            return size, None
        if size and position + size > len(data):
            return 0, None
        if not size or not is_intact(record := data[position : position + size]):
            # The length is not trusted: a writer that was killed leaves less than it announced.
            self._problems.report(offset, f"bad checksum at offset {offset}; that record is left out")
            self._lost = True
            return 1, None
        self._has_read = True
        try:
            return size, read_event(record)
        except MalformedError:
            self._problems.report("malformed", f"the record at offset {offset} is not an event; left out")
            return size, None

    def _take(self, event: Event, position: int) -> bool:
        """Returns whether records like this one need nothing but their numbers read."""
        step = event.step
        if event.facts:
            self._recording.add_facts(event.facts)
        if event.announced:
            self._announced = set(event.announced)
        for tag, value in event.scalars:
            if step or tag not in self._announced:
                self._recording.add_point(tag, step, value.real(), event.seconds, self._offset + position)
                continue
            self._announced.remove(tag)
            if (tag, value.real()) != ("hp_metric", -1):  # Lightning's placeholder
                self._recording.add_facts({tag: value.real()})
        return bool(step and event.scalars and not event.facts and not event.announced)
