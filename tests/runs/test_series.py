import numpy as np
import pytest

from runtop.model.batch import Points
from runtop.model.view import CurveRequest
from runtop.runs import buckets
from runtop.runs.archive import Archive
from runtop.runs.columns import Columns
from runtop.runs.curve import _whole_widths, curve_of
from runtop.runs.series import Series, Storage


def series_of(steps, values, storage=None, piece=5000):
    points = Points("loss", np.asarray(steps, np.int64), np.asarray(values, float))
    series = Series(points, storage or Storage())
    for start in range(0, len(points), piece):
        series.append(points[start : start + piece])
    return series


def curve(series, bins, **zoom):
    return curve_of(series.table(), CurveRequest("run", "loss", bins, **zoom), 0.0)


def test_one_spike_and_one_nan_in_a_million_stay_visible_in_bounded_memory():
    values = np.ones(1_000_000)
    values[123_456], values[654_321] = 9.0, np.nan
    series = series_of(np.arange(len(values)), values)
    bins = curve(series, 100).bins
    (spike,), (hole,) = [b for b in bins if b.high == 9], [b for b in bins if b.nonfinite]
    assert spike.start <= 123_456 <= spike.end and hole.start <= 654_321 <= hole.end
    assert sum(b.count for b in bins) == len(series) == 1_000_000
    assert len(bins) <= 100 and len(series.table()) < 40_000


def test_many_series_share_one_budget():
    storage = Storage()
    many = [series_of(np.arange(600), np.ones(600), storage) for _ in range(400)]
    for series in many:
        series.append(Points("loss", np.arange(600, 5000), np.ones(4400)))
    assert sum(len(series.recent()) for series in many) <= 320_000


@pytest.mark.parametrize("piece", [1, 7, 100])
def test_a_resume_replaces_the_abandoned_steps_but_the_archive_keeps_them(piece):
    steps = [*range(1, 31), *range(21, 41)]
    series = series_of(steps, [1.0] * 30 + [2.0] * 20, Storage(Archive()), piece)
    assert series.recent().values.tolist() == [1.0] * 20 + [2.0] * 20
    assert list(series.restarts) == [21]
    assert Columns.joined(list(series.exact())).steps.tolist() == steps


def test_a_purge_forgets_points_everywhere():
    series = series_of(range(1, 31), range(1, 31), Storage(Archive()))
    series.purge(11)
    assert (len(series), series.high.value) == (10, 10)
    assert Columns.joined(list(series.exact())).steps.tolist() == list(range(1, 11))


def test_points_that_share_a_step_are_all_kept():
    assert series_of([0] * 5, range(5), piece=1).table()[:, buckets.COUNT].sum() == 5


def test_zooming_reaches_single_points():
    series = series_of(range(1000), range(1000))
    assert [b.mean for b in curve(series, 50, start=10, end=12).bins] == [10, 11, 12]
    assert [b.mean for b in curve(series, 50, last=2).bins] == [998, 999]


def test_a_new_point_leaves_the_earlier_bins_alone():
    before, after = (curve(series_of(range(count), range(count)), 40).bins for count in (1000, 1001))
    assert before[:-1] == after[: len(before) - 1]


@pytest.mark.parametrize("piece", [3, 400, 3000])
@pytest.mark.parametrize("stamped", [False, True])
def test_metrics_of_one_line_grow_as_each_would_alone(piece, stamped):
    steps = np.array([*range(2000), *range(1500, 4000)])
    values = np.random.default_rng(1).normal(size=(3, len(steps)))
    values[1, ::97] = np.nan
    first = Points("loss", steps, values[0])
    storages = Storage(long_series=300), Storage(long_series=300)
    together, alone = ([Series(first, storage) for _ in values] for storage in storages)
    for start in range(0, len(steps), piece):
        part, growth = slice(start, start + piece), None
        shared_steps, times = steps[part], np.arange(len(steps), dtype=float)[part] if stamped else None
        for index in range(3 if start else 2):
            points = Points("loss", shared_steps, values[index, part], times)
            growth = together[index].append(points, growth)
            alone[index].append(points)
    assert together[0].recent().steps is together[1].recent().steps
    for one, other in zip(together, alone, strict=True):
        np.testing.assert_array_equal(one.table(), other.table())
        assert (one.low, one.high, one.restarts) == (other.low, other.high, other.restarts)


def test_a_row_for_each_point_is_its_summary():
    values = np.array([1.5, np.nan, -np.inf, 0, np.inf])
    columns = np.arange(5), values[::-1], values
    np.testing.assert_array_equal(buckets.of_points(*columns), buckets.summarise(*columns, np.arange(5)))


def test_bins_are_cut_as_floor_division_would():
    width = 2**0.375
    edges = np.arange(2000) * width
    lengths = np.concatenate((edges, np.nextafter(edges, 0), edges + 0.5))
    assert _whole_widths(lengths, width).tolist() == (lengths // width).tolist()
