"""Find the logical files behind the paths that the user named, now and as they appear."""

import math
import os
import stat
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Literal

from runtop.model.context import Checkpoint
from runtop.model.formatting import reason_for
from runtop.model.options import Options, UsageError
from runtop.model.snapshot import Problem
from runtop.watch.catalogue import Catalogue
from runtop.watch.checkpoints import Checkpoints
from runtop.watch.events import Change, Events
from runtop.watch.found import Found
from runtop.watch.opened import OpenFile
from runtop.watch.pipe import Pipe
from runtop.watch.rotation import base_of, older_parts
from runtop.watch.selection import Selection
from runtop.watch.tree import Tree

__all__ = ["Discovery", "Found"]

_AWAITED_EVERY = 1.0  # seconds between looks for a file that does not exist yet


class Discovery:
    def __init__(self, options: Options, wanted: Callable[[str], bool], wake: Callable[[], None]) -> None:
        self.unhurried: set[str] = set()  # files whose writes need wake nobody, since their turn is fixed
        self._follow = options.follow
        self._wake = wake
        self._selection = Selection(options.include, options.exclude, wanted)
        self._catalogue = Catalogue()
        self._checkpoints = Checkpoints()
        self._events = Events(self._hear)
        self._lock = threading.Lock()  # over the two that other threads fill
        self._touched: set[str] = set()
        self._hints: dict[str, bool] = {}  # by folder: whether it is certain to have changed
        self._awaited: list[str] = []
        self._awaited_due = 0.0
        self._pipes: list[Pipe] = []
        self._filling: list[Found] = []  # pipes that are not announced yet

        kinds = {path: _kind_of(path) for path in options.paths}
        folders = [path for path, kind in kinds.items() if kind == "folder"]
        self._tree = Tree(folders, self._selection, self._catalogue, self._watch)
        for path, kind in kinds.items():
            if kind == "pipe":
                self._add_pipe(path, (options.stdin_fd or 0) if path == "-" else path)
            elif kind == "file" and self._is_taken_by_name(path, kinds):
                self.add(path)

    @property
    def scanning(self) -> bool:
        """Whether the first look at everything is unfinished."""
        return self._tree.scanning or bool(self._filling)

    @property
    def due(self) -> float:
        """The monotonic time at which `poll` next has work."""
        if self.scanning or self._hints or self._catalogue.news:
            return 0.0
        return (
            min(self._tree.due, self._awaited_due if self._awaited else math.inf)
            if self._follow
            else math.inf
        )

    @property
    def skipped(self) -> list[Problem]:
        return [Problem(path, reason) for path, reason in sorted(self._catalogue.problems.items())]

    def poll(self, now: float, budget: float) -> list[Found]:
        """The new logical files, newest first."""
        deadline = time.monotonic() + budget
        with self._lock:
            hints, self._hints = self._hints, {}
        for folder, certain in hints.items():
            self._tree.hint(folder, now, certain=certain)
        if self._awaited and now >= self._awaited_due:
            self._awaited = [path for path in self._awaited if not self._add_file(path)]
            self._awaited_due = now + _AWAITED_EVERY

        was_scanning = self._tree.scanning
        self._tree.walk(now, deadline, revisit=self._follow)
        if self._follow and was_scanning and not self._tree.scanning:
            self._events.start()
        self._events.unmute()
        self._announce_pipes(deadline)

        news, self._catalogue.news = self._catalogue.news, []
        return sorted(news, key=lambda found: -found.modified)

    def touched(self) -> set[str]:
        """The `Found.path` of each file that was seen to change since the last call."""
        with self._lock:
            touched, self._touched = self._touched, set()
        return touched

    def add(self, path: str) -> None:
        """Follow a file that may not exist yet."""
        if path not in self._awaited and not self._add_file(path):
            self._awaited.append(path)

    def checkpoints(self, folder: str) -> tuple[Checkpoint, ...]:
        return self._checkpoints.of(folder)

    def close(self) -> None:
        self._events.close()
        for pipe in self._pipes:
            pipe.close()

    def _is_taken_by_name(self, path: str, named: Collection[str]) -> bool:
        """`runtop logs/*` names rotated parts too, and files that --exclude is meant for."""
        folder, name = os.path.split(path)
        if (
            (base := base_of(name))
            and (whole := os.path.join(folder, base)) in named
            and path in older_parts(whole)
        ):
            return False
        return self._selection.globs_allow(path, name)

    def _add_file(self, path: str) -> bool:
        """Whether it exists."""
        try:
            status = os.stat(path)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self._catalogue.problems[path] = reason_for(error)
            return False
        self._catalogue.problems.pop(path, None)
        if stat.S_ISREG(status.st_mode):  # a job may send its output to /dev/null
            real = os.path.realpath(path)
            self._catalogue.add(
                Found(path, path, os.path.basename(path), status.st_size, status.st_mtime), real, status
            )
            self._watch(os.path.join(os.path.dirname(real), ""), False)
        return True

    def _add_pipe(self, path: str, source: int | str) -> None:
        try:
            pipe = Pipe(source, self._touch, follow=self._follow)
        except OSError as error:
            raise UsageError(f"{path}: no temporary file to keep it in: {reason_for(error)}") from error
        self._pipes.append(pipe)
        name = "stdin" if path == "-" else os.path.basename(path)
        self._filling.append(Found(pipe.path, path, name, pipe=pipe))

    def _announce_pipes(self, deadline: float) -> None:
        """One that is read once is held back until its end."""
        for found in list(self._filling):
            assert found.pipe
            if not self._follow:
                found.pipe.wait(min(1.0, max(0.0, deadline - time.monotonic())))
            if self._follow or found.pipe.ended:
                self._filling.remove(found)
                self._catalogue.add(
                    replace(found, size=os.path.getsize(found.path), modified=time.time()), found.path
                )

    def _watch(self, real: str, replaced: bool) -> None:
        if self._follow:
            self._events.watch(real, replaced, evict=not self._tree.scanning)

    def _touch(self, path: str) -> None:
        with self._lock:
            self._touched.add(path)
        self._wake()

    def _hear(self, changes: list[Change]) -> None:
        """On the events' thread. Data sets and weights being written wake nobody."""
        touched, hints = set(), dict[str, bool]()
        for change in changes:
            path = change.folder + change.name
            if not change.name:
                hints.setdefault(change.folder, False)
            elif found := self._catalogue.followed_as(path):
                touched.add(found.path)
            elif not change.written and (change.is_folder or self._selection.may_take(path, change.name)):
                hints[change.folder] = True
        if touched or hints:
            with self._lock:
                self._touched |= touched
                for folder, certain in hints.items():
                    self._hints[folder] = certain or self._hints.get(folder, False)
        if hints or not touched <= self.unhurried:
            self._wake()


def _kind_of(path: str) -> Literal["folder", "file", "pipe"]:
    if path == "-":
        return "pipe"
    try:
        os.path.abspath(path)  # fails if the current folder has been deleted
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            os.scandir(path).close()
            return "folder"
        if stat.S_ISFIFO(mode):
            if not os.access(path, os.R_OK):
                raise UsageError(f"{path}: permission denied")
            return "pipe"
        with OpenFile(path):
            return "file"
    except OSError as error:
        raise UsageError(f"{path}: {reason_for(error)}") from error
