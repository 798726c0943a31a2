"""Which names in a tree are worth a look. Nothing here touches the disk."""

import fnmatch
import re
from collections.abc import Callable, Sequence

_SKIPPED_FOLDERS = frozenset(
    {
        *(".git", ".hg", ".svn", ".dvc", ".idea", ".vscode", ".vscode-server", ".ipynb_checkpoints"),
        *(".venv", ".tox", ".nox", ".eggs", ".conda", ".pixi", "site-packages", "dist-packages"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", "node_modules"),
        *(".cache", ".triton", ".nv", ".npm", ".cargo", ".rustup", ".ssh", ".gnupg", ".config", ".local"),
        *(".snapshot", ".snapshots", ".zfs", ".trash", ".Trash", "lost+found", "__MACOSX"),
    }
)
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_HALF_WRITTEN = (".tmp", ".temp", ".part", ".partial", ".swp", "~")


class Selection:
    def __init__(self, include: Sequence[str], exclude: Sequence[str], wanted: Callable[[str], bool]) -> None:
        self._include = _any_of(include)
        self._exclude = _any_of(exclude)
        self._wanted = wanted

    def takes_file(self, path: str, relative: str, name: str) -> bool:
        return self.globs_allow(relative, name) and self.may_take(path, name)

    def may_take(self, path: str, name: str) -> bool:
        # Hidden files are rsync's and editors' copies, and what NFS keeps of a deleted file.
        return name[0] != "." and not name.endswith(_HALF_WRITTEN) and self._wanted(path)

    def globs_allow(self, relative: str, name: str) -> bool:
        if self._exclude and (self._exclude.match(relative) or self._exclude.match(name)):
            return False
        return not self._include or bool(self._include.match(relative) or self._include.match(name))

    def takes_folder(self, relative: str, name: str) -> bool:
        if name in _SKIPPED_FOLDERS or name.endswith((".egg-info", ".dist-info")):
            return False
        return not (self._exclude and (self._exclude.match(relative) or self._exclude.match(name)))


def _any_of(globs: Sequence[str]) -> re.Pattern[str] | None:
    """`*` crosses slashes, `**/` may match nothing, and a folder's name stands for all that is in it."""
    plain = {glob.removeprefix("./").rstrip("/") for glob in globs}
    plain |= {glob.replace("**/", "") for glob in plain}
    spellings = [spelling for glob in sorted(plain) for spelling in (glob, f"{glob}/*")]
    return re.compile("|".join(map(fnmatch.translate, spellings))) if globs else None
