"""What counts as a number, and the skeleton that is left of a line without its numbers."""

import math
import re
from contextlib import suppress

from runtop.model.regex import regex
from runtop.model.words import has_a_foreign_term

# In a skeleton, one of these bytes stands where each number stood.
INTEGER, DECIMAL, GROUPED, LARGE, MALFORMED = 1, 2, 3, 4, 5
MARKERS = bytes(range(INTEGER, MALFORMED + 1))
LARGE_FROM = 1e9  # as every Unix time is

_NUMBER = regex(
    rb"((?:-(?<![\w)\]%-]-))?"  # a dash after a word or another number is no sign
    rb"(?:\.(?<=[ =:(-]\.)\d+|0(?=,)|\d+(?:,\d{3}(?!\d))*)"
    rb"(?:(?:\.|\.?[eE][-+]?)\d+)*)"
)
_ESCAPE = regex(rb"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\r\n]{0,2048}(?:\x07|\x1b\\)|\(B)")
_ESCAPED_LETTERS = regex(rb"\\(?<!\\\\)u(?!00[0-9])[0-9a-fA-F]{4}(?:\\u[dD][c-fC-F][0-9a-fA-F]{2})?")
_CODE_PAGES = ("gbk", "cp950", "cp932", "cp949", "cp1251")
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])
_FIXED_SPELLINGS = (("\ufeff", ""), ("\u00a0", " "), ("\u2212", "-"), ("：", ": "), ("，", ", "))
_RESPELLED = [(old.encode(), new.encode()) for old, new in _FIXED_SPELLINGS]
# A bar's filling changes with every redraw, and would make each a new skeleton.
_FILLINGS = (
    (b"%|", regex(rb"%\|[^|,:.\r\n]{0,2000}\|"), b"%||"),
    ("━".encode(), regex(rb"\xe2\x94\x81(?:\xe2\x94[\x80\x81]|\xe2\x95[\xb8\xba])*"), "━".encode()),
    (b"[=", regex(rb"\[=[=>.]{8,200}\]"), b"[=]"),
    (b"[.", regex(rb"\[\.{9,200}\]"), b"[=]"),
    (b"[>", regex(rb"\[>\.{8,200}\]"), b"[=]"),
)


def plain(data: bytes) -> bytes:
    """Without colours and control codes. Line ends stay."""
    if b"\x1b" in data:
        data = _ESCAPE.sub(b"", data)
    return data.translate(None, _CONTROLS)


def cleaned(data: bytes, *, has_controls: bool = True) -> bytes:
    """Ready for `split_numbers`. Each line is cleaned by itself, so any number can be done at once."""
    if has_controls:
        data = plain(data)
    if b"\\" in data:
        data = _ESCAPED_LETTERS.sub(_unescaped, data)
    if not data.isascii():
        for old, new in _RESPELLED:
            data = data.replace(old, new)
    for clue, filling, stand_in in _FILLINGS:
        # Looking for one byte is many times faster than looking for two.
        if clue[0] in data and clue[1] in data:
            data = filling.sub(stand_in, data)
    return data


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """JSON spells all but ASCII with digits, which are no numbers."""
    return bytes.fromhex(escape[0].replace(b"\\u", b"").decode()).decode("utf-16-be", "replace").encode()


def split_numbers(line: bytes) -> tuple[bytes, list[float]]:
    """The skeleton and the numbers of one cleaned line."""
    parts = _NUMBER.split(line)
    values = []
    for index in range(1, len(parts), 2):
        spelling = parts[index]
        digits = spelling.replace(b",", b"")
        try:
            value = float(digits)
        except ValueError:
            value, marker = math.nan, MALFORMED
        else:
            whole = INTEGER if len(digits) == len(spelling) else GROUPED
            marker = LARGE if value >= LARGE_FROM else whole if digits.lstrip(b"-").isdigit() else DECIMAL
        parts[index] = b"%c" % marker
        values.append(value)
    return b"".join(parts), values


def pieces(line: bytes) -> list[bytes]:
    """Of a cleaned line: text, a number, text, and so on."""
    return _NUMBER.split(line)


def spellings(line: bytes) -> list[str]:
    """The numbers of a line as they were printed."""
    return [number.decode() for number in _NUMBER.findall(cleaned(line))]


def decoded(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return _in_a_legacy_encoding(line)


def _in_a_legacy_encoding(line: bytes) -> str:
    """Windows writes in its region's code page. Only words that are known can tell which that is."""
    for codec in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            if has_a_foreign_term(text := line.decode(codec)):
                return text.replace("：", ": ").replace("，", ", ")
    return line.decode("latin-1")
