"""Decompress gzip a piece at a time, with no descriptor kept in between."""

import copy
import zlib

from runtop.watch.opened import GZIP_WINDOW, OpenFile

MAX_SIZE = 64 << 30
MAX_RATIO = 500  # logs shrink 5 to 100 times; only a run of one byte nears gzip's ceiling of 1,030
RATIO_APPLIES_FROM = 64 << 20
_PIECE = 64 << 10


class Inflater:
    """Reads a file of one or many gzip members, which may still be growing."""

    def __init__(self) -> None:
        self.consumed = 0
        self.produced = 0
        self.problem: str | None = None  # why nothing more will come
        self._member = zlib.decompressobj(GZIP_WINDOW)
        self._last = b""  # of the compressed bytes

    def fits(self, file: OpenFile) -> bool:
        """Whether this is still the file that was being decompressed."""
        return file.read(self.consumed - len(self._last), len(self._last)) == self._last

    def read(self, file: OpenFile, limit: int) -> bytes:
        """At most `limit` bytes; none at the end."""
        pieces: list[bytes] = []
        while limit > 0 and not self.problem:
            before = self.consumed
            try:
                piece = self._inflate(file.read(self.consumed, _PIECE), limit)
            except zlib.error:
                self.problem = f"damaged gzip data after {self.produced:,} bytes"
                break
            except OSError:
                if not pieces:
                    raise
                break  # what was decompressed cannot be put back; the next read meets the error again
            if not piece and self.consumed == before:
                break
            pieces.append(piece)
            limit -= len(piece)
            self._check_size()
        return b"".join(pieces)

    @property
    def cut_short(self) -> bool:
        return not self._member.eof

    def copy(self) -> "Inflater":
        twin = copy.copy(self)
        twin._member = self._member.copy()
        return twin

    def _inflate(self, data: bytes, limit: int) -> bytes:
        if self._member.eof:
            if not data.startswith(b"\x1f\x8b"):  # the end, or padding
                return b""
            self._member = zlib.decompressobj(GZIP_WINDOW)
        piece = self._member.decompress(data, limit)
        used = len(data) - len(self._member.unused_data if self._member.eof else self._member.unconsumed_tail)
        self._last = (self._last + data[:used])[-64:]
        self.consumed += used
        self.produced += len(piece)
        return piece

    def _check_size(self) -> None:
        if self.produced > MAX_SIZE:
            self.problem = f"decompresses to more than {MAX_SIZE >> 30} GiB"
        elif self.produced > max(RATIO_APPLIES_FROM, MAX_RATIO * self.consumed):
            self.problem = f"decompresses to more than {MAX_RATIO} times its size"
