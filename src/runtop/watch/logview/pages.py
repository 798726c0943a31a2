"""Cut a file into pages at places that its bytes alone decide, so that any page can be folded by itself."""

from collections.abc import Iterator

from runtop.watch.logview.content import Content
from runtop.watch.logview.folding import Row, fold
from runtop.watch.logview.lines import Line, goes_with, read_line

PAGE = 32 << 10
PAGES_PER_STRETCH = 8
STRETCH = PAGE * PAGES_PER_STRETCH  # a line that fills a whole stretch is cut at its end
_LOOK_BACK = 2 << 10
_MOST_STARTS = 20_000
_MOST_WEIGHT = 4 << 20  # about the bytes of memory that the kept rows take
_LINE_WEIGHT = 600


class Pages:
    """Page `n` starts at a line that begins within the nth PAGE bytes, and is empty if none does."""

    def __init__(self, content: Content) -> None:
        self.content = content
        self._starts: dict[int, int | None] = {}
        self._rows: dict[int, tuple[tuple[int, int], list[Row], int]] = {}  # with their span and weight
        self._weight = 0

    @property
    def count(self) -> int:
        return -(-self.content.size // PAGE)

    def is_settled(self, page: int) -> bool:
        """Whether it stays as it is when the file grows."""
        return (page + 2) * PAGE + 2 * STRETCH <= self.content.size

    def holding(self, offset: int) -> int:
        page = max(0, min(offset // PAGE, self.count - 1))
        while page and ((start := self._start(page)) is None or start > offset):
            page -= 1
        return page

    def bytes_of(self, first: int, last: int) -> bytes:
        return self.content.read(self._next_start(first), self._next_start(last + 1))

    def rows(self, page: int) -> list[Row]:
        if (start := self._start(page)) is None:
            return []
        span = start, self._next_start(page + 1)
        kept = self._rows.pop(page, None)
        self._weight -= kept[2] if kept else 0
        if kept is None or kept[0] != span:
            lines = list(self._lines(*span))
            kept = span, fold(lines), sum(len(line.text) + _LINE_WEIGHT for _, line in lines) + _LINE_WEIGHT
        while self._rows and self._weight + kept[2] > _MOST_WEIGHT:
            self._weight -= self._rows.pop(next(iter(self._rows)))[2]
        self._rows[page] = kept
        self._weight += kept[2]
        return kept[1]

    def _lines(self, start: int, end: int) -> Iterator[tuple[int, Line]]:
        *whole, rest = self.content.read(start, end).split(b"\n")
        if end < self.content.size and b"\r" in rest:
            rest = rest.rpartition(b"\r")[0]  # the cut has gone through its last redraw
        for raw in [*whole, rest] if rest else whole:
            if line := read_line(raw):
                yield start, line
            start += len(raw) + 1

    def _next_start(self, page: int) -> int:
        starts = (self._start(each) for each in range(page, self.count))
        return next((start for start in starts if start is not None), self.content.size)

    def _start(self, page: int) -> int | None:
        if page in self._starts:
            return self._starts[page]
        start = self._find_start(page * PAGE) if page else 0
        if (page + 1) * PAGE <= self.content.size:
            if len(self._starts) >= _MOST_STARTS:
                self._starts.clear()
            self._starts[page] = start
        return start

    def _find_start(self, boundary: int) -> int | None:
        """The first line past the boundary that does not fold with the one before it, or else the first."""
        data = self.content.read(boundary - _LOOK_BACK, boundary + PAGE - 1)
        first = newline = data.find(b"\n", _LOOK_BACK - 1)
        if first < 0:
            is_cut = not boundary % STRETCH and b"\n" not in self.content.read(boundary - STRETCH, boundary)
            return boundary if is_cut else None
        previous = read_line(data[data.rfind(b"\n", 0, first) + 1 : first])
        while (end := data.find(b"\n", newline + 1)) >= 0:
            if line := read_line(data[newline + 1 : end]):
                if not previous or not goes_with(previous, line):
                    break
                previous = line
            newline = end
        if end < 0 and newline < len(data) - _LOOK_BACK:
            end = len(data)  # a long line follows, which is as good a start as any
        elif end < 0 and boundary + PAGE > self.content.size:
            return None  # the fold reaches the end of the file, and may go on
        return boundary - _LOOK_BACK + (newline if end >= 0 else first) + 1
