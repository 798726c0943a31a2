"""What one file says about one run."""

import math
from collections.abc import Iterator
from itertools import islice

from runtop.model.batch import Batch, Format, Points
from runtop.model.kinds import Fact
from runtop.runs.columns import NO_POINTS, Columns
from runtop.runs.labels import Labeller
from runtop.runs.origin import Origin
from runtop.runs.series import HEAD_POINTS, Series, Storage

MOST_FACTS = 2000
MOST_LOSSES = 8
_STRUCTURED_TEXT = (".jsonl", ".json", ".ndjson")
_SAME_STEP_SECONDS = 2.0
_TROUBLE = frozenset(
    {"oom", "comm_error", "device_error", "disk_full", "killed", "crash", "nonfinite", "custom"}
)


class Track:
    def __init__(self, labeller: Labeller, kind: Format, key: str, storage: Storage) -> None:
        self.format = kind
        self.key = key
        self.name: str | None = None
        self.series: dict[tuple[str, int], Series] = {}  # by metric and rank
        self.total_steps: int | None = None
        self.eta_seconds: float | None = None
        self.purged_from: int | None = None  # applies to the files before this one too
        self.tells_of_trouble = False
        self.is_followed = False  # by a later run in the same file
        self.last_offset: int | None = None  # of its newest point's line
        self.written = 0.0  # Unix seconds
        self.launch = 0  # negative if a later launch of the job has files of its own
        self._labeller = labeller
        self._storage = storage
        self._facts: dict[str, Fact] = {}
        self._step: int | None = None
        self._first_time, self._last_time = math.inf, -math.inf  # of its points
        self._provisional = Batch()

    @property
    def origin(self) -> Origin:
        return self._labeller.origin

    @property
    def attempt(self) -> tuple[int, int]:
        """Greater for a file that a later start opened."""
        return self.launch, self.origin.attempt

    @property
    def is_console(self) -> bool:
        return self.format is Format.TEXT and not self.origin.location.endswith(_STRUCTURED_TEXT)

    @property
    def losses(self) -> list[Series]:
        """The first few series whose opening points are kept."""
        return list(islice((series for series in self.series.values() if len(series.head)), MOST_LOSSES))

    @property
    def chosen_loss(self) -> str | None:
        return self._labeller.chosen_loss

    @property
    def facts(self) -> dict[str, Fact]:
        return self._facts | self._provisional.facts

    @property
    def step(self) -> int | None:
        """Where a counter or bar stands, if the file has one."""
        return self._step if self._provisional.step is None else self._provisional.step

    @property
    def outline(self) -> tuple[object, ...]:
        """Changes whenever the way that this track is grouped or named might."""
        opening = max((len(series.head) for series in self.series.values()), default=0)
        evidence = min(opening, HEAD_POINTS).bit_length() if opening > 3 else opening
        is_output = self.tells_of_trouble or "parameters" in self.facts
        return self.name, len(self.series), evidence, is_output, self.origin.family

    def all_series(self) -> Iterator[Series]:
        return (series for series in self.series.values() if len(series))

    def continues(self, earlier: "Track") -> bool:
        """Whether this is the file that a restart opened after `earlier`, and not a second record of it."""
        if self.format is not earlier.format:
            return False
        if self.format is not Format.TENSORBOARD:
            return self.attempt > earlier.attempt
        # Every rank may open an events file in one folder, and they all write at once.
        began_together = abs(self._first_time - earlier._first_time) <= _SAME_STEP_SECONDS
        return not (began_together and self._first_time < earlier._last_time)

    def add(self, batch: Batch) -> None:
        if batch.purge_from is not None:
            earlier = batch.purge_from if self.purged_from is None else self.purged_from
            self.purged_from = min(earlier, batch.purge_from)
            for series in self.series.values():
                series.purge(batch.purge_from)
        growth = None
        for points in batch.points:
            growth = self._series_for(points).append(points, growth)
            if points.times is not None:
                self._first_time = min(self._first_time, float(points.times[0]))
                self._last_time = max(self._last_time, float(points.times[-1]))
            if points.offsets is not None:
                self.last_offset = max(self.last_offset or 0, int(points.offsets[-1]))
        room = MOST_FACTS - len(self._facts)
        self._facts.update(
            batch.facts if room > 0 else {k: v for k, v in batch.facts.items() if k in self._facts}
        )
        if batch.step is not None or batch.points:
            self._step = batch.step
        self._take_headings(batch)

    def show_provisionally(self, batch: Batch) -> None:
        """Show what the parser still holds back, in place of what it held before."""
        for points in self._provisional.points:
            self._series_for(points).provisional = NO_POINTS
        for points in batch.points:
            self._series_for(points).provisional = Columns.of(points)
        for points in self._provisional.points:
            if not len(self._series_for(points)):
                del self.series[points.metric, points.rank or 0]
        self._provisional = batch
        self._take_headings(batch)

    def _take_headings(self, batch: Batch) -> None:
        self.name = batch.name or self.name
        if batch.total_steps is not None:
            self.total_steps = batch.total_steps or None
        if batch.eta_seconds is not None:
            self.eta_seconds = batch.eta_seconds or None
        self.tells_of_trouble |= any(notice.kind in _TROUBLE for notice in batch.notices)

    def _series_for(self, points: Points) -> Series:
        key = (points.metric, points.rank or 0)
        if key not in self.series:
            has_a_set_role = points.metric in self._labeller.with_set_roles
            self.series[key] = Series(points, self._storage, has_a_set_role=has_a_set_role)
        return self.series[key]
