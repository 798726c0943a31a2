"""One metric of a run, put together from every file that holds it."""

import math
import posixpath
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from runtop.model.batch import Floats
from runtop.model.kinds import Role
from runtop.model.snapshot import Metric
from runtop.runs import buckets, kinship
from runtop.runs.columns import NO_POINTS, Columns
from runtop.runs.series import Extreme, Series
from runtop.runs.track import Track

Holder = tuple[Track, Series]
Misaligned = Callable[[Track, Track], bool]  # whether two files give the same point different steps


class _Piece(Struct, frozen=True):
    """The stretch of a series that counts."""

    series: Series
    start: float = -math.inf  # a better source has the steps before
    replayed_from: float = math.inf  # a later file goes over these steps again
    purged_from: float = math.inf

    @property
    def is_whole(self) -> bool:
        return self.start == -math.inf and self.purged_from == math.inf

    def recent(self) -> Columns:
        recent = self.series.recent()
        first, end = np.searchsorted(recent.steps, (self.start, min(self.replayed_from, self.purged_from)))
        return recent[first:end]

    def table(self, *, with_replayed: bool = False) -> Floats:
        table = self.series.table()
        end = self.purged_from if with_replayed else min(self.replayed_from, self.purged_from)
        if self.start == -math.inf and end == math.inf:
            return table
        return table[(table[:, buckets.LAST_STEP] >= self.start) & (table[:, buckets.FIRST_STEP] < end)]

    def count(self) -> int:
        if self.is_whole:
            return len(self.series)
        table = self.series.table()
        return max(
            0, buckets.points_before(table, self.purged_from) - buckets.points_before(table, self.start)
        )

    def extremes(self) -> list[Extreme]:
        if self.is_whole:
            return [
                *filter(None, (self.series.low, self.series.high)),
                *_extremes_of(self.series.provisional),
            ]
        table = self.table(with_replayed=True)
        steps = table[:, buckets.FIRST_STEP].astype(np.int64)
        sides = (
            Columns(steps, table[:, buckets.FIRST_TIME], table[:, side])
            for side in (buckets.LOW, buckets.HIGH)
        )
        return [extreme for side in sides for extreme in _extremes_of(side)]


class MergedSeries:
    """The most exact source, extended by any that is more current. Made afresh whenever its run changes."""

    def __init__(self, holders: Sequence[Holder], role: Role | None, count_differently: Misaligned) -> None:
        """`holders` come with the most exact format first, and in the order written within a format."""
        best = holders[0][1]
        self.name, self.unit, self.role, self.from_bar = best.name, best.unit, role, best.from_bar
        self.has_a_guessed_role = False
        self._best_track = holders[0][0]
        self._pieces: list[_Piece] = []
        self._extension = NO_POINTS  # from a source whose steps mean nothing here
        self._skipped = 0  # points of that source between the pieces and the extension
        self._metric: Metric | None = None
        if len(holders) == 1:
            self._pieces.append(_Piece(best))
        else:
            for chain in _chains(holders):
                self._add(chain, count_differently)

    @property
    def file_name(self) -> str:
        return posixpath.basename(self._best_track.origin.location)

    @property
    def restarts(self) -> set[int]:
        within = (step for piece in self._pieces for step in piece.series.restarts or ())
        between = (piece.replayed_from for piece in self._pieces if piece.replayed_from < math.inf)
        return {*within, *map(int, between)}

    def recent(self) -> Columns:
        if len(self._pieces) == 1 and not len(self._extension):
            return self._pieces[0].series.recent()
        return Columns.joined([*(piece.recent() for piece in self._pieces), self._extension])

    def table(self) -> Floats:
        if len(self._pieces) == 1 and not len(self._extension):
            return self._pieces[0].table()
        extension = buckets.of_points(self._extension.steps, self._extension.times, self._extension.values)
        return np.concatenate([*(piece.table() for piece in self._pieces), extension])

    def exact(self) -> Iterator[Columns]:
        """Every point in the order logged, replayed ones too."""
        for piece in self._pieces:
            for columns in piece.series.exact():
                yield columns[(columns.steps >= piece.start) & (columns.steps < piece.purged_from)]
        yield self._extension

    def extremes(self) -> tuple[Extreme, Extreme] | None:
        found = [extreme for piece in self._pieces for extreme in piece.extremes()]
        found += _extremes_of(self._extension)
        if not found:
            return None
        return min(found, key=lambda extreme: extreme.value), max(found, key=lambda extreme: extreme.value)

    def metric(self) -> Metric:
        if self._metric is None:
            recent, extremes = self.recent(), self.extremes()
            last, step = (recent.values[-1], recent.steps[-1]) if len(recent) else self._last_bucket()
            count = sum(piece.count() for piece in self._pieces) + self._skipped + len(self._extension)
            low, high = (extremes[0].value, extremes[1].value) if extremes else (None, None)
            self._metric = Metric(self.name, count, float(last), int(step), low, high, self.role, self.unit)
        return self._metric

    def _last_bucket(self) -> tuple[float, float]:
        """A purge can take every exact point; the last bucket's mean then stands in until the next one."""
        table = self.table()
        if not len(table):
            return math.nan, 0
        total, finite, step = table[-1, [buckets.SUM, buckets.FINITE, buckets.LAST_STEP]]
        return total / finite if finite else math.nan, step

    def _add(self, chain: list[Holder], count_differently: Misaligned) -> None:
        start = -math.inf
        if self._pieces:
            better, lesser = self.recent(), chain[-1][1]
            other_unit = self.unit and lesser.unit and self.unit != lesser.unit
            if not len(better) or len(self._extension) or other_unit:
                return
            is_derived = lesser.derived_steps or self._pieces[0].series.derived_steps
            if is_derived or count_differently(self._best_track, chain[0][0]):
                self._skipped, self._extension = _continuation(better, len(self._pieces[-1].series), lesser)
                return
            start = better.steps[-1] + 1
        replayed_from = purged_from = math.inf
        pieces = []
        for track, series in reversed(chain):
            pieces.append(_Piece(series, start, replayed_from, purged_from))
            replayed_from = min(replayed_from, series.first_step)
            if track.purged_from is not None:
                purged_from = min(purged_from, track.purged_from)
        self._pieces += [piece for piece in reversed(pieces) if not self._pieces or len(piece.recent())]


def _chains(holders: Sequence[Holder]) -> list[list[Holder]]:
    chains: list[list[Holder]] = []
    for holder in holders:
        if chains and holder[0].continues(chains[-1][-1][0]):
            chains[-1].append(holder)
        else:
            chains.append([holder])
    return chains


def _continuation(better: Columns, better_count: int, lesser: Series) -> tuple[int, Columns]:
    """The lesser source's points after the better one's last, found by their values and given its stride.

    Also says how many points before those are no longer held exactly.
    """
    recent, ending = lesser.as_exact_as_kept(), better.values[-3:]
    ends = kinship.find(ending, recent.values) + len(ending)
    thinned = len(lesser) - len(recent)
    if len(ends):
        # A constant matches everywhere, so the match that gives both the same count is taken.
        rest, skipped = recent[int(ends[np.abs(ends - better_count + thinned).argmin()]) :], 0
    elif thinned and thinned > better_count - len(ending) and not lesser.restarts:
        # It is so far ahead that the place where they meet is no longer held exactly.
        rest, skipped = recent[max(0, better_count - thinned) :], max(0, thinned - better_count)
    else:
        return 0, NO_POINTS
    stride = better.steps[-1] - better.steps[-2] if len(better) > 1 else max(1, better.steps[-1])
    steps = better.steps[-1] + stride * (skipped + np.arange(1, len(rest) + 1))
    return skipped, Columns(steps, rest.times, rest.values)


def _extremes_of(columns: Columns) -> list[Extreme]:
    finite = columns[np.isfinite(columns.values)] if len(columns) else columns
    indexes = (finite.values.argmin(), finite.values.argmax()) if len(finite) else ()
    return [Extreme(float(finite.values[index]), int(finite.steps[index])) for index in indexes]
