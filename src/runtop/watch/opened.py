"""A regular file, open for the length of one read."""

import contextlib
import errno
import os
import stat
import zlib
from functools import cached_property
from typing import Self

HEAD_SIZE = 4096
GZIP_WINDOW = 16 + zlib.MAX_WBITS

Identity = tuple[int, int]


def identity_of(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


class OpenFile:
    def __init__(self, path: str) -> None:
        self.path = path
        # Opening a FIFO would release a writer that waits for a reader, so look first.
        _require_regular(path, os.stat(path))
        self._descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            self.status = os.fstat(self._descriptor)
            _require_regular(path, self.status)
        except OSError:
            os.close(self._descriptor)
            raise
        self.size = self.status.st_size
        self.identity = identity_of(self.status)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def read(self, offset: int, count: int) -> bytes:
        """Never beyond the reported size, where a network mount may make up NULs."""
        count = min(count, self.size - offset)
        return os.pread(self._descriptor, count, offset) if count > 0 else b""

    def next_data(self, offset: int) -> int:
        """Where the hole at `offset` ends, if the file system knows."""
        try:
            return min(os.lseek(self._descriptor, offset, os.SEEK_DATA), self.size)
        except OSError as error:
            return self.size if error.errno == errno.ENXIO else offset

    @property
    def compressed(self) -> bool:
        return self._first_bytes.startswith(b"\x1f\x8b")

    @cached_property
    def head(self) -> bytes:
        """The first bytes of the content, decompressed."""
        if not self.compressed:
            return self._first_bytes
        head, rest = b"", self.read(0, 4 * HEAD_SIZE)
        with contextlib.suppress(zlib.error):
            while rest and len(head) < HEAD_SIZE:
                member = zlib.decompressobj(GZIP_WINDOW)
                head += member.decompress(rest, HEAD_SIZE - len(head))
                rest = member.unused_data
        return head

    @cached_property
    def _first_bytes(self) -> bytes:
        return self.read(0, HEAD_SIZE)


def _require_regular(path: str, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "Is a directory", path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
