"""Tell text from binary and UTF-16 from the rest, by a file's first bytes."""

import codecs
import copy
import re

_LETTER = rb"[\t\n\r\x1b -~\xc0-\xfd]"
_WIDE_CODECS = {
    "utf-32-le": re.compile(rb"\xff\xfe\x00\x00"),
    "utf-32-be": re.compile(rb"\x00\x00\xfe\xff"),
    "utf-16-le": re.compile(rb"\xff\xfe|(?:%b\x00){4}" % _LETTER),
    "utf-16-be": re.compile(rb"\xfe\xff|(?:\x00%b){4}" % _LETTER),
}
# The first bytes of one of those or of gzip, too few to be sure.
_UNDECIDED = re.compile(
    rb"[\xff\xfe\x1f\x00]?|\xff\xfe\x00?|\x00\x00\xfe?"
    rb"|(?:%b\x00){1,3}%b?|(?:\x00%b){1,3}\x00?" % (_LETTER, _LETTER, _LETTER)
)
_NEVER_IN_TEXT = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")


def wide_codec(head: bytes) -> str | None:
    return next((codec for codec, start in _WIDE_CODECS.items() if start.match(head)), None)


def without_nuls(text: bytes) -> bytes:
    """Which also mends the UTF-16 that PowerShell's `>>` appends to a file of another encoding."""
    return text.replace(b"\0", b"").replace(codecs.BOM_UTF16_LE, b"")


def too_short_to_tell(head: bytes) -> bool:
    return _UNDECIDED.fullmatch(head) is not None


def is_text(head: bytes) -> bool:
    """Whether a NUL in this file is damage rather than data: text reads as text up to its first one."""
    before, nul, _ = head.partition(b"\0")
    if nul and len(before) < 128 and b"\n" not in before[1:]:
        return False
    return _NEVER_IN_TEXT.search(before, 0, 128) is None


class Transcoder:
    """Turns UTF-16 or UTF-32 into UTF-8, however it is cut."""

    def __init__(self, codec: str) -> None:
        self._decoder = codecs.getincrementaldecoder(codec)("replace")

    def __call__(self, data: bytes) -> bytes:
        # Each `>>` may have put a byte-order mark in the middle.
        return self._decoder.decode(data).replace("\ufeff", "").replace("\0", "").encode()

    def copy(self) -> "Transcoder":
        twin = copy.copy(self)
        twin._decoder = copy.copy(self._decoder)
        return twin
