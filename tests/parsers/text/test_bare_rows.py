import pytest

from tests.parsers.formats.outcome import read
from tests.parsers.text.reading import lines


def runs_of(*texts, name="run.log"):
    return [run.all_series for run in read(name, lines("loading", "ready", *texts)).runs.values()]


def test_rows_counted_in_strides_are_read_whatever_their_trend():
    (series,) = runs_of(*(f"{n * 50} {n}.5" for n in range(1, 13)))
    assert series["value"][-1] == (600, 12.5)


@pytest.mark.parametrize(("rows", "count"), [(4, 0), (5, 5)])
def test_a_few_rows_will_do_once_the_log_is_over(rows, count):
    (series,) = runs_of(*(f"{n} {9 - n}.5" for n in range(rows)))
    assert len(series.get("value", [])) == count


@pytest.mark.parametrize("row", ["{0} - {1}", "{0} {1} 0:00:07", "{0} {1} 12.5s"])
def test_blanks_and_units_may_stand_among_the_values(row):
    (series,) = runs_of(*(row.format(n, 20.5 - n) for n in range(12)))
    assert series["value"] == [(n, 20.5 - n) for n in range(12)]


def test_rows_may_begin_again():
    runs = runs_of(*(f"{n * 10} {20 - n}.5" for n in (*range(4), *range(12))))
    assert [len(series["value"]) for series in runs] == [4, 12]


def test_rows_are_read_beside_lines_that_give_no_loss():
    log = (f"step {n * 10} lr 0.{n}\n{n * 10} {20 - n}.5" for n in range(1, 13))
    assert runs_of(*log)[0]["value"][-1] == (120, 8.5)


def test_rows_are_not_read_beside_named_scores_nor_as_progress():
    classes = [f"{n} 0.{99 - n}" for n in range(10)]
    progress = [f"{n}0 {n}0.0%" for n in range(1, 11)]
    (series,) = runs_of(*progress, "Epoch 1 acc 0.5", *classes, "Epoch 2 acc 0.75", *classes)
    assert series == {"acc": [(1, 0.5), (2, 0.75)]}


@pytest.mark.parametrize(("name", "count"), [("train_results.txt", 12), ("train_stats.txt", 0)])
def test_only_some_files_names_promise_a_curve(name, count):
    (series,) = runs_of(*(f"{n} {20 - n}.5" for n in range(12)), name=name)
    assert len(series.get("value", [])) == count


def test_two_printed_tuples_may_hold_eight_values():
    (series,) = runs_of(*(f"({20 - n}.5, 0.1, 0.2, 0.3) (0.4, 0.5, 0.6, 0.{n}1)" for n in range(12)))
    assert len(series) == 8
