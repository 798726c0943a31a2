"""A place in one file, with enough of its content to know the file again under any name."""

import zlib

from runtop.watch.encoding import Transcoder, is_text, too_short_to_tell, wide_codec, without_nuls
from runtop.watch.found import Block
from runtop.watch.inflate import Inflater
from runtop.watch.opened import HEAD_SIZE, OpenFile

_LAST_SIZE = 256
_CHECKSUMMED = 1 << 20  # up to this size, a rewrite that keeps both ends and the size is noticed too
_HOLE = bytes(16)  # fewer NULs than this are dropped where they stand
_SKIP_PER_READ = 4 << 20


class Cursor:
    def __init__(self, file: OpenFile) -> None:
        self.path = file.path
        self.identity = file.identity
        self.offset = 0  # in the content: after gzip, before UTF-16
        self.left = False  # the tail has gone on to another file
        self.inflater = Inflater() if file.compressed else None
        self._modified = file.status.st_mtime_ns
        self._start = 0  # past the hole that a writer leaves when its file is truncated under it
        self._head = b""  # the content at `_start`
        self._last = b""  # the content just before `offset`
        self._checksum: int | None = 0
        self._nuls_until = 0
        self._transcode: Transcoder | None = None
        self._transcoded = 0
        self._broken_at: int | None = None
        self._after_hole = False

    @property
    def problem(self) -> str | None:
        if self._broken_at is not None:
            return (
                f"NUL bytes interrupt a line at byte {self._broken_at:,}, so some of the log may be missing"
            )
        return self.inflater.problem if self.inflater else None

    def begins(self, file: OpenFile) -> bool:
        """Whether the file starts as this one did, as far as both go."""
        if not self._head:
            return False
        head = self._head_of(file)
        return bool(head) and head[: len(self._head)] == self._head[: len(head)]

    def is_in(self, file: OpenFile) -> bool:
        """Whether the file holds all that was read, so that reading can go on at the same place."""
        if file.compressed:
            return self.inflater is not None and self.inflater.fits(file) and self.was_copied_to(file)
        return (
            file.size >= self.offset
            and self._head_of(file).startswith(self._head)
            and file.read(self.offset - len(self._last), len(self._last)) == self._last
            and not self._changed_inside(file)
        )

    def was_copied_to(self, file: OpenFile) -> bool:
        """Like `is_in`, but the copy may be gzipped, or taken before the last bytes that were read."""
        if file.compressed and self._start:
            return not file.head[: self._start].strip(b"\0")
        if file.compressed or file.size < self.offset:
            return self.begins(file) or not self.offset
        return self.is_in(file)

    def move_to(self, file: OpenFile) -> None:
        if not (file.compressed and self.inflater and self.inflater.fits(file)):
            self.inflater = Inflater() if file.compressed else None
        if file.identity != self.identity:
            self._nuls_until = 0
        self.path, self.identity = file.path, file.identity

    def unread(self, size: int) -> int:
        """Of a file of this size on disk."""
        return max(
            0, size - (self.inflater.consumed if self.inflater else max(self.offset, self._nuls_until))
        )

    def read(self, file: OpenFile, limit: int) -> Block | None:
        """The next block; None at the end."""
        self._modified = file.status.st_mtime_ns
        if self.offset <= 1 and not self._transcode:
            if too_short_to_tell(file.head):
                return None
            if codec := wide_codec(file.head):
                if self.offset:  # a lone byte, served as it was, has turned out to be half a letter
                    self._take(b"\0", damaged=False)
                    self._transcoded = 1
                self._transcode = Transcoder(codec)
        if self.inflater:
            return self._read_compressed(file, self.inflater, limit)
        return self._read_plain(file, limit)

    def empty_block(self) -> Block:
        return Block(b"", self.path, self._transcoded if self._transcode else self.offset)

    def _read_compressed(self, file: OpenFile, inflater: Inflater, limit: int) -> Block | None:
        if (behind := self.offset - inflater.produced) > 0:  # it was compressed when half read
            return self.empty_block() if inflater.read(file, min(behind, _SKIP_PER_READ)) else None
        data = inflater.read(file, limit)
        if not data:
            return None
        if not self._head and (file.head.startswith(_HOLE) or self._start):
            content = data.lstrip(b"\0")
            self._jump_to(self.offset + len(data) - len(content))
            data = content
        return self._take(data, self._drops_nuls(file, data))

    def _read_plain(self, file: OpenFile, limit: int) -> Block | None:
        # One read covers the bytes before too, so a truncation since `is_in` cannot slip in between.
        data = file.read(self.offset - len(self._last), len(self._last) + limit)
        if not data.startswith(self._last):
            return self.empty_block() if file.size >= self.offset else None
        data = data[len(self._last) :]
        if not data:
            return None
        damaged = self._drops_nuls(file, data)
        if damaged:
            # NULs at the end may be data that has yet to arrive, so they are left for the next read.
            data = data.partition(_HOLE)[0].rstrip(b"\0")
            if not data:
                return self._skip_nuls(file)
        return self._take(data, damaged)

    def _drops_nuls(self, file: OpenFile, data: bytes) -> bool:
        if self._transcode or b"\0" not in data:
            return False
        return (
            bool(self._start)
            or file.head.startswith(_HOLE)
            or not file.head.strip(b"\0")
            or is_text(file.head)
        )

    def _skip_nuls(self, file: OpenFile) -> Block | None:
        # What was scanned before may have been filled in since, but then from its start, which was just read.
        scan = file.next_data(max(self.offset, min(self._nuls_until, file.size)))
        data = file.read(scan, _SKIP_PER_READ)
        content = data.lstrip(b"\0")
        self._nuls_until = scan + len(data) - len(content)
        if content:
            if self._nuls_until - self.offset >= len(_HOLE) and self._last[-1:] not in (b"", b"\n", b"\0"):
                self._broken_at, self._after_hole = self.offset, True
            self._jump_to(self._nuls_until)
        return self.empty_block() if data and self._nuls_until < file.size else None

    def _jump_to(self, offset: int) -> None:
        self._last = (self._last + bytes(min(offset - self.offset, _LAST_SIZE)))[-_LAST_SIZE:]
        self.offset, self._checksum = offset, None
        if not self._head:
            self._start = offset

    def _take(self, data: bytes, damaged: bool) -> Block:
        offset = self.offset
        if offset == self._start + len(self._head):
            self._head += data[: HEAD_SIZE - len(self._head)]
        self.offset += len(data)
        self._last = (self._last + data[-_LAST_SIZE:])[-_LAST_SIZE:]
        if self._checksum is not None:
            self._checksum = zlib.crc32(data, self._checksum) if self.offset <= _CHECKSUMMED else None
        if self._transcode:
            data, offset = self._transcode(data), self._transcoded
            self._transcoded += len(data)
        after_hole, self._after_hole = self._after_hole, False
        return Block(without_nuls(data) if damaged else data, self.path, offset, after_hole=after_hole)

    def _head_of(self, file: OpenFile) -> bytes:
        if not self._start:
            return file.head
        return file.head[self._start :] if file.compressed else file.read(self._start, HEAD_SIZE)

    def _changed_inside(self, file: OpenFile) -> bool:
        if self._checksum is None or file.size != self.offset or file.status.st_mtime_ns == self._modified:
            return False
        return zlib.crc32(file.read(0, file.size)) != self._checksum
