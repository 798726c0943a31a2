"""Sends each line where it belongs: to the tables, to the follower, to the reader of notices."""

from runtop.model.batch import Batch, Place
from runtop.model.config import Config
from runtop.parsers.notices.reader import NoticeReader
from runtop.parsers.problems import Problems
from runtop.parsers.text import patterns
from runtop.parsers.text.explanation import Explanation
from runtop.parsers.text.following.follower import Follower
from runtop.parsers.text.following.tables import Tables
from runtop.parsers.text.lexing.numbers import decoded, plain
from runtop.parsers.text.limits import MAX_LINE_BYTES
from runtop.parsers.text.reading.library import Entry
from runtop.parsers.text.stamps import time_of
from runtop.parsers.text.template import Row


class Dispatcher:
    def __init__(self, config: Config, explanation: Explanation | None) -> None:
        self.follower = Follower()
        self.tables = Tables()
        self._notices = NoticeReader(config.alerts)
        self._patterns = patterns.compiled(config.patterns)
        self._problems = Problems()
        self._explanation = explanation
        self.reads_every_line = bool(self._patterns or explanation or self._notices.wants_every_line)

    def take(self, entry: Entry, text: bytes, values: list[float], offset: int, line: int) -> None:
        if len(text) > MAX_LINE_BYTES:
            self._problems.report(
                "long", f"line {line}: lines of more than {MAX_LINE_BYTES >> 10} KiB are not read"
            )
            return
        parts = entry.parts_for(values, text) if entry.pinned else entry.parts
        rows = [Row(part, values, offset, line, text if part.settings else b"") for part in parts]
        if self._patterns and (row := patterns.matched(self._patterns, decoded(plain(text)), rows[-1])):
            rows = [*(bar for bar in rows[:-1] if bar.template.kind == "bar"), row]
        if self.tables.box and parts[0].kind != "box":
            self._follow(self.tables.close_box(), text)
        for row in rows:
            kind = row.template.kind
            if kind in ("header", "cells", "box"):
                if record := self.tables.take(row):
                    self._follow(record, text)
            elif kind != "text":
                self._follow(row, text)
            if row.template.problem:
                self._problems.report(row.template.problem, f"line {line}: {row.template.problem}")
        if self._explanation:
            self._explanation.saw(text, line, is_boxed=bool(self.tables.box))
        if not entry.is_quiet or self._notices.wants_every_line:
            last = rows[-1].template
            time = time_of(last.stamp, values) if last.stamp else None
            self.look_for_notice(text, Place(offset, line, self.follower.run.pace.step, time, last.rank))

    def look_for_notice(self, text: bytes, place: Place) -> None:
        if notice := self._notices.read(decoded(plain(text)), place):
            self.follower.notice(notice)

    def close(self, *, ended: bool) -> None:
        if self.tables.box and ended:
            self._follow(self.tables.close_box(), b"")
        self.follower.close()

    def drain(self) -> list[Batch]:
        return self._problems.added_to(self.follower.drain())

    def _follow(self, row: Row, text: bytes) -> None:
        self.follower.take(row)
        if self._explanation:
            self._explanation.took(row, text, self.follower.run)
