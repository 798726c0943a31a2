"""One metric of one file, in bounded memory: recent points exactly, older ones as buckets."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from runtop.model.batch import Floats, Points
from runtop.runs import buckets, trends
from runtop.runs.archive import Archive, Chunk
from runtop.runs.columns import NO_POINTS, Columns

# The opening points are what two files are compared by, to tell whether they record one job.
HEAD_POINTS = 128
_POINTS_FOR_ALL = 320_000
_MOST_POINTS, _FEWEST_POINTS = 32_768, 512
_FEWEST_BUCKETS, _MOST_BUCKETS = 96, 2048
_RESTARTS_KEPT = 100


class Storage(Struct):
    """The memory that all series share."""

    archive: Archive | None = None
    long_series: int = 0  # short ones cost next to nothing, and so take no share

    @property
    def allowance(self) -> int:
        """How many exact points each series may keep."""
        return min(_MOST_POINTS, max(_FEWEST_POINTS, _POINTS_FOR_ALL // max(1, self.long_series)))


class Extreme(Struct, frozen=True):
    value: float
    step: int


class Growth(Struct, frozen=True):
    """How a series grew. The metrics of one line grow alike, so the next can borrow its steps and times."""

    points: Points
    new: Columns
    before: Columns
    joined: Columns
    kept: Columns

    def applies_to(self, before: Columns, points: Points) -> bool:
        has_same_past = before.steps is self.before.steps and before.times is self.before.times
        is_plain = len(self.joined.steps) == len(before.steps) + len(points.steps)  # no resume
        return (
            has_same_past
            and is_plain
            and points.steps is self.points.steps
            and points.times is self.points.times
        )


class Series:
    def __init__(self, first: Points, storage: Storage, *, has_a_set_role: bool = False) -> None:
        self.name = first.metric
        self.role = first.role
        self.unit = first.unit
        self.rank = first.rank or 0
        self.derived_steps = first.derived_steps
        self.from_bar = first.from_bar
        self.first_step = int(first.steps[0])
        self.head = NO_POINTS
        self.provisional = NO_POINTS  # shown, but not yet certain
        self.restarts: deque[int] | None = None
        self.low: Extreme | None = None
        self.high: Extreme | None = None
        self.is_open_to_a_guess = (
            first.role is None and not has_a_set_role and trends.could_be_an_outcome(self.name, self.unit)
        )
        self._opening = NO_POINTS.values  # of a series that is open to a guess
        self._trend: tuple[bytes, trends.Trend | None] = b"", None  # with the values that show it
        self._count = 0
        self._storage = storage
        self._is_long = False
        self._recent = NO_POINTS
        self._older = buckets.NO_BUCKETS
        self._bucket_size = 1
        self._chunks: list[Chunk] = []

    def __del__(self) -> None:
        self._storage.long_series -= self._is_long

    def __len__(self) -> int:
        """Every point logged, replayed ones too."""
        return self._count + len(self.provisional)

    @property
    def trend(self) -> trends.Trend | None:
        values = self._opening
        if len(values) < trends.POINTS_JUDGED:
            values = np.concatenate((values, self.provisional.values))[: trends.POINTS_JUDGED]
        if values.tobytes() != self._trend[0]:
            self._trend = values.tobytes(), trends.trend_of(values)
        return self._trend[1]

    def append(self, points: Points, neighbour: Growth | None = None) -> Growth:
        """`neighbour` is what the series before this one in the batch returned."""
        before = self._recent
        twin = neighbour if neighbour and neighbour.applies_to(before, points) else None
        new = twin.new.with_values(points.values) if twin else Columns.of(points)
        self._take_note_of(new)
        self.derived_steps = points.derived_steps
        if twin:
            joined = twin.joined.with_values(np.concatenate((before.values, new.values)))
        else:
            newest = self._rewind_for(new)
            joined = Columns.joined((self._recent, newest))
        kept = self._fitted(joined)
        if twin and len(twin.kept.steps) == len(kept.steps):
            self._recent = twin.kept.with_values(kept.values if kept is joined else kept.values.copy())
        else:
            self._recent = kept if kept is joined else Columns.joined((kept,))
            if neighbour:
                self._share_axes_with(neighbour.kept)
        return Growth(points, new, before, joined, self._recent)

    def purge(self, step: int) -> None:
        """Forget the points at or past `step`, as if they had never been logged."""
        table = self.table()
        purged = int(table[:, buckets.COUNT].sum()) - buckets.points_before(table, step)
        if not purged:
            return
        self._count -= purged
        self._drop_from(step)
        self._note_restart(step)
        self.head = self.head[self.head.steps < step]
        for chunk in self._chunks:
            chunk.purged_from = min(chunk.purged_from, step)
        self.low = self.high = None
        table = self.table()
        steps = table[:, buckets.FIRST_STEP].astype(np.int64)
        for column in (buckets.LOW, buckets.HIGH):
            self._note_extremes(Columns(steps, table[:, buckets.FIRST_TIME], table[:, column]))

    def recent(self) -> Columns:
        """The newest attempt's exact points."""
        if not len(self.provisional):
            return self._recent
        return Columns.joined((self._recent, self.provisional)).newest_attempt()

    def as_exact_as_kept(self) -> Columns:
        """All of the newest attempt if there is an archive, or else its recent points."""
        if self._storage.archive and len(self._older):
            return Columns.joined(list(self.exact())).newest_attempt()
        return self.recent()

    def table(self) -> Floats:
        """The whole newest attempt, as buckets."""
        recent = self.recent()
        rows = buckets.of_points(recent.steps, recent.times, recent.values)
        return np.concatenate((self._older, rows)) if len(self._older) else rows

    def exact(self) -> Iterator[Columns]:
        """Every point in the order logged. Needs an archive."""
        assert self._storage.archive
        return map(self._storage.archive.load, self._chunks)

    def _take_note_of(self, new: Columns) -> None:
        self._count += len(new.values)
        self._note_extremes(new)
        if self._storage.archive:
            self._chunks.append(self._storage.archive.store(new))
        if self.role in ("loss", "val_loss", "reward") and len(self.head) < HEAD_POINTS:
            self.head = Columns.joined((self.head, new[: HEAD_POINTS - len(self.head)]))
        if self.is_open_to_a_guess and (room := trends.POINTS_JUDGED - len(self._opening)):
            self._opening = np.concatenate((self._opening, new.values[:room]))
        if not self._is_long and self._count > _FEWEST_POINTS:
            self._is_long = True
            self._storage.long_series += 1

    def _fitted(self, exact: Columns) -> Columns:
        """Move the oldest exact points into buckets, if there are more than this series' share."""
        allowance = self._storage.allowance
        if len(exact.values) <= allowance:
            return exact
        old, kept = exact[: -allowance // 2], exact[-allowance // 2 :]
        before = int(self._older[:, buckets.COUNT].sum())
        most = min(_MOST_BUCKETS, max(_FEWEST_BUCKETS, allowance // 8))
        settled = max(0, len(self._older) - 1)  # rows that stay as they are
        while (before + len(old)) / self._bucket_size > most:
            self._bucket_size, settled = 2 * self._bucket_size, 0
        starts = np.arange(-(before % self._bucket_size), len(old), self._bucket_size).clip(0)
        rest = np.concatenate(
            (self._older[settled:], buckets.summarise(old.steps, old.times, old.values, starts))
        )
        positions = before + len(old) - rest[::-1, buckets.COUNT].cumsum()[::-1].astype(np.int64)
        self._older = np.concatenate(
            (self._older[:settled], buckets.combine(rest, positions // self._bucket_size))
        )
        return kept

    def _share_axes_with(self, theirs: Columns) -> None:
        """Metrics of one line have equal steps and times, which are two thirds of their memory."""
        ours = self._recent
        if len(ours) > 2 * _FEWEST_POINTS:
            return  # so long a series is one of few, and comparing it would cost more than it saves
        if ours.steps.tobytes() == theirs.steps.tobytes() and ours.times.tobytes() == theirs.times.tobytes():
            self._recent = theirs.with_values(ours.values)

    def _rewind_for(self, new: Columns) -> Columns:
        """Drop what a resume goes over again, from what is stored and from `new`."""
        resumed_at: list[int] = new.steps[new.restarts()].tolist() if len(new) > 1 else []
        if len(self._recent) and new.steps[0] < self._recent.steps[-1]:
            resumed_at.insert(0, int(new.steps[0]))
        if not resumed_at:
            return new
        self._drop_from(min(resumed_at))
        for step in resumed_at[-_RESTARTS_KEPT:]:
            self._note_restart(step)
        return new.newest_attempt()

    def _drop_from(self, step: int) -> None:
        self._recent = self._recent[self._recent.steps < step]
        self._older = self._older[self._older[:, buckets.LAST_STEP] < step]

    def _note_restart(self, step: int) -> None:
        if self.restarts is None:
            self.restarts = deque(maxlen=_RESTARTS_KEPT)
        self.restarts.append(step)

    def _note_extremes(self, new: Columns) -> None:
        values = new.values
        if not len(values):
            return
        lowest, highest = values.argmin(), values.argmax()
        low, high = float(values[lowest]), float(values[highest])
        if not (math.isfinite(low) and math.isfinite(high)):  # any NaN is taken for both
            self._note_extremes(new[np.isfinite(values)])
            return
        if self.low is None or low < self.low.value:
            self.low = Extreme(low, int(new.steps[lowest]))
        if self.high is None or high > self.high.value:
            self.high = Extreme(high, int(new.steps[highest]))
