"""Which lines belong to one series."""

from tests.parsers.text.reading import lines, read, series_of, steps_of


def test_a_rate_that_a_scheduler_announces_is_a_series():
    log = (f"epoch {n} loss 0.{9 - n}\nAdjusted learning rate to 0.0{9 - n}" for n in (1, 2, 3))
    assert series_of(*log)["learning rate"] == [(1, 0.08), (2, 0.07), (3, 0.06)]


def test_a_reports_rounded_accuracy_stays_apart_from_the_exact_one():
    log = (
        f"epoch {n} loss 0.5\naccuracy = 0.{n}25, f1 = 0.5\n    accuracy               0.{n}2    90"
        for n in (1, 2, 3)
    )
    assert series_of(*log)["accuracy"] == [(1, 0.125), (2, 0.225), (3, 0.325)]


def test_scores_stay_an_evaluations_when_it_is_not_announced_for_once():
    log = (f"epoch {n} loss 0.5\n{'Evaluating...' * (n < 4)}\nacc 0.{n} f1 0.5" for n in (1, 2, 3, 4))
    assert series_of(*log)["val_acc"] == [(1, 0.1), (2, 0.2), (3, 0.3), (4, 0.4)]


def test_values_under_a_validation_summary_are_an_evaluations():
    log = (
        f"step {n} lr 0.5 loss 1.5\nTraining summary for epoch {n}\n loss=0.{n}\n"
        f"Validation summary for epoch {n}\n loss=2.{n}"
        for n in (1, 2, 3)
    )
    assert series_of(*log)["val_loss"] == [(1, 2.1), (2, 2.2), (3, 2.3)]


def test_a_warning_in_prose_gives_no_metric():
    log = (f"step {n} loss 1.5\nWARNING - Found recall at precision 0.{n}5" for n in (1, 2, 3))
    assert list(series_of(*log)) == ["loss"]


def test_the_same_values_in_another_epoch_are_no_echo():
    log = (f"Epoch: {n}\n[40/40] Loss: 0.003 | Acc: 99.5%" for n in (0, 1, 2))
    assert steps_of(read(lines(*log)).run, "Loss") == [40, 80, 120]


def test_scores_of_several_data_sets_do_not_count_as_steps():
    log = (
        f"[fit] epoch {n} | set 0 | auc 0.{n}1\n[fit] epoch {n} | set 1 | auc 0.{n}2\nepoch {n} | loss 0.{n}"
        for n in (1, 2, 3)
    )
    run = read(lines(*log)).run
    assert (steps_of(run, "loss"), steps_of(run, "auc")) == ([1, 2, 3], [1, 1, 2, 2, 3, 3])


def test_an_opening_number_that_counts_from_one_is_no_rank():
    log = (f"{n}  train loss=0.{9 - n}" for last in (5, 6) for n in range(1, last + 1))
    runs = read(lines(*log)).runs.values()
    assert [steps_of(run, "train loss") for run in runs] == [[1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6]]


def test_the_step_at_which_an_episode_ended_is_not_the_runs():
    log = (f"Episode {n} - Truncated at step 200. Reward: {n}.5" for n in range(1, 7))
    assert steps_of(read(lines(*log)).run, "Reward") == [1, 2, 3, 4, 5, 6]
