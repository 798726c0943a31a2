"""Which of a run's files a restart has left behind."""

import posixpath
from collections.abc import Iterable, Sequence

import numpy as np

from runtop.model.batch import Format
from runtop.runs import buckets, kinship
from runtop.runs.family import Family
from runtop.runs.series import Series
from runtop.runs.track import Track

# One job's files are written within this long of each other, in no fixed order.
_SAME_WRITE_SECONDS = 2.0


def are_launches(one: Family, other: Family) -> bool:
    """Whether two consoles could be one script's, started at different steps."""
    if not (one.is_console and other.is_console and one.losses and other.losses):
        return False
    ours, theirs = one.losses[0], other.losses[0]
    same_lines = (ours.name, ours.from_bar) == (theirs.name, theirs.from_bar)
    return same_lines and not kinship.open_alike(ours, theirs)


def tracker_run_of(family: Family) -> str | None:
    """W&B gives each launch a folder of its own, but a resumed run's file keeps its name."""
    files = (track.origin.location for track in family.tracks if track.format is Format.WANDB)
    return next(map(posixpath.basename, files), None)


def number_launches(group: Sequence[Family]) -> None:
    """Where each launch of a job has opened new files, count back from the latest."""
    launches = dict.fromkeys(group, 0)
    trackers = sorted(filter(tracker_run_of, group), key=lambda each: each.leader.origin.family, reverse=True)
    launches.update({family: -index for index, family in enumerate(trackers)})
    consoles = sorted((each for each in group if each.is_console), key=_last_write, reverse=True)
    for index, console in enumerate(consoles):
        later = (launches[each] - 1 for each in consoles[:index] if are_launches(console, each))
        launches[console] = min(later, default=0)
    for family, launch in launches.items():
        for track in family.tracks:
            track.launch = launch


def current_document(documents: Sequence[Track], tracks: Sequence[Track]) -> Track | None:
    """Each checkpoint's state holds all the earlier ones', so the furthest that still holds true is used."""
    furthest_first = sorted(documents, key=_reach, reverse=True)
    return next((each for each in furthest_first if not _is_abandoned(each, tracks)), None)


def _last_write(family: Family) -> float:
    return max(track.written for track in family.tracks)


def _reach(track: Track) -> tuple[int, int, float]:
    last_steps = (int(recent.steps[-1]) for series in track.all_series() if len(recent := series.recent()))
    return max(last_steps, default=-1), len(track.facts), track.written


def _is_abandoned(document: Track, tracks: Iterable[Track]) -> bool:
    """Whether the job has since gone back to before its end, and logged other losses there."""
    return any(
        (track.format is Format.JSON or theirs.restarts or theirs.first_step > ours.first_step)
        and _contradicts(theirs, ours)
        for track in tracks
        if track.written > document.written + _SAME_WRITE_SECONDS and not track.launch
        for ours, theirs in kinship.namesakes(document.losses, track.losses)
        if ours.role == "loss" and not theirs.derived_steps and not theirs.from_bar and not theirs.rank
    )


def _contradicts(later: Series, earlier: Series) -> bool:
    """Judged at the last step that both have reached."""
    table, recent = earlier.table(), later.recent()
    if not len(table) or not len(point := recent[recent.steps <= table[-1, buckets.LAST_STEP]][-1:]):
        return False
    row = table[np.searchsorted(table[:, buckets.LAST_STEP], point.steps[0])]
    if row[buckets.FIRST_STEP] > point.steps[0]:
        return False
    if not np.isfinite(point.values[0]):
        return bool(row[buckets.FINITE] == row[buckets.COUNT])
    return not kinship.alike(point.values.clip(row[buckets.LOW], row[buckets.HIGH]), point.values)[0]
