"""What this terminal can show: colours or none, Unicode or ASCII."""

import codecs
import locale
import os
import re
from dataclasses import dataclass
from functools import lru_cache

from rich.cells import cell_len
from rich.style import Style

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_STAND_INS = {
    **dict(zip("●◐✔✖■○▲◆·•×↻…–°▌▸↑↓←→", "*!+X#o!@.*xR~-C>>^v<>", strict=True)),
    **dict(zip("─━╸│┊┤└┬", "-=-|:+++", strict=True)),
    **dict(zip("▁▂▃▄▅▆▇█", "_.,-=+*#", strict=True)),
}
_UPPER_DOTS, _LOWER_DOTS = 0x1B, 0xE4


@dataclass(frozen=True)
class Palette:
    ascii_only: bool = False
    colour: bool = True

    def text(self, text: str) -> str:
        """As wide as it was."""
        return _NOT_ASCII.sub(lambda found: _stand_in(found[0]), text) if self.ascii_only else text

    def style(self, name: str) -> Style:
        return _style(name, self.colour)


def detect(*, ascii_only: bool) -> Palette:
    return Palette(ascii_only or not _locale_is_utf8(), colour=not os.environ.get("NO_COLOR"))


def _locale_is_utf8() -> bool:
    """Python makes C.UTF-8 of the C locale, so LANG=C has to be looked for."""
    names = [os.environ.get(name, "") for name in ("LC_ALL", "LC_CTYPE", "LANG")]
    if names[:2] == ["", "C.UTF-8"] and names[2] in ("C", "POSIX"):
        return False
    chosen = next(filter(None, names), "")
    if chosen in ("C", "POSIX") or "." in chosen:  # one that ssh has sent may not be installed here
        return bool(re.search("utf-?8", chosen, re.IGNORECASE))
    return codecs.lookup(locale.getencoding()).name == "utf-8"


@lru_cache(maxsize=256)
def _style(name: str, colour: bool) -> Style:
    style = Style.parse(name) if name else Style.null()
    if colour:
        return style
    return style.without_color + Style(reverse=True) if style.bgcolor else style.without_color


@lru_cache(maxsize=1024)
def _stand_in(glyph: str) -> str:
    if 0 <= (dots := ord(glyph) - 0x2800) <= 0xFF:
        return " '.:"[bool(dots & _UPPER_DOTS) + 2 * bool(dots & _LOWER_DOTS)]
    return _STAND_INS.get(glyph) or "?" * cell_len(glyph)
