"""Answer one request: find its top row, seek from there, and fill the height."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice

from runtop.model.snapshot import LogWindow
from runtop.model.view import LogRequest
from runtop.watch.logview.folding import Row
from runtop.watch.logview.pages import Pages
from runtop.watch.logview.sieve import OutOfTimeError, Sieve

_MOST_ROWS = 5000  # of a height or a scroll


class Window:
    def __init__(
        self, pages: Pages, request: LogRequest, shown: Sieve, sought: Sieve | None, deadline: float
    ) -> None:
        self._pages = pages
        self._request = request
        self._shown = shown
        self._sought = sought
        self._deadline = deadline
        self._height = max(1, min(request.height, _MOST_ROWS))
        self._size = pages.content.size
        self._unfinished = False

    def answer(self, path: str) -> LogWindow:
        top, match, note = self._top(), None, ""
        if self._sought:
            match = self._seek(top, self._sought)
            note = "no match" if match is None and not self._unfinished else ""
        rows, at_end = self._fill(top if match is None else match)
        if not rows and self._request.problems_only and not self._unfinished:
            note = "no warnings or errors"
        shown = tuple(row.shown for row in rows)
        note = note or self._pages.content.problem or ""
        searched = (self._sought or self._shown).progress if self._unfinished else 0.0
        return LogWindow(
            self._request, path, shown, self._size, at_end, self._unfinished, match, note, searched
        )

    def _top(self) -> int:
        """The offset of the top row, before it is moved up to fill the height."""
        anchor, scroll = self._request.anchor, max(-_MOST_ROWS, min(self._request.scroll, _MOST_ROWS))
        if anchor is None:
            top, scroll = self._size, min(0, scroll) - self._height
        else:
            top = self._row_at(anchor)
        if scroll < 0:
            rows = self._take(self._before(top, self._shown), -scroll)
        else:
            rows = self._take(self._from(top, self._shown), scroll + 1) if scroll else []
        return rows[-1].offset if rows else top

    def _seek(self, top: int, sieve: Sieve) -> int | None:
        following = self._request.anchor is None
        if self._request.seek > 0:
            rows = self._from(top if following else top + 1, sieve)
        else:
            rows = self._before(self._size if following and not self._request.scroll else top, sieve)
        return next((row.offset for row in self._take(rows, 1)), None)

    def _fill(self, top: int) -> tuple[list[Row], bool]:
        rows = self._take(self._from(top, self._shown), self._height + 1)
        if len(rows) > self._height:
            return rows[: self._height], False
        if self._unfinished:
            return rows, self._request.anchor is None
        return self._take(self._before(top, self._shown), self._height - len(rows))[::-1] + rows, True

    def _take(self, rows: Iterator[Row], count: int) -> list[Row]:
        taken = []
        try:
            for row in islice(rows, count):
                taken.append(row)
        except OutOfTimeError:
            self._unfinished = True
        return taken

    def _row_at(self, anchor: int) -> int:
        """The offset of the row that shows this byte's line, which may be folded into an earlier one."""
        rows = self._rows(self._pages.holding(anchor))
        lines = sorted((offset, row.offset) for row in rows for offset, _ in row.lines)
        index = bisect_right(lines, anchor, key=lambda line: line[0])
        return lines[index - 1][1] if index else anchor

    def _from(self, offset: int, sieve: Sieve) -> Iterator[Row]:
        for page in self._walk(offset, 1, sieve):
            yield from (row for row in self._rows(page) if row.offset >= offset and sieve.passes(row))

    def _before(self, offset: int, sieve: Sieve) -> Iterator[Row]:
        for page in self._walk(offset, -1, sieve):
            yield from (row for row in self._rows(page)[::-1] if row.offset < offset and sieve.passes(row))

    def _walk(self, offset: int, direction: int, sieve: Sieve) -> Iterable[int]:
        first = self._pages.holding(offset)
        return sieve.pages(first, direction, self._deadline)

    def _rows(self, page: int) -> list[Row]:
        rows, expanded = self._pages.rows(page), self._request.expanded
        if not expanded or not any(row.offset in expanded for row in rows):
            return rows
        opened = (row.expand(self._request.width) if row.offset in expanded else [row] for row in rows)
        return sorted((row for each in opened for row in each), key=lambda row: row.offset)
