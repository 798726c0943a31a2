"""Tell text from binary and UTF-16 from the rest, by a file's first bytes."""

import codecs
import copy
import re

_UTF16_LE = re.compile(rb"\xff\xfe(?!\x00\x00)|(?:[\t\n\r\x1b -~]\x00){4}")
_UTF16_BE = re.compile(rb"\xfe\xff|(?:\x00[\t\n\r\x1b -~]){4}")
# The first bytes of UTF-16 or gzip, too few to be sure.
_UNDECIDED = re.compile(rb"[\xff\xfe\x1f\x00 -~]?|(?:[ -~]\x00){1,3}[ -~]?|(?:\x00[ -~]){1,3}\x00?")
_NEVER_IN_TEXT = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")


def utf16_codec(head: bytes) -> str | None:
    if _UTF16_LE.match(head):
        return "utf-16-le"
    return "utf-16-be" if _UTF16_BE.match(head) else None


def too_short_to_tell(head: bytes) -> bool:
    return _UNDECIDED.fullmatch(head) is not None


def is_text(head: bytes) -> bool:
    """Whether a NUL in this file is damage rather than data: text reads as text up to its first one."""
    before, nul, _ = head.partition(b"\0")
    if nul and len(before) < 128 and b"\n" not in before[1:]:
        return False
    return _NEVER_IN_TEXT.search(before, 0, 128) is None


class Transcoder:
    """Turns UTF-16 into UTF-8, however it is cut."""

    def __init__(self, codec: str) -> None:
        self._decoder = codecs.getincrementaldecoder(codec)("replace")

    def __call__(self, data: bytes) -> bytes:
        # Each `>>` may have put a byte-order mark in the middle.
        return self._decoder.decode(data).replace("\ufeff", "").replace("\0", "").encode()

    def copy(self) -> "Transcoder":
        twin = copy.copy(self)
        twin._decoder = copy.copy(self._decoder)
        return twin
