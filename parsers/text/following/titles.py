"""Names for the runs of a log that holds several: from the headings above them, or the setting that differs."""

import re

from runtop.model.kinds import Fact
from runtop.parsers.text.following.facts import facts_in
from runtop.parsers.text.template import Row

_NEAR_LINES = 2
_LONGEST = 60
_INCIDENTAL = re.compile(
    r"time|date|dir|path|file|host|node|id\b|took|mem|elapsed|command|job|url|\(m?s\)", re.I
)


class Titles:
    def __init__(self) -> None:
        self.command: Fact = None
        self._section = ""  # the heading above a command
        self._heading: tuple[str, int] | None = None
        self._command_line = -_NEAR_LINES - 1

    def note(self, row: Row) -> None:
        said = facts_in(row)
        if row.template.kind == "heading":
            self._heading = re.sub(r" \(.*", "", str(said["heading"]))[:_LONGEST], row.line
        else:
            self._section, self._heading = self._near(row.line), None
            self.command, self._command_line = said["command"], row.line

    def for_run_at(self, line: int) -> str:
        heading = self._near(line)
        return (
            f"{self._section} {heading}".strip()
            if heading or line - self._command_line <= _NEAR_LINES
            else ""
        )

    def _near(self, line: int) -> str:
        return self._heading[0] if self._heading and line - self._heading[1] <= _NEAR_LINES else ""


def telling_setting(ours: dict[str, Fact], theirs: dict[str, Fact]) -> str | None:
    differing = (name for name in ours if name in theirs and str(ours[name]) != str(theirs[name]))
    return next(
        (
            name
            for name in differing
            if not _INCIDENTAL.search(name) and len(f"{name}{ours[name]}") < _LONGEST
        ),
        None,
    )
