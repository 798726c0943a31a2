"""A wording that gives a line its meaning."""

import re
from dataclasses import dataclass

from runtop.model.batch import Notice, NoticeKind, Place

_LONGEST_QUOTE = 400


@dataclass(frozen=True, slots=True)
class Sign:
    kind: NoticeKind
    clues: str  # lower-case fragments without digits, between bars; `pattern` is tried only if one is there
    pattern: str  # ignores case; a group named `detail` overrides the field
    detail: str = ""
    fatal: bool = False
    echo: bool = False
    in_warnings: bool = True  # whether it counts on a line logged as a mere warning

    def find(self, message: str) -> re.Match[str] | None:
        return re.search(self.pattern, message, re.IGNORECASE)

    def notice(self, found: re.Match[str], place: Place) -> Notice:
        detail = found.groupdict().get("detail") or self.detail
        return Notice(self.kind, quote(found.string, found.start()), place, detail, self.fatal, self.echo)


def quote(message: str, telling_from: int = 0) -> str:
    """Enough of a message to show, and in a long one the part that matters."""
    if telling_from > _LONGEST_QUOTE // 2:
        message = "…" + message[telling_from - 40 :]
    return message.strip()[:_LONGEST_QUOTE]
