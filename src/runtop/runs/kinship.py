"""Whether two files hold the same numbers, one perhaps printed with fewer digits."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints
from runtop.model.roles import series_key
from runtop.runs.series import Series

_SAME_MOMENT_SECONDS = 2.0
_MOST_ROUNDING = 0.0051  # of a value with three significant digits
_ENOUGH_ALIKE = 0.9
_TELLING_POINTS = 3  # fewer are shared by all runs that start from the same weights
_PASSAGE_POINTS = 8
_TELLING_ROUGHNESS = 20  # times the rounding


def alike(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Equal but for float32, or for the rounding of whichever has fewer decimals."""
    with np.errstate(invalid="ignore", over="ignore"):
        slack = np.maximum(_rounding_of(first), _rounding_of(second)) + 1e-6 * np.abs(first)
        same: NDArray[np.bool_] = np.abs(first - second) <= np.where(np.isfinite(slack), slack, 0)
    same |= (first == second) | (np.isnan(first) & np.isnan(second))
    return same


def find(passage: Floats, values: Floats) -> Ints:
    """The indexes at which `values` go as `passage` does."""
    starts = np.arange(len(values) - len(passage) + 1)
    for shift, value in enumerate(passage):
        # The rough test is many times cheaper, and leaves few.
        starts = starts[np.isclose(values[starts + shift], value, 3 * _MOST_ROUNDING, equal_nan=True)]
        if not len(starts):
            break
        starts = starts[alike(values[starts + shift], np.full(len(starts), value))]
    return starts


def agree(ours: Iterable[Series], theirs: Iterable[Series]) -> bool | None:
    """Whether some loss opens with the same values in both. None if there is nothing to compare."""
    alike_for = {True: 0, False: 0}  # the most points behind each verdict
    for one, other in _pairs(ours, theirs):
        if (verdict := heads_agree(one, other)) is not None:
            points = min(len(one.head), len(other.head))
            is_fair = verdict or series_key(one.name) == series_key(other.name)
            alike_for[verdict] = max(alike_for[verdict], points if is_fair else 1)
    if alike_for[True]:
        return alike_for[True] >= min(_TELLING_POINTS, alike_for[False])
    return False if alike_for[False] else None


def overlap(ours: Iterable[Series], theirs: Iterable[Series]) -> bool:
    """Whether one loss begins or ends within the other, as that of a console opened on a resume does."""
    for one, other in namesakes(ours, theirs):
        first, second = one.recent().values, other.recent().values
        ends = (
            (one.head.values[:_PASSAGE_POINTS], second),
            (first[-_PASSAGE_POINTS:], second),
            (second[-_PASSAGE_POINTS:], first),
        )
        for passage, values in ends if one.role == "loss" else ():
            starts = find(passage, values)[:1] if len(passage) == _PASSAGE_POINTS else ()
            if any(_is_telling(passage) and _is_telling(values[at : at + len(passage)]) for at in starts):
                return True
    return False


def open_alike(one: Series, other: Series) -> bool:
    """Whether the first values are the same, whatever their steps."""
    shortest = min(len(one.head), len(other.head))
    return bool(alike(one.head.values[:shortest], other.head.values[:shortest]).mean() >= _ENOUGH_ALIKE)


def heads_agree(one: Series, other: Series) -> bool | None:
    if open_alike(one, other):
        return True
    if one.derived_steps or other.derived_steps:
        return False
    _, ours, theirs = np.intersect1d(one.head.steps, other.head.steps, return_indices=True)
    if not len(ours):
        return None
    return bool(alike(one.head.values[ours], other.head.values[theirs]).mean() >= _ENOUGH_ALIKE)


def count_differently(ours: Iterable[Series], theirs: Iterable[Series]) -> bool:
    """Whether the same values stand at other steps: from 0 and from 1, or epochs and batches."""
    return any(
        not np.array_equal(one.head.steps[: len(other.head)], other.head.steps[: len(one.head)])
        and open_alike(one, other)
        for one, other in namesakes(ours, theirs)
    )


def simultaneous(ours: Iterable[Series], theirs: Iterable[Series]) -> bool:
    """Whether both were stamped at the same moments, which a rerun with the same seed is not."""
    return any(
        abs(one.head.times[0] - other.head.times[0]) <= _SAME_MOMENT_SECONDS
        for one, other in _pairs(ours, theirs)
    )


def only_one_is_stamped(ours: Iterable[Series], theirs: Iterable[Series]) -> bool:
    return any(
        np.isnan(one.head.times[0]) != np.isnan(other.head.times[0]) for one, other in namesakes(ours, theirs)
    )


def namesakes(ours: Iterable[Series], theirs: Iterable[Series]) -> list[tuple[Series, Series]]:
    return [pair for pair in _pairs(ours, theirs) if series_key(pair[0].name) == series_key(pair[1].name)]


def _pairs(ours: Iterable[Series], theirs: Iterable[Series]) -> list[tuple[Series, Series]]:
    others = [series for series in theirs if len(series.head)]
    return [(one, other) for one in ours if len(one.head) for other in others if one.role == other.role]


def _is_telling(passage: Floats) -> bool:
    """A stretch that is smooth, or printed with few digits, turns up in any long run of the same kind."""
    if not np.isfinite(passage).all():
        return False
    rounding = max(np.median(_rounding_of(passage)), 1e-6 * np.abs(passage).max())
    return bool(np.abs(np.diff(passage, 2)).mean() > _TELLING_ROUGHNESS * rounding)


def _rounding_of(values: Floats) -> Floats:
    """Half a unit of each value's last decimal, taking it to have at least three significant digits."""
    rounding = np.zeros(len(values))
    for decimals in range(8, -1, -1):
        rounding[np.round(values, decimals) == values] = 0.51 * 10.0**-decimals
    return np.minimum(rounding, _MOST_ROUNDING * np.abs(values))
