"""Which names are older parts of which file."""

import os
import re
from collections import defaultdict
from collections.abc import Collection

_DATE = r"\d{4}-?[01]\d-?[0-3]\d(?:[-_T]?\d\d(?:[-:]?\d\d){0,2})?"
_SUFFIXED = re.compile(rf"(?P<base>.+?)(?:\.(?P<number>\d{{1,3}})|[-._](?P<date>{_DATE}|\d{{10}}))", re.ASCII)
_LOGURU = re.compile(r"(.+)\.(\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_\d{6})(\.\w+)", re.ASCII)
_LOG_ENDINGS = ("log", "out", "err", "output", ".txt", ".jsonl", ".json", ".csv", ".tsv")
_CROWDED = 2000  # names; such a folder is not listed again for each of its logs

_Age = tuple[int, int, str, bool]  # sorts oldest first
_crowded_folders: dict[str, tuple[tuple[int, int], dict[str, list[str]]]] = {}


def base_of(name: str) -> str | None:
    """The file that `name` could be a part of, by its spelling alone."""
    part = _parse(name)
    return part[0] if part else None


def could_be_part(name: str) -> bool:
    """A quick first test, as it is put to every name in a tree."""
    return name[-1].isdigit() or name.endswith(".gz") or name.count("-") >= 4


def group_parts(names: Collection[str]) -> dict[str, list[str]]:
    """The parts of each file among one folder's names, oldest first."""
    groups: defaultdict[str, list[tuple[_Age, str]]] = defaultdict(list)
    for name in names:
        if could_be_part(name) and (part := _parse(name)):
            groups[part[0]].append((part[1], name))
    # Rotation counts from 1. Ranks count from 0.
    return {
        base: [name for _, name in sorted(parts)]
        for base, parts in groups.items()
        if f"{base}.0" not in names
    }


def rotated_without_base(base: str, parts: list[str]) -> bool:
    """Whether these are parts of a file that is gone, rather than numbered or dated logs of their own."""
    return parts == [f"{base}.1"] or any(part.endswith(".gz") for part in parts)


def is_packed_log(name: str) -> bool:
    """Whether it is a log or a part of one, compressed by something other than gzip."""
    if not name.endswith((".bz2", ".xz", ".zst")):
        return False
    plain = name.rpartition(".")[0]
    return plain.endswith((".log", ".out", ".err")) or base_of(plain) is not None


def older_parts(path: str) -> list[str]:
    """The paths of the file's rotated and gzipped parts as they are now, oldest first."""
    folder, name = os.path.split(path)
    try:
        groups = _parts_in(folder or ".")
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    return [os.path.join(folder, part) for part in groups.get(name, ())]


def _parts_in(folder: str) -> dict[str, list[str]]:
    status = os.stat(folder)
    stamp = (status.st_ino, status.st_ctime_ns)
    if (cached := _crowded_folders.get(folder)) and cached[0] == stamp:
        return cached[1]
    names = set(os.listdir(folder))
    groups = group_parts(names)
    if len(names) >= _CROWDED:
        _crowded_folders[folder] = (stamp, groups)
    return groups


def _is_log_name(name: str) -> bool:
    return name.lower().endswith(_LOG_ENDINGS)


def _parse(name: str) -> tuple[str, _Age] | None:
    plain = name.removesuffix(".gz")
    # While gzip works both exist, and the unfinished one must come first.
    uncompressed = plain == name
    if "tfevents" not in name:
        if match := _LOGURU.fullmatch(plain):
            return match[1] + match[3], (0, 0, match[2], uncompressed)
        # `train_20260101` and `trial.2` beside `train` and `trial` are other runs; `train.log.2` is a part.
        if (match := _SUFFIXED.fullmatch(plain)) and _is_log_name(match["base"]):
            return match["base"], (0, -int(match["number"] or 0), match["date"] or "", uncompressed)
    return None if uncompressed or not plain else (plain, (1, 0, "", False))
