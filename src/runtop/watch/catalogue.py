"""The logical files found so far: decides whether a name is a new one."""

import contextlib
import os
import stat
import time
from collections.abc import Collection, Iterator

from runtop.model.formatting import reason_for
from runtop.watch.cursor import Cursor
from runtop.watch.folder import Folder
from runtop.watch.found import Found
from runtop.watch.opened import Identity, OpenFile, identity_of
from runtop.watch.rotation import base_of

MAX_FILES = 100_000
MAX_FILES_IN_FOLDER = 10_000


class Catalogue:
    def __init__(self) -> None:
        self.news: list[Found] = []
        self.problems: dict[str, str] = {}  # reasons by path
        self._started = time.time()
        self._by_real_path: dict[str, Found] = {}
        self._paths: set[str] = set()
        self._first_names: dict[Identity, str] = {}

    def followed_as(self, real: str) -> Found | None:
        """The logical file that a write to this real path belongs to."""
        if found := self._by_real_path.get(real.removesuffix("-wal")):
            return found
        folder, _, name = real.rpartition("/")
        base = base_of(name)
        return self._by_real_path.get(f"{folder}/{base}") if base else None

    def add(self, found: Found, real: str, status: os.stat_result | None = None) -> bool:
        """False if it is a second name of a file that is already followed."""
        if real in self._by_real_path or (status and self._is_hard_link(found.path, status)):
            return False
        self._by_real_path[real] = found
        if (
            found.path in self._paths
        ):  # a link on the way has been pointed elsewhere, and its tail goes by name
            return False
        self._paths.add(found.path)
        self.news.append(found)
        return True

    def forget_problems(self, folder: Folder) -> None:
        """Those of the folder and the names in it; a listing finds again the ones that remain."""
        self.problems.pop(folder.path, None)
        for path in folder.troubled:
            self.problems.pop(path, None)
        folder.troubled = ()

    def report(self, folder: Folder, path: str, reason: str) -> None:
        self.problems[path] = reason
        folder.troubled += (path,)

    def consider(self, folder: Folder, files: dict[str, list[str]], links: Collection[str]) -> Iterator[None]:
        """Take the new ones among wanted names, each given with its older parts. Yields now and then."""
        candidates: list[tuple[Found, str, os.stat_result]] = []
        for name, parts in files.items():
            if name in folder.files:
                continue
            real = os.path.realpath(folder.prefix + name) if name in links else folder.real + name
            if real not in self._by_real_path and (candidate := self._look_at(folder, name, parts)):
                candidates.append((candidate[0], real, candidate[1]))
            yield
        if not candidates:
            return
        candidates.sort(key=lambda candidate: (-candidate[0].modified, candidate[0].path))
        trails = {cursor.identity: cursor for found in folder.files.values() for cursor in found.trail}
        for found, real, status in candidates:
            if self._is_full(folder, found):
                break
            renamed = _was_renamed(trails.get(identity_of(status)), found)
            if not renamed and self.add(found, real, status):
                folder.files[os.path.basename(found.path)] = found

    def _look_at(self, folder: Folder, name: str, parts: list[str]) -> tuple[Found, os.stat_result] | None:
        path = folder.prefix + name
        statuses: list[os.stat_result] = []
        for member in (*parts, name):
            try:
                statuses.append(os.stat(folder.prefix + member))
            except FileNotFoundError:
                continue
            except OSError as error:
                self.report(folder, folder.prefix + member, reason_for(error))
        if not statuses or not stat.S_ISREG(statuses[-1].st_mode):
            return None
        size, modified = sum(each.st_size for each in statuses), max(each.st_mtime for each in statuses)
        return Found(path, folder.root, folder.relative + name, size, modified), statuses[-1]

    def _is_full(self, folder: Folder, found: Found) -> bool:
        if len(self._by_real_path) >= MAX_FILES:
            self.problems[folder.root] = (
                f"more than {MAX_FILES:,} files could be logs; narrow it with --include"
            )
        elif len(folder.files) >= MAX_FILES_IN_FOLDER and found.modified < self._started:
            self.problems[folder.path] = f"only the newest {MAX_FILES_IN_FOLDER:,} files here are read"
        else:
            return False
        return True

    def _is_hard_link(self, path: str, status: os.stat_result) -> bool:
        identity = identity_of(status)
        if status.st_nlink > 1 and (first := self._first_names.get(identity)):
            with contextlib.suppress(OSError):
                if identity_of(os.stat(first)) == identity:  # or else the inode was reused
                    return True
        self._first_names[identity] = path
        return False


def _was_renamed(cursor: Cursor | None, found: Found) -> bool:
    """Whether a tail has this file under its old name. One that grows after the tail left is its own log."""
    if cursor is None or not cursor.offset or (cursor.left and found.size > cursor.offset):
        return False
    try:
        with OpenFile(found.path) as file:
            return cursor.is_in(file)  # or else the inode was reused
    except OSError:
        return False
