"""A large file's newest values, from its two ends, for use until the reading from its start is there."""

import math
import time

from runtop.model.batch import Batch, Format
from runtop.model.config import Config
from runtop.monitor.activity import Activity
from runtop.monitor.feed import Feeds
from runtop.monitor.reading import Reading
from runtop.parsers.detect import AutoParser, preview
from runtop.runs.origin import Origin
from runtop.watch.tail import Tail

_LARGE_BYTES = 4 << 20
_AGAIN_SECONDS = 2.0
_HEAD_BYTES, _TAIL_BYTES = 16 << 10, 128 << 10
_SNIFFED_BYTES = 256  # at first, and twice as many with each further try


class Preview:
    def __init__(self, size: int, origin: Origin, reading: Reading, activity: Activity) -> None:
        self._origin = origin
        self._reading = reading
        self._activity = activity
        # Where the ends alone would mislead, a small file is read whole and a large one has no metrics.
        self._must_do = reading.ends_only and size >= _LARGE_BYTES
        wanted_from = _HEAD_BYTES + _TAIL_BYTES if reading.ends_only else _LARGE_BYTES
        is_wanted = size > wanted_from and (reading.follow or reading.ends_only)
        self._due_at = 0.0 if is_wanted else math.inf  # monotonic
        self._shown = 0  # a hash of the end that was last read

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    def repeat_later(self) -> None:
        self._due_at = time.monotonic() + _AGAIN_SECONDS

    def read(self, file: Tail) -> Feeds | None:
        """None if the ends say nothing, or nothing new."""
        self._due_at = math.inf
        head, tail = file.ends(_HEAD_BYTES, _TAIL_BYTES)
        has_grown, self._shown = hash(tail) != self._shown, hash(tail)
        batches = preview(self._origin.path, head, tail, self._reading.config) if has_grown else []
        if not batches and not self._must_do:
            return None
        feeds = Feeds(self._origin, self._reading, lambda: self._activity)
        feeds.add(batches or [Batch()], format_of(self._origin.path, head, self._reading.config))
        return feeds


def format_of(path: str, head: bytes, config: Config) -> Format:
    """The first line mostly tells, but what opens like a document may yet prove to be a log."""
    parser, start, size = AutoParser(path, config), 0, _SNIFFED_BYTES
    while start < len(head) and (parser.reader is None or parser.format is Format.JSON):
        parser.feed(head[start : start + size])
        start, size = start + size, 2 * size
    return parser.format
