"""Walk the watched folders, newest first, and go back to each at a pace that the tree's size allows."""

import heapq
import itertools
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence

from runtop.model.formatting import reason_for
from runtop.watch.catalogue import Catalogue
from runtop.watch.folder import Folder
from runtop.watch.listing import Listing
from runtop.watch.selection import Selection

MAX_FOLDERS = 200_000

_STATS_PER_SECOND = 200  # of folders at rest, all together
_NAMES_PER_SECOND = (
    500  # listed although nothing seems to have changed, for mounts whose folders keep no time
)
_BUSY_NAMES_PER_SECOND = 5_000  # listed in a folder that keeps changing
_ACTIVE_FOR = 300.0  # seconds after a change, during which a folder is looked at eight times as often
_UNSETTLED_FOR = 3.0  # a change so recent may share its timestamp with the next one


class Tree:
    def __init__(
        self,
        roots: Sequence[str],
        selection: Selection,
        catalogue: Catalogue,
        watch: Callable[[str, bool], None],
    ) -> None:
        """`watch` is given each folder's real path before it is listed, and whether it has been replaced."""
        self.scanning = True
        self._selection = selection
        self._catalogue = catalogue
        self._watch = watch
        self._by_real_path: dict[str, Folder] = {}
        self._entries = 0
        # A folder never listed is due at minus its mtime, which puts it ahead of the rest, newest first.
        self._queue: list[tuple[float, int, Folder]] = []
        self._order = itertools.count()
        self._visiting: Iterator[None] | None = None
        self._now = 0.0
        self._roots = [root for root in map(Folder.at, roots) if self._adopt(root, -math.inf)]

    @property
    def due(self) -> float:
        if self._visiting:
            return self._now
        return max(self._queue[0][0], self._now) if self._queue else math.inf

    def hint(self, real: str, now: float, *, certain: bool) -> None:
        """Look at this folder soon; if it is `certain` to have changed, list it whatever its stamp says."""
        if folder := self._by_real_path.get(real):
            if certain:
                folder.list_at = 0.0
            due = max(now, folder.rest_until)
            if folder.due is None or due < folder.due:
                self._schedule(folder, due)

    def walk(self, now: float, deadline: float, *, revisit: bool) -> None:
        self._now = now
        while self._visiting or self._start_next(now if revisit else -1.0):
            assert self._visiting
            for _ in self._visiting:
                if time.monotonic() >= deadline:
                    return
            self._visiting = None
            if time.monotonic() >= deadline:
                break
        self.scanning = self.scanning and bool(self._queue) and self._queue[0][0] < 0

    def _start_next(self, now: float) -> bool:
        while self._queue and self._queue[0][0] <= now:
            due, _, folder = heapq.heappop(self._queue)
            if due == folder.due and self._by_real_path.get(folder.real) is folder:
                folder.due = None
                self._visiting = self._visit(folder)
                return True
        return False

    def _visit(self, folder: Folder) -> Iterator[None]:
        try:
            status = os.stat(folder.path)
            stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
            if stamp != folder.stamp or self._now >= folder.list_at:
                self._note_change(folder, stamp, status.st_mtime)
                yield from self._list(folder)
        except OSError as error:
            folder.stamp = None
            if not folder.relative or not isinstance(error, FileNotFoundError | NotADirectoryError):
                self._catalogue.problems[folder.path] = reason_for(error)
        if folder.due is None:  # unless a hint came meanwhile
            # Whole seconds, so that one wake-up serves many folders.
            self._schedule(folder, math.floor(self._now + self._interval(folder) + 0.5))

    def _note_change(self, folder: Folder, stamp: tuple[int, int, int], modified: float) -> None:
        replaced = folder.stamp is None or folder.stamp[0] != stamp[0]
        if replaced and not folder.relative:
            self._move_root(folder)
        self._watch(folder.real, replaced)
        recent = abs(time.time() - modified) < _UNSETTLED_FOR
        unsettled = stamp != folder.stamp and (recent or folder.stamp is not None)
        folder.list_at = self._now + (1.0 if unsettled else max(15.0, self._entries / _NAMES_PER_SECOND))
        folder.stamp, folder.modified = stamp, modified

    def _list(self, folder: Folder) -> Iterator[None]:
        listing = Listing(folder, self._selection, self._roots)
        yield from listing.fill()
        self._entries += listing.entries - folder.entries
        folder.entries = listing.entries
        folder.rest_until = self._now + max(0.05, folder.entries / (10 * _BUSY_NAMES_PER_SECOND))
        self._catalogue.forget_problems(folder)
        for path, reason in listing.problems.items():
            self._catalogue.report(folder, path, reason)
        yield from self._catalogue.consider(folder, listing.files, listing.links)

        for name, child in list(folder.children.items()):
            if os.path.join(listing.folders.get(name, ""), "") != child.real:
                self._drop(folder.children.pop(name))
        for name, real in listing.folders.items():
            if name not in folder.children:
                child = folder.child(name, real)
                if self._adopt(child, -max(1.0, _modified(child.path))):
                    folder.children[name] = child
                yield

    def _interval(self, folder: Folder) -> float:
        interval = max(2.0, len(self._by_real_path) / _STATS_PER_SECOND)
        if not folder.relative:
            interval = 1.0
        elif time.time() - folder.modified < _ACTIVE_FOR:
            interval /= 8
        return max(1.0, interval, folder.entries / _BUSY_NAMES_PER_SECOND)

    def _adopt(self, folder: Folder, due: float) -> bool:
        if folder.real in self._by_real_path:
            return False
        if len(self._by_real_path) >= MAX_FOLDERS:
            self._catalogue.problems[folder.root] = (
                f"more than {MAX_FOLDERS:,} folders; narrow it with --exclude"
            )
            return False
        self._by_real_path[folder.real] = folder
        self._schedule(folder, due)
        return True

    def _drop(self, top: Folder) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            del self._by_real_path[folder.real]
            self._entries -= folder.entries
            self._catalogue.forget_problems(folder)
            folders.extend(folder.children.values())

    def _move_root(self, root: Folder) -> None:
        """A root that is a link may have been pointed elsewhere."""
        real = Folder.at(root.root).real
        if real != root.real and real not in self._by_real_path:
            del self._by_real_path[root.real]
            root.real, self._by_real_path[real] = real, root

    def _schedule(self, folder: Folder, due: float) -> None:
        folder.due = due
        heapq.heappush(self._queue, (due, next(self._order), folder))


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0
