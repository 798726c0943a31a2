"""Names for the several runs of one log: from the headings above them, or the setting that differs."""

import re

from runtop.model.kinds import Fact
from runtop.model.regex import regex
from runtop.parsers.text.following.facts import facts_in
from runtop.parsers.text.following.run import Run
from runtop.parsers.text.template import Row

_NEAR_LINES = 2
_LONGEST = 90
_INCIDENTAL = regex(r"time|date|dir|path|file|host|node|id\b|took|mem|elapsed|command|job|url|\(m?s\)", re.I)


class Titles:
    def __init__(self) -> None:
        self._title: str | None = None  # not given out until the log proves to hold several runs
        self._command: Fact = None
        self._section = ""  # the upper of two headings, which holds for the runs after as well
        self._headings: list[str] = []
        self._line = 0  # of the last heading or command

    def note(self, row: Row) -> None:
        said = facts_in(row)
        if row.line - self._line > _NEAR_LINES:
            self._headings = []
        self._line = row.line
        if row.template.kind == "command":
            self._command = said["command"]
            return
        self._headings = [*self._headings[-1:], str(said["heading"])]
        if len(self._headings) > 1:
            self._section = self._headings[0].partition(" (")[0]

    def note_training(self, line: int) -> None:
        if self._title is None:
            self._title = self._for_run_at(line)

    def name_both(self, earlier: Run, later: Run, opening: list[Row], line: int) -> None:
        """`later` begins at `line`, after the lines of its `opening`."""
        earlier.name = earlier.name or self._title or None
        self._title = self._for_run_at(line)
        settings = {name: value for row in opening for name, value in facts_in(row).items()}
        if self._title and self._command:
            later.facts.add({"command": self._command}, is_opening=True)
        elif not self._title and (name := _telling_setting(settings, earlier.facts.opening)):
            earlier.name = earlier.name or f"{name}={earlier.facts.opening[name]}"
            self._title = f"{name}={settings[name]}"
        later.name = self._title or None

    def _for_run_at(self, line: int) -> str:
        if not self._headings or line - self._line > _NEAR_LINES:
            return ""
        title = f"{self._section} {self._headings[-1]}".strip()
        return title if len(title) <= _LONGEST else title[: _LONGEST - 1] + "…"


def _telling_setting(ours: dict[str, Fact], theirs: dict[str, Fact]) -> str | None:
    for name, value in ours.items():
        differs = name in theirs and str(value) != str(theirs[name])
        if (
            differs
            and len(name) > 1
            and not _INCIDENTAL.search(name)
            and len(f"{name}{value}") < _LONGEST / 2
        ):
            return name
    return None
