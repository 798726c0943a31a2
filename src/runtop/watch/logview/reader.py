"""Keeps what is known of the file on show from one request to the next."""

import time

from runtop.model.formatting import reason_for
from runtop.model.snapshot import LogWindow
from runtop.model.view import LogRequest
from runtop.watch.logview.content import content_of
from runtop.watch.logview.pages import Pages
from runtop.watch.logview.sieve import Sieve
from runtop.watch.logview.window import Window
from runtop.watch.opened import OpenFile


class LogReader:
    def __init__(self) -> None:
        self._pages: Pages | None = None
        self._sieves: dict[tuple[str, bool], Sieve] = {}

    def window(self, path: str, request: LogRequest, seconds: float) -> LogWindow:
        """Works for about `seconds`. While the answer says `searching`, ask again."""
        deadline = time.monotonic() + seconds
        try:
            with OpenFile(path) as file:
                pages = self._pages_of(file)
                if not pages.content.prepare(deadline):
                    return LogWindow(request, path, size=pages.content.size, searching=True, note="decoding")
                shown = self._sieve(pages, "", request.problems_only)
                seeks = request.seek and request.search
                sought = self._sieve(pages, request.search, request.problems_only) if seeks else None
                return Window(pages, request, shown, sought, deadline).answer(path)
        except OSError as error:
            self._pages = None
            return LogWindow(request, path, note=reason_for(error))

    def _pages_of(self, file: OpenFile) -> Pages:
        if self._pages is None or not self._pages.content.move_to(file):
            self._pages, self._sieves = Pages(content_of(file)), {}
        return self._pages

    def _sieve(self, pages: Pages, search: str, problems_only: bool) -> Sieve:
        key = search, problems_only
        if key not in self._sieves:
            self._sieves = {each: sieve for each, sieve in self._sieves.items() if not search or not each[0]}
            self._sieves[key] = Sieve(pages, search, problems_only=problems_only)
        return self._sieves[key]
