"""Follow one logical file through rotation, truncation and replacement."""

import contextlib
import errno
import os
import time
from collections import deque
from dataclasses import replace

from runtop.model.formatting import reason_for
from runtop.watch.chain import Chain, Fingerprint, Stamp, stamp_of
from runtop.watch.cursor import Cursor
from runtop.watch.encoding import Transcoder, wide_codec
from runtop.watch.found import Block, Found, Restart
from runtop.watch.inflate import Inflater
from runtop.watch.opened import HEAD_SIZE, OpenFile
from runtop.watch.rotation import base_of

__all__ = ["Block", "Tail"]

# A file written to lately is opened now and then even if `stat` shows no change: NFS refreshes its
# cached attributes on open, and a coarse clock can hide a second write.
_LATELY = 120.0
_REOPEN_EVERY = 1.0
_ATTEMPTS = 4  # of a read that only skips or changes files, before the caller gets its turn back


class Tail:
    """Serves the older parts, then the file itself as it grows. No descriptor is kept between reads."""

    def __init__(self, found: Found) -> None:
        self.modified = found.modified
        self.parts: tuple[str, ...] = (found.path,)  # oldest first, as of the last read
        self._found = found
        self._path = found.path
        self._gone = False
        self._error: str | None = None
        self.rewind()

    def rewind(self) -> None:
        """Serve everything again."""
        self.backlog = self._found.size
        self._cursor: Cursor | None = None
        self._passed: deque[Fingerprint] = deque(maxlen=8)
        self._served = False
        self._restart: Restart | None = None
        self._later_bytes = 0  # in the files after the cursor's
        self._loss: str | None = None
        self._quiet: list[Stamp | None] = []  # the stamps when there was last nothing to read
        self._reopen_at = 0.0

    @property
    def ended(self) -> bool:
        """The file is gone, or the pipe has closed and all of it is read."""
        if pipe := self._found.pipe:
            return pipe.ended and self._quiet == [stamp_of(self._path)]
        return self._gone

    @property
    def problem(self) -> str | None:
        return self._error or self._loss or (self._found.pipe.problem if self._found.pipe else None)

    def read(self, limit: int) -> Block | None:
        """About `limit` bytes, or None if there is nothing new. After an OSError, try again later."""
        try:
            block = self._read_with_retries(limit)
        except OSError as error:
            self._error, self._quiet = reason_for(error), []
            raise
        self._error = None
        if block and block.data:
            self._served = True
            if self._restart:
                block, self._restart = replace(block, restart=self._restart), None
        return block

    def is_untouched(self) -> bool:
        """A quick way to know that `read` would find nothing. False if in doubt."""
        try:
            return (
                len(self._quiet) == 1 and self._quiet[0] == stamp_of(self._path) and not self._reopen_is_due()
            )
        except OSError:
            return False

    def ends(self, head: int, tail: int) -> tuple[bytes, bytes]:
        """The first and last bytes of the newest part. The end of a gzip is too far away, and is empty."""
        written = [path for path, stamp in Chain(self._path).stamps.items() if stamp.size]
        with OpenFile(written[-1] if written else self._path) as file:
            codec = wide_codec(file.head)
            if file.compressed:
                first, last = Inflater().read(file, head), b""
            else:
                start = max(0, file.size - tail)
                first, last = file.read(0, head), file.read(start + -start % 4 if codec else start, tail)
        return (Transcoder(codec)(first), Transcoder(codec)(last)) if codec else (first, last)

    def _read_with_retries(self, limit: int) -> Block | None:
        for _ in range(_ATTEMPTS):
            try:
                block = self._read_if_changed(limit)
            except OSError as error:
                if error.errno != errno.ESTALE:
                    raise
                block = self._read_if_changed(limit)  # looking the name up again cures a stale handle
            if block is None or block.data:
                break
        return block

    def _read_if_changed(self, limit: int) -> Block | None:
        stamps = [stamp_of(self._path)]
        if stamps[0] is None:  # it may come and be rotated away between two looks
            stamps.append(stamp_of(os.path.dirname(self._path) or "."))
        if self._cursor and self._cursor.path != self._path:
            stamps.append(stamp_of(self._cursor.path))
        if stamps == self._quiet and not self._reopen_is_due():
            return None
        self._quiet = []
        if stamps[0]:
            self.modified = stamps[0].modified_ns / 1e9
        self._reopen_at = time.monotonic() + _REOPEN_EVERY
        block = self._read_on(limit)
        if block is None:
            self._quiet, self.backlog = stamps, 0
        return block

    def _reopen_is_due(self) -> bool:
        return (
            time.time() - self.modified < _LATELY and not self._gone and time.monotonic() >= self._reopen_at
        )

    def _read_on(self, limit: int) -> Block | None:
        if cursor := self._cursor:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError), OpenFile(cursor.path) as file:
                # The next part may open with the same header, so a short match needs a look at the folder.
                is_doubtful = cursor.offset < min(HEAD_SIZE, file.size) and not file.compressed
                if not is_doubtful and file.identity == cursor.identity and cursor.is_in(file):
                    block = self._read_from(cursor, file, limit)
                    if block or cursor.path == self._path:
                        return block
        chain = Chain(self._path)
        block = self._find_the_way(chain, limit)
        for path, error in chain.unreadable.items():
            self._loss = f"{os.path.basename(path)}: {reason_for(error)}"
        return block

    def _find_the_way(self, chain: Chain, limit: int) -> Block | None:
        """The cursor's file has ended, moved or changed: finish it wherever it is, then take the next."""
        cursor, later = self._cursor, chain.unseen(self._passed)
        home = chain.home_of(cursor, later) if cursor else None
        if home in chain.stamps:
            paths = list(chain.older)
            later = paths[paths.index(home) + 1 :] if home in paths else []
        if chain.newest and home != self._path:
            later.append(self._path)
        self._describe(chain, home)

        finished = None
        for file in chain.open_each([home] if home else []):
            if not cursor or not chain.is_current():
                return self._ask_again()
            cursor.move_to(file)
            self._later_bytes = sum(chain.stamps[path].size for path in later)
            if block := self._read_from(cursor, file, limit):
                return block
            finished = Fingerprint.of(file)

        for file in chain.open_each(later):
            if not file.size:  # until the new file is written to, the writer may still hold the old one
                continue
            if not chain.is_current():
                return self._ask_again()
            self._later_bytes = sum(chain.stamps[path].size for path in later[later.index(file.path) + 1 :])
            return self._enter(file, finished, limit)
        return None if chain.is_current() else self._ask_again()

    def _enter(self, file: OpenFile, finished: Fingerprint | None, limit: int) -> Block | None:
        if cursor := self._cursor:
            if not file.compressed and cursor.is_in(file):  # a longer copy
                cursor.move_to(file)
                return self._read_from(cursor, file, limit) or self._ask_again()
            if not finished and file.path == cursor.path == self._path and cursor.begins(file):
                return self._rewrite(file)
            self._leave(cursor, finished)
        self._cursor, self._gone = Cursor(file), False
        self._found.trail.append(self._cursor)
        return self._read_from(self._cursor, file, limit) or self._ask_again()

    def _rewrite(self, file: OpenFile) -> Block | None:
        if len(file.head) < 128 and b"\n" not in file.head:
            return None  # any two lines may start alike
        self.rewind()
        self._restart = "rewritten"
        return self._ask_again()

    def _leave(self, cursor: Cursor, finished: Fingerprint | None) -> None:
        cursor.left = True
        if finished:
            self._passed.append(finished)
            self._note_damage(cursor, complete=True)
        if self._served:
            self._restart = "rotated" if finished and base_of(os.path.basename(cursor.path)) else "replaced"

    def _read_from(self, cursor: Cursor, file: OpenFile, limit: int) -> Block | None:
        block = cursor.read(file, limit)
        if cursor.path == self._path:
            self._later_bytes, self._gone = 0, False
        self.backlog = cursor.unread(file.size) + self._later_bytes
        if block is None:
            self._note_damage(cursor, complete=time.time() - file.status.st_mtime > _LATELY)
        return block

    def _note_damage(self, cursor: Cursor, *, complete: bool) -> None:
        problem = cursor.problem
        if complete and cursor.inflater and cursor.inflater.cut_short:
            problem = problem or "gzip data ends early"
        if problem:
            self._loss = (
                problem if cursor.path == self._path else f"{os.path.basename(cursor.path)}: {problem}"
            )

    def _describe(self, chain: Chain, home: str | None) -> None:
        stamps = chain.stamps
        renamed = [home] if home and home not in stamps else []
        self.parts = (*renamed, *stamps) or (self._path,)
        self._gone = not chain.newest and not home and (self._cursor is not None or not stamps)
        if self._gone and self._cursor and self.backlog > 1:
            self._loss = f"removed before its last {self.backlog:,} bytes were read"
        self.modified = max((stamp.modified_ns / 1e9 for stamp in stamps.values()), default=self.modified)

    def _ask_again(self) -> Block:
        self.backlog = max(self.backlog, 1)
        return self._cursor.empty_block() if self._cursor else Block(b"", self._path, 0)
