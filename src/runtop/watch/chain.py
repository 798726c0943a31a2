"""A logical file's parts at one moment, and where in them a cursor belongs."""

import itertools
import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct

from runtop.watch.cursor import Cursor
from runtop.watch.opened import Identity, OpenFile, identity_of
from runtop.watch.rotation import older_parts


class Stamp(Struct, frozen=True, gc=False):
    identity: Identity
    size: int
    modified_ns: int
    changed_ns: int


class Fingerprint(NamedTuple):
    """Tells a finished part from the others after it is renamed or gzipped."""

    identity: Identity
    head: bytes
    size: int  # modulo 2**32, as gzip records it

    @classmethod
    def of(cls, file: OpenFile) -> "Fingerprint":
        size = int.from_bytes(file.read(max(0, file.size - 4), 4), "little") if file.compressed else file.size
        return cls(file.identity, file.head, size % 2**32)

    def is_now(self, other: "Fingerprint") -> bool:
        grown = self.identity == other.identity and self.size <= other.size
        return other.head.startswith(self.head) if grown else self[1:] == other[1:]


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Stamp(identity_of(status), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Chain:
    def __init__(self, path: str) -> None:
        self.path = path
        self.older = {part: stamp for part in older_parts(path) if (stamp := stamp_of(part))}
        self.newest = stamp_of(path)
        self.unreadable: dict[str, OSError] = {}

    @property
    def stamps(self) -> dict[str, Stamp]:
        """Of every file, oldest first."""
        return {**self.older, self.path: self.newest} if self.newest else self.older

    def is_current(self) -> bool:
        """False if a rotation has moved on meanwhile, so that what was concluded from this chain is void."""
        now = Chain(self.path)
        same_newest = (now.newest and now.newest.identity) == (self.newest and self.newest.identity)
        return same_newest and now.older == self.older

    def unseen(self, passed: Collection[Fingerprint]) -> list[str]:
        """The older parts that came after all those that were read."""
        if not passed:
            return list(self.older)
        unseen: list[str] = []
        for file in self.open_each(list(self.older)[::-1]):
            fingerprint = Fingerprint.of(file)
            if any(earlier.is_now(fingerprint) for earlier in passed):
                break
            unseen.append(file.path)
        return unseen[::-1]

    def home_of(self, cursor: Cursor, unseen: list[str]) -> str | None:
        """Where the cursor's file has gone: renamed, copied before a truncation, or gzipped."""
        renamed = [path for path, stamp in self.stamps.items() if stamp.identity == cursor.identity]
        for file in self.open_each(renamed or self._names_of(cursor.identity)):
            if file.identity == cursor.identity and cursor.is_in(file):
                return self._copy_before(file, cursor, unseen) or file.path
        return next((file.path for file in self.open_each(unseen) if cursor.was_copied_to(file)), None)

    def open_each(self, paths: list[str]) -> Iterator[OpenFile]:
        """An older part that cannot be opened must not hold up the newer ones."""
        for path in paths:
            try:
                file = OpenFile(path)
            except FileNotFoundError:
                continue
            except (PermissionError, IsADirectoryError) as error:
                if path == self.path:
                    raise
                self.unreadable[path] = error
                continue
            with file:
                yield file

    def _copy_before(self, successor: OpenFile, cursor: Cursor, unseen: list[str]) -> str | None:
        """The true home, if the file was copied and emptied, and has been begun again in the same words."""
        older = itertools.takewhile(lambda path: path != successor.path, unseen)
        for file in self.open_each(list(older)):
            if cursor.was_copied_to(file) and not successor.head.startswith(file.head):
                return file.path
        return None

    def _names_of(self, identity: Identity) -> list[str]:
        folder = os.path.dirname(self.path)
        try:
            with os.scandir(folder or ".") as entries:
                return [
                    os.path.join(folder, entry.name)
                    for entry in entries
                    if entry.inode() == identity[1] and entry.is_file(follow_symlinks=False)
                ]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return []
