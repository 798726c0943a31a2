"""Whether two files hold the same numbers, one perhaps printed with fewer digits."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats
from runtop.runs.series import Series

_SAME_MOMENT_SECONDS = 2.0


def alike(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Equal but for float32, or for the rounding of whichever has fewer decimals."""
    with np.errstate(invalid="ignore", over="ignore"):
        slack = np.maximum(_rounding_of(first), _rounding_of(second)) + 1e-6 * np.abs(first)
        same: NDArray[np.bool_] = np.abs(first - second) <= slack
    same |= (first == second) | (np.isnan(first) & np.isnan(second))
    return same


def agree(ours: Iterable[Series], theirs: Iterable[Series]) -> bool | None:
    """Whether some loss opens with the same values in both. None if there is nothing to compare."""
    verdicts = {_agree(one, other) for one, other in _pairs(ours, theirs)}
    return True if True in verdicts else False if False in verdicts else None


def simultaneous(ours: Iterable[Series], theirs: Iterable[Series]) -> bool:
    """Whether both were stamped at the same moments, which a rerun with the same seed is not."""
    return any(
        abs(one.head.times[0] - other.head.times[0]) <= _SAME_MOMENT_SECONDS
        for one, other in _pairs(ours, theirs)
    )


def _pairs(ours: Iterable[Series], theirs: Iterable[Series]) -> list[tuple[Series, Series]]:
    others = [series for series in theirs if len(series.head)]
    return [(one, other) for one in ours if len(one.head) for other in others if one.role == other.role]


def _agree(one: Series, other: Series) -> bool | None:
    shortest = min(len(one.head), len(other.head))
    if alike(one.head.values[:shortest], other.head.values[:shortest]).mean() >= 0.9:
        return True
    if one.derived_steps or other.derived_steps:
        return False
    _, ours, theirs = np.intersect1d(one.head.steps, other.head.steps, return_indices=True)
    if not len(ours):
        return None
    return bool(alike(one.head.values[ours], other.head.values[theirs]).mean() >= 0.9)


def _rounding_of(values: Floats) -> Floats:
    """Half a unit of each value's last decimal, taking it to have at least three significant digits."""
    rounding = np.zeros(len(values))
    for decimals in range(8, -1, -1):
        rounding[np.round(values, decimals) == values] = 0.51 * 10.0**-decimals
    return np.minimum(rounding, 0.0051 * np.abs(values))
