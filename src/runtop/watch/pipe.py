"""Drain standard input or a FIFO into a spool, so that the job that writes to it never waits."""

import contextlib
import errno
import fcntl
import os
import select
import shutil
import threading
import time
from collections.abc import Callable

from runtop.model.formatting import reason_for
from runtop.watch.spool import Spool

MIN_FREE_SPACE = 256 << 20  # left for the job, which may need the same disk
_CAPACITY = 1 << 20
_TRICKLE = 8 << 10
_GATHER = 0.02  # seconds; lets a trickle of lines pile up rather than wake the monitor for each


class Pipe:
    def __init__(self, source: int | str, on_change: Callable[[str], None], *, follow: bool) -> None:
        """`source` is a descriptor or a FIFO's path. `on_change` is given the spool's path."""
        self.ended = False
        self.problem: str | None = None
        self._spool = Spool()
        self.path = self._spool.path
        self._on_change = on_change
        self._closed = False
        self._unchecked = 0  # bytes stored since free space was last looked at
        self._thread = threading.Thread(target=self._run, args=(source, follow), name="pipe", daemon=True)
        self._thread.start()

    def wait(self, timeout: float) -> None:
        self._thread.join(timeout)

    def close(self) -> None:
        self._closed = True
        self._spool.close()

    def _run(self, source: int | str, follow: bool) -> None:
        try:
            if isinstance(source, int):
                self._drain(source)
            else:
                self._drain_fifo(source, follow)
        except OSError as error:
            self.problem = reason_for(error)
        self._end()

    def _drain_fifo(self, path: str, follow: bool) -> None:
        # One with a name can get another writer; a shell's <(...) cannot.
        reusable = follow and os.path.exists(os.path.realpath(path))
        while not self._closed:
            with open(path, "rb", buffering=0) as fifo:
                self.ended = False
                self._drain(fifo.fileno())
            if not reusable:
                return
            self._end()

    def _drain(self, descriptor: int) -> None:
        with contextlib.suppress(OSError, AttributeError):  # not a pipe, or not Linux
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _CAPACITY)
        while not self._closed:
            try:
                data = os.read(descriptor, _CAPACITY)
            except BlockingIOError:
                select.select([descriptor], [], [])
                continue
            if not data:
                return
            self._store(data)
            if len(data) < _TRICKLE:
                time.sleep(_GATHER)

    def _store(self, data: bytes) -> None:
        if self.problem:
            return  # a log with a gap would mislead, so the rest is dropped
        try:
            self._unchecked += len(data)
            if self._unchecked > MIN_FREE_SPACE // 16:
                self._unchecked = 0
                if shutil.disk_usage(self.path).free < MIN_FREE_SPACE:
                    raise OSError(errno.ENOSPC, "The disk is nearly full")
            self._spool.append(data)
        except OSError as error:
            self.problem = f"the rest is not kept in {os.path.dirname(self.path)}: {reason_for(error)}"
        self._on_change(self.path)

    def _end(self) -> None:
        self.ended = True
        self._on_change(self.path)
