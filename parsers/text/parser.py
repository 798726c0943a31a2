"""The reader of text logs and JSON Lines."""

import copy

from runtop.model.batch import Batch, Format
from runtop.model.config import Config
from runtop.parsers.text.dispatcher import Dispatcher
from runtop.parsers.text.explanation import Explanation
from runtop.parsers.text.lexing.lines import LineCutter, Lines
from runtop.parsers.text.reading.library import LIBRARY
from runtop.parsers.text.stretches import dispatch_in_stretches

_BLOCK_BYTES = 5 << 20  # a little more than a file is read in, so that those stay whole
_OPENING_BYTES = 4000
_FEWEST_FOR_STRETCHES = 100  # lines


class TextParser:
    format = Format.TEXT

    def __init__(self, config: Config, *, explain: bool = False, is_named_a_log: bool = False) -> None:
        self._cutter = LineCutter()
        self._explanation = Explanation() if explain else None
        self._dispatcher = Dispatcher(config, self._explanation, is_named_a_log=is_named_a_log)

    @property
    def knows_the_step(self) -> bool:
        """Whether the newest step follows from its own line, however many lines went before."""
        follower = self._dispatcher.follower
        return follower.run.pace.is_absolute and not follower.stages.count_before

    def feed(self, data: bytes) -> list[Batch]:
        start = 0
        while start < len(data):
            # A stretch needs a pacer, which the first few lines usually give.
            stop = start + (
                _BLOCK_BYTES if start or self._dispatcher.follower.run.pace.pacer else _OPENING_BYTES
            )
            for lines in self._cutter.cut(data[start:stop]):
                _dispatch(lines, self._dispatcher)
            start = stop
        return self._dispatcher.drain()

    def pending(self, *, ended: bool) -> list[Batch]:
        follower = self._dispatcher.follower
        is_whole = not (self._cutter.unfinished or self._dispatcher.tables.box or ended)
        if is_whole and (facts := follower.facts_in_waiting()) is not None:
            return [Batch(follower.run.key, facts=facts)]  # the usual case, which needs no copy of the state
        return self._as_if_closed(ended=ended).drain()

    def explain(self) -> list[str]:
        if self._explanation is None:
            return []
        return list(self._explanation.lines(self._as_if_closed(ended=True).follower.run))

    def _as_if_closed(self, *, ended: bool) -> Dispatcher:
        dispatcher = copy.deepcopy(self._dispatcher)
        if self._cutter.unfinished:
            last = self._cutter.peek()
            if len(last) and (ended or LIBRARY[last.skeletons[last.kinds[0]]].is_bar):
                _dispatch(last, dispatcher)
        dispatcher.close(ended=ended)
        return dispatcher


def _dispatch(lines: Lines, dispatcher: Dispatcher) -> None:
    entries = dispatcher.opening.marked(lines, LIBRARY.entries(lines.skeletons))
    if len(lines) >= _FEWEST_FOR_STRETCHES and not dispatcher.reads_every_line:
        dispatch_in_stretches(lines, entries, dispatcher)
        return
    data, values = lines.data, lines.values.tolist()
    columns = (
        column.tolist()
        for column in (lines.kinds, lines.starts, lines.ends, lines.numbers, lines.firsts, lines.stops)
    )
    for kind, start, end, number, first, stop in zip(*columns, strict=True):
        dispatcher.take(entries[kind], data[start:end], values[first:stop], lines.base + start, number)
