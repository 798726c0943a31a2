"""Tracks that the layout of their files shows to be one job's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from runtop.model.batch import Format
from runtop.runs import kinship, names
from runtop.runs.series import Series
from runtop.runs.track import MOST_LOSSES, Track

_OUTPUT_NAME = re.compile(
    r"\.(?:log|out|err|[oe]\d+)(?:\.gz)?$|(?:^|[-_.])(?:std)?(?:log|out|output|err|train|debug)(?:[-_.\d].*)?$",
    re.IGNORECASE,
)


class Family:
    def __init__(self, tracks: list[Track]) -> None:
        self.tracks = sorted(tracks, key=_leading_first)
        self.leader = self.tracks[0]
        self.formats = frozenset(track.format for track in tracks if track.series)

    @cached_property
    def is_folder(self) -> bool:
        return self.leader.origin.location.startswith(self.leader.origin.family + "/")

    @cached_property
    def label(self) -> str:
        """The path that stands for the family, relative to the watched folder."""
        origin = self.leader.origin
        below = origin.location.count("/") - origin.family.count("/")
        parts = origin.label.split("/")
        if self.is_folder:
            return "/".join(parts[:-below]) or posixpath.basename(origin.family)
        if self.leader.format is Format.JSON and below and len(parts) > 1:
            return "/".join(parts[:-2] + parts[-1:])  # whichever checkpoint holds it
        return origin.label

    @property
    def id(self) -> str:
        return f"{self.label}#{self.leader.key}" if self.leader.key else self.label

    @cached_property
    def home(self) -> str:
        """The folder that was made for this job, above any `logs/` or `runs/` within it."""
        family = self.leader.origin.family
        return names.above_plumbing(family if self.is_folder else posixpath.dirname(family))

    @property
    def folder(self) -> str:
        """The home, but never above the watched folder."""
        origin = self.leader.origin
        watched = origin.location.removesuffix(origin.label).rstrip("/")
        return max(self.home, watched if watched != origin.location else origin.folder, key=len)

    @cached_property
    def stem(self) -> str | None:
        """The file's name, if somebody chose it for this job."""
        name = posixpath.basename(self.leader.origin.family)
        if self.is_folder or self.leader.format not in (Format.TEXT, Format.CSV, Format.JSON):
            return None
        return None if names.is_generic(name) or name.startswith("slurm-") else names.stem_of(name)

    @cached_property
    def is_console(self) -> bool:
        """A tracker's folder is not one, even if it keeps a copy of the console."""
        return self.leader.is_console and all(track.format is not Format.WANDB for track in self.tracks)

    @cached_property
    def stores(self) -> frozenset[Format]:
        """The kinds of record that it has beside any console."""
        return frozenset(track.format for track in self.tracks if track.series and not track.is_console)

    @cached_property
    def losses(self) -> list[Series]:
        return [series for track in self.tracks for series in track.losses][:MOST_LOSSES]

    @cached_property
    def latest_losses(self) -> list[Series]:
        return max(self.tracks, key=lambda track: (bool(track.losses), track.written)).losses

    @property
    def is_job_output(self) -> bool:
        """Whether to list it as a run, which a job's output is even before its first metric."""
        return bool(self.formats) or any(map(_is_job_output, self.tracks))


def families_of(tracks: Iterable[Track]) -> list[Family]:
    by_layout: dict[str, list[Track]] = defaultdict(list)
    for track in tracks:
        by_layout[track.origin.family].append(track)
    return [Family(members) for related in by_layout.values() for members in _split_by_run(related)]


def _split_by_run(related: list[Track]) -> list[list[Track]]:
    """Where the files hold several runs, one that holds no metrics, such as a `.err`, speaks of the last."""
    with_metrics = {track.origin.path for track in related if track.series}
    runs: dict[str, list[Track]] = defaultdict(list)
    silent = []
    for track in related:
        if with_metrics and track.origin.path not in with_metrics:
            silent.append(track)
        elif any(_is_another_job(track, other) for other in runs[track.key][:1]):
            runs[track.origin.location].append(track)
        else:
            runs[track.key].append(track)
    *_, last = runs.values()
    last.extend(silent)
    return list(runs.values())


def _is_another_job(one: Track, other: Track) -> bool:
    """`train.log` and `train.out` are taken for one job's until their losses differ."""
    are_outputs = all(
        track.is_console and track.origin.rank is None and not track.origin.is_error_stream
        for track in (one, other)
    )
    return are_outputs and any(
        not ours.from_bar and not theirs.from_bar and kinship.heads_agree(ours, theirs) is False
        for ours, theirs in kinship.namesakes(one.losses, other.losses)[:1]
    )


def _leading_first(track: Track) -> tuple[object, ...]:
    origin = track.origin
    return (
        origin.is_error_stream,
        origin.rank or 0,
        origin.attempt,
        bool(origin.prefix),
        not track.series,
        origin.location,
    )


def _is_job_output(track: Track) -> bool:
    name = posixpath.basename(track.origin.location)
    if track.format is not Format.TEXT:
        return track.format is Format.WANDB or track.tells_of_trouble or bool(track.key)
    if track.origin.named or _OUTPUT_NAME.search(name):
        return True
    return not name.endswith((".md", ".rst")) and (track.tells_of_trouble or "parameters" in track.facts)
