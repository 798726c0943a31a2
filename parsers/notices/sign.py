"""A wording that gives a line its meaning."""

import re
from dataclasses import dataclass
from functools import cached_property

from runtop.model.batch import Notice, NoticeKind, Place

_LONGEST_QUOTE = 400
# The date, level and place in the source, which would fill a banner before the message began.
_LOG_PREFIX = re.compile(
    r"[EWFI]\d{4} [^\]]{0,250}\] |(?:\[(?:\d{4}-|[EWF][ \d])[^\]]{0,120}\] ?)(?:\[[^\]]{0,60}\] ){0,3}"
)


@dataclass(frozen=True, eq=False)
class Sign:
    kind: NoticeKind
    # Lower-case fragments without digits, between bars; `pattern` is tried only if one is there.
    # One of three letters must end a word.
    clues: str
    pattern: str  # ignores case; a group named `detail` overrides the field
    detail: str = ""
    fatal: bool = False
    echo: bool = False
    in_warnings: bool = True  # whether it counts on a line logged as a mere warning

    @cached_property
    def clue_set(self) -> frozenset[str]:
        return frozenset(self.clues.split("|"))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def find(self, message: str) -> re.Match[str] | None:
        return self._compiled.search(message)

    def notice(self, found: re.Match[str], place: Place) -> Notice:
        detail = found.groupdict().get("detail") or self.detail
        return Notice(self.kind, quote(found.string, found.start()), place, detail, self.fatal, self.echo)


def quote(message: str, telling_from: int = 0) -> str:
    """Enough of a message to show, and in a long one the part that matters."""
    if (prefix := _LOG_PREFIX.match(message)) and prefix.end() <= telling_from:
        message, telling_from = message[prefix.end() :], telling_from - prefix.end()
    if telling_from > _LONGEST_QUOTE // 2:
        message = "…" + message[telling_from - 40 :]
    return message.strip()[:_LONGEST_QUOTE]
