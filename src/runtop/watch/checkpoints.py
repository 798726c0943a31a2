"""The checkpoints that a run's folder shows, by their names."""

import contextlib
import itertools
import os
import re
import time

from msgspec import Struct

from runtop.model.context import Checkpoint

_SHELF = re.compile(r"(?:checkpoints?|ckpts?|weights|models?|saved?|saved_models|snapshots?)", re.IGNORECASE)
_WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".h5", ".keras", ".pdparams", ".nemo", ".pth.tar")
_SIDE_STATE = re.compile(r"optim|sched|rng|scaler|token|vocab|data|shard|-of-\d", re.IGNORECASE)
_NUMBERED_FOLDER = re.compile(r"(?:checkpoint|ckpt|global_step|steps?|iter|epoch)[-_=]?\d+", re.IGNORECASE)
_STEP = re.compile(r"(?<![a-z])(?:steps?|iter(?:ation)?|updates?)[-_=]?(\d{1,15})", re.IGNORECASE)
_STEP_FOLDER = re.compile(r"(?:(?:checkpoint|ckpt)[-_])?(\d{1,15})")
# fairseq's epoch and update, and numbers padded as only counts of steps are.
_STEP_FILE = re.compile(r"checkpoint_\d+_(\d{1,15})\.pt|(?:model|ckpt|checkpoint)[-_](\d{6,9})\.\w+")
_FRESH_FOR = 2.0  # seconds
_MAX_NAMES = 20_000


class _Listed(Struct):
    checkpoints: tuple[Checkpoint, ...]
    stamps: dict[str, int | None]
    at: float


class Checkpoints:
    def __init__(self) -> None:
        self._cache: dict[str, _Listed] = {}

    def of(self, folder: str) -> tuple[Checkpoint, ...]:
        """Oldest first, from the folder itself and those in it that are named like `checkpoints`."""
        now, listed = time.monotonic(), self._cache.get(folder)
        if listed and now - listed.at < _FRESH_FOR:
            return listed.checkpoints
        if not listed or any(_stamp(path) != stamp for path, stamp in listed.stamps.items()):
            stamps: dict[str, int | None] = {}
            found = _search(folder, stamps, depth=0)
            found.sort(key=lambda checkpoint: (checkpoint.time, checkpoint.step or 0))
            listed = self._cache[folder] = _Listed(tuple(found), stamps, now)
        listed.at = now
        return listed.checkpoints


def _search(folder: str, stamps: dict[str, int | None], depth: int) -> list[Checkpoint]:
    stamps[folder] = _stamp(folder)
    found: list[Checkpoint] = []
    with contextlib.suppress(OSError), os.scandir(folder or ".") as entries:
        for entry in itertools.islice(entries, _MAX_NAMES):
            if depth < 2 and _SHELF.fullmatch(entry.name):
                found += _search(os.path.join(folder, entry.name), stamps, depth + 1)
            elif _is_checkpoint(entry, on_shelf=depth > 0):
                path = os.path.join(folder, entry.name)
                if (modified := _stamp(path)) is not None:
                    found.append(Checkpoint(path, _step_in(entry.name), modified / 1e9))
    return found


def _is_checkpoint(entry: os.DirEntry[str], *, on_shelf: bool) -> bool:
    if entry.name.endswith(_WEIGHTS):
        return not _SIDE_STATE.search(entry.name)
    numbered = _NUMBERED_FOLDER.fullmatch(entry.name) or (on_shelf and entry.name.isdigit())
    return bool(numbered) and entry.is_dir()


def _step_in(name: str) -> int | None:
    """None where the number could be an epoch."""
    match = _STEP.search(name) or _STEP_FOLDER.fullmatch(name) or _STEP_FILE.fullmatch(name)
    return int(match[match.lastindex or 0]) if match else None


def _stamp(path: str) -> int | None:
    try:
        return os.stat(path or ".").st_mtime_ns
    except OSError:
        return None
