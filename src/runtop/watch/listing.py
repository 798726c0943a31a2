"""List one folder's wanted files, their parts and its folders. Unwanted names cost no stat."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from runtop.model.formatting import reason_for
from runtop.watch.folder import Folder
from runtop.watch.rotation import group_parts, is_packed_log, rotated_without_base
from runtop.watch.selection import ENVIRONMENT_MARKS, Selection

_NAMES_PER_TURN = 256


class Listing(Struct):
    folder: Folder
    selection: Selection
    roots: Sequence[Folder]
    entries: int = 0
    files: dict[str, list[str]] = {}  # with their older parts
    folders: dict[str, str] = {}  # with their real paths
    links: set[str] = field(default_factory=set)
    problems: dict[str, str] = {}

    def fill(self) -> Iterator[None]:
        """Yields now and then, since a folder may hold a million names."""
        names: set[str] = set()
        with os.scandir(self.folder.path) as entries:
            for self.entries, entry in enumerate(entries, 1):
                if entry.name in ENVIRONMENT_MARKS and self.folder.relative:
                    self.folders.clear()
                    return
                if entry.is_file(follow_symlinks=False):
                    names.add(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    self._add_folder(entry.name, self.folder.real + entry.name)
                elif entry.is_symlink() and self._leads_to_new_file(entry):
                    names.add(entry.name)
                    self.links.add(entry.name)
                if not self.entries % _NAMES_PER_TURN:
                    yield
        yield from self._choose_files(names)

    def _choose_files(self, names: set[str]) -> Iterator[None]:
        groups = {
            base: parts
            for base, parts in group_parts(names).items()
            if base in names or base in self.folder.files or rotated_without_base(base, parts)
        }
        names.update(groups)
        names.difference_update(*groups.values())
        takes, prefix, relative = self.selection.takes_file, self.folder.prefix, self.folder.relative
        for count, name in enumerate(names, 1):
            if name in self.folder.files or takes(prefix + name, relative + name, name):
                self.files[name] = groups.get(name, [])
            elif is_packed_log(name) and self.selection.globs_allow(relative + name, name):
                self.problems[prefix + name] = "of compressed files, only gzip is read"
            if not count % _NAMES_PER_TURN:
                yield

    def _add_folder(self, name: str, real: str) -> None:
        if self.selection.takes_folder(self.folder.relative + name, name):
            self.folders[name] = real

    def _leads_to_new_file(self, link: os.DirEntry[str]) -> bool:
        """Adds it if it leads to a folder. What the walk reaches by its own name is left to that name."""
        try:
            is_folder = link.is_dir()
        except OSError as error:
            self.problems[self.folder.prefix + link.name] = reason_for(error)
            return False
        name = link.name
        if not is_folder and not self.selection.takes_file(
            self.folder.prefix + name, self.folder.relative + name, name
        ):
            return False
        real = os.path.realpath(link.path)
        if any(self._reaches(root, real, is_folder) for root in self.roots):
            return False
        if is_folder:
            self._add_folder(name, real)
        return not is_folder

    def _reaches(self, root: Folder, real: str, is_folder: bool) -> bool:
        if is_folder and root.real.startswith(os.path.join(real, "")):
            return True  # a link upwards, which would pull in everything beside the root
        if not real.startswith(root.real):
            return False
        relative = real.removeprefix(root.real)
        names = relative.split("/")
        for depth in range(1, len(names) + is_folder):
            if not self.selection.takes_folder("/".join(names[:depth]), names[depth - 1]):
                return False
        return is_folder or self.selection.takes_file(root.prefix + relative, relative, names[-1])
