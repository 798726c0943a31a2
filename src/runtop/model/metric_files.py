"""Folders in which a framework writes one file for each metric."""

import posixpath
from collections.abc import Callable

from runtop.model.regex import regex

_TORCHRL = regex(r"((?:.*/)?scalars)/(.+)\.csv")
_D3RLPY = regex(r"((?:.*/)?d3rlpy_logs/[^/]+)/([^/]+)\.csv")


def folder_and_metric(path: str, exists: Callable[[str], bool]) -> tuple[str, str] | None:
    if found := _TORCHRL.fullmatch(path):
        # Anybody may keep several jobs' tables under `scalars`.
        beside = (posixpath.join(posixpath.dirname(found[1]), name) for name in ("texts", "videos"))
        return (found[1], found[2]) if all(map(exists, beside)) else None
    found = _D3RLPY.fullmatch(path)
    return (found[1], found[2]) if found else None
