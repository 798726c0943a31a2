"""A file's bytes by the offsets that a tail reports: gzip decompressed, UTF-16 turned into UTF-8."""

import time
from bisect import bisect_right

from msgspec import Struct

from runtop.watch.encoding import Transcoder, wide_codec
from runtop.watch.inflate import Inflater
from runtop.watch.opened import OpenFile

_PIECE = 1 << 20
_MOST_BOOKMARKS = 128  # each holds a decompressor of about 40 KB
_PIECES_KEPT = 6
_LAST_SIZE = 256


class Content:
    """`file` is replaced for each window, since no descriptor is kept in between."""

    def __init__(self, file: OpenFile) -> None:
        self._hold(file)

    @property
    def size(self) -> int:
        return self.file.size

    @property
    def problem(self) -> str | None:
        return None

    def move_to(self, file: OpenFile) -> bool:
        """False unless the file is as it was, or has only been appended to."""
        old = self.file
        if file.size == old.size and file.status.st_mtime_ns != old.status.st_mtime_ns:
            return False
        if file.identity != old.identity or not file.head.startswith(self._head):
            return False
        if _is_encoded(file) != _is_encoded(old):
            return False
        if file.read(old.size - len(self._last), len(self._last)) != self._last:
            return False
        self._hold(file)
        return True

    def prepare(self, deadline: float) -> bool:
        """Whether `size` is known; if not, call again."""
        return True

    def read(self, start: int, end: int) -> bytes:
        return self.file.read(start, end - start)

    def _hold(self, file: OpenFile) -> None:
        self.file, self._head = file, file.head
        self._last = file.read(max(0, file.size - _LAST_SIZE), _LAST_SIZE)


class _Decoder(Struct):
    inflater: Inflater | None
    transcode: Transcoder | None
    consumed: int = 0
    offset: int = 0

    def read(self, file: OpenFile) -> bytes | None:
        data = self.inflater.read(file, _PIECE) if self.inflater else file.read(self.consumed, _PIECE)
        if not data:
            return None
        self.consumed += len(data)
        data = self.transcode(data) if self.transcode else data
        self.offset += len(data)
        return data

    def copy(self) -> "_Decoder":
        inflater, transcode = self.inflater and self.inflater.copy(), self.transcode and self.transcode.copy()
        return _Decoder(inflater, transcode, self.consumed, self.offset)


class DecodedContent(Content):
    """Decodes the file once, leaving bookmarks from which any part can be decoded again."""

    def __init__(self, file: OpenFile) -> None:
        super().__init__(file)
        codec = wide_codec(file.head)
        self._front = _Decoder(Inflater() if file.compressed else None, Transcoder(codec) if codec else None)
        self._bookmarks = [self._front.copy()]
        self._spacing = _PIECE
        self._reader = self._front.copy()
        self._pieces: dict[int, bytes] = {}  # by offset, the least recently decoded first

    @property
    def size(self) -> int:
        return self._front.offset

    @property
    def problem(self) -> str | None:
        return self._front.inflater.problem if self._front.inflater else None

    def prepare(self, deadline: float) -> bool:
        while (data := self._front.read(self.file)) is not None:
            self._keep(self.size - len(data), data)
            if self.size - self._bookmarks[-1].offset >= self._spacing:
                self._bookmarks.append(self._front.copy())
            if len(self._bookmarks) > _MOST_BOOKMARKS:
                self._bookmarks, self._spacing = self._bookmarks[::2], self._spacing * 2
            if len(data) >= _PIECE // 2 and time.monotonic() >= deadline:
                return False
        return True

    def read(self, start: int, end: int) -> bytes:
        parts = []
        while start < min(end, self.size) and (piece := self._piece_at(start)):
            parts.append(piece[1][start - piece[0] : end - piece[0]])
            start += len(parts[-1])
        return b"".join(parts)

    def _piece_at(self, offset: int) -> tuple[int, bytes] | None:
        for start, kept in self._pieces.items():
            if start <= offset < start + len(kept):
                return start, kept
        bookmark = self._bookmarks[bisect_right(self._bookmarks, offset, key=lambda each: each.offset) - 1]
        if not bookmark.offset <= self._reader.offset <= offset:
            self._reader = bookmark.copy()
        while (data := self._reader.read(self.file)) is not None:
            self._keep(self._reader.offset - len(data), data)
            if self._reader.offset > offset:
                return self._reader.offset - len(data), data
        return None

    def _keep(self, start: int, data: bytes) -> None:
        self._pieces[start] = data
        if len(self._pieces) > _PIECES_KEPT:
            del self._pieces[next(iter(self._pieces))]


def content_of(file: OpenFile) -> Content:
    return DecodedContent(file) if _is_encoded(file) else Content(file)


def _is_encoded(file: OpenFile) -> bool:
    return file.compressed or wide_codec(file.head) is not None
