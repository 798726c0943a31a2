"""Find the pages that hold a word or a warning without folding the others, a little at a time."""

import time
from collections.abc import Iterator

from runtop.watch.logview.folding import Row
from runtop.watch.logview.levels import holds_trouble
from runtop.watch.logview.lines import without_escapes
from runtop.watch.logview.pages import PAGES_PER_STRETCH, Pages

_ALL = (1 << PAGES_PER_STRETCH) - 1


class OutOfTimeError(Exception):
    """What was ruled out is remembered, so the same question gets further the next time."""


class Sieve:
    def __init__(self, pages: Pages, search: str, *, problems_only: bool) -> None:
        self._pages = pages
        self._search = search.lower()
        self._problems_only = problems_only
        self._barren: dict[int, int] = {}  # by stretch, a bit for each page that holds nothing

    @property
    def progress(self) -> float:
        """The share of the file that has been looked at."""
        return min(1.0, len(self._barren) * PAGES_PER_STRETCH / max(1, self._pages.count))

    def passes(self, row: Row) -> bool:
        return (not self._search or row.holds(self._search)) and not (
            self._problems_only and row.level == "plain"
        )

    def pages(self, first: int, direction: int, deadline: float) -> Iterator[int]:
        page = first
        while 0 <= page < self._pages.count:
            stretch, place = divmod(page, PAGES_PER_STRETCH)
            barren = self._barren.get(stretch, 0)
            if barren == _ALL:
                page += PAGES_PER_STRETCH - place if direction > 0 else -place - 1
                continue
            if not barren >> place & 1:
                if self._is_fruitful(page):
                    yield page
                elif self._pages.is_settled(page) and time.monotonic() >= deadline:
                    raise OutOfTimeError
            page += direction

    def _is_fruitful(self, page: int) -> bool:
        pages = self._pages
        stretch, place = divmod(page, PAGES_PER_STRETCH)
        first, last = page - place, page - place + PAGES_PER_STRETCH - 1
        if not self._search and not self._problems_only:
            if pages.rows(page):
                return True
        elif stretch not in self._barren and pages.is_settled(last):
            self._barren[stretch] = 0 if self._may_hold(pages.bytes_of(first, last)) else _ALL
            if self._barren[stretch]:
                return False
        if self._may_hold(pages.bytes_of(page, page)) and any(map(self.passes, pages.rows(page))):
            return True
        if pages.is_settled(page):
            self._barren[stretch] = self._barren.get(stretch, 0) | 1 << place
        return False

    def _may_hold(self, data: bytes) -> bool:
        data = without_escapes(data).replace(b"\t", b" ")
        if self._search.isascii():
            found = not self._search or self._search.encode() in data.lower()
        else:
            found = any(self._search in data.decode(codec, "ignore").lower() for codec in ("utf-8", "cp1252"))
        return found and (not self._problems_only or holds_trouble(data))
