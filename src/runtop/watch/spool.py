"""A private temporary file for bytes that have no file of their own."""

import contextlib
import os
import tempfile
import threading
import weakref


class Spool:
    def __init__(self) -> None:
        self._descriptor, self.path = tempfile.mkstemp(prefix="runtop-", suffix=".log")
        self._lock = threading.Lock()
        self._remove = weakref.finalize(self, _remove, self._descriptor, self.path)

    def append(self, data: bytes) -> None:
        """Raises OSError if the disk is full. Does nothing once closed."""
        rest = memoryview(data)
        with self._lock:
            while rest and self._remove.alive:
                rest = rest[os.write(self._descriptor, rest) :]

    def close(self) -> None:
        with self._lock:
            self._remove()


def _remove(descriptor: int, path: str) -> None:
    os.close(descriptor)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
