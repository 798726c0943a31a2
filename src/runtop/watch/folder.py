"""A folder in a watched tree."""

import os
from dataclasses import dataclass, field

from runtop.watch.found import Found


@dataclass(eq=False, slots=True)
class Folder:
    root: str
    prefix: str  # joined to a name, gives its path as the user would type it
    relative: str  # likewise, from the root
    real: str  # likewise, with links resolved
    children: dict[str, "Folder"] = field(default_factory=dict)
    files: dict[str, Found] = field(default_factory=dict)
    troubled: tuple[str, ...] = ()  # the paths in it that have a problem on record
    entries: int = 0
    stamp: tuple[int, int, int] | None = None  # inode and times when it was last listed
    modified: float = 0.0
    due: float | None = None
    list_at: float = 0.0  # even if the stamp is the same
    rest_until: float = 0.0

    @classmethod
    def at(cls, root: str) -> "Folder":
        prefix = "" if root == "." else os.path.join(root, "")
        return cls(root, prefix, "", os.path.join(os.path.realpath(root), ""))

    @property
    def path(self) -> str:
        return self.prefix[:-1] or self.prefix or "."

    def child(self, name: str, real: str) -> "Folder":
        return Folder(self.root, f"{self.prefix}{name}/", f"{self.relative}{name}/", os.path.join(real, ""))
