"""Lines with no step that interrupt a bar. They wait for its next redraw, which tells how they came.

A line that comes alone belongs to the bar's step. Several of one kind at once were kept back by a buffer, and
belong to the steps since the last such line.
"""

from collections import Counter
from collections.abc import Iterator

from runtop.parsers.text.following.stream import Standing, Stream
from runtop.parsers.text.template import Row


class Bursts:
    def __init__(self) -> None:
        self.lines: list[tuple[Stream, Row]] = []
        self.bar_made_way = False  # the bar was wiped for the first of them, and so is drawn again at once
        self._settled = 0  # the step of the last training line

    def note_wipe(self) -> None:
        self.bar_made_way |= not self.lines

    def resumed_at(self, step: int) -> None:
        self._settled = min(self._settled, step)

    def release(self, step: int) -> Iterator[tuple[Stream, Row, int]]:
        lines, self.lines = self.lines, []
        counts = Counter(stream for stream, _ in lines if stream.standing is Standing.UNCOUNTED)
        main, count = counts.most_common(1)[0] if counts else (None, 0)
        start, done = min(self._settled, step), 0
        for stream, row in lines:
            done += stream is main
            yield stream, row, start + (step - start) * done // count if count > 1 else step
        if main:
            self._settled = step
