"""Which lines belong to one series."""

import pytest

from runtop.model.config import Config
from runtop.parsers.text.parser import TextParser
from tests.parsers.formats.outcome import read as read_file
from tests.parsers.text.reading import bar, lines, read, series_of, steps_of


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


def test_an_evaluation_before_training_opens_the_series_that_trainings_lines_carry_on():
    log = ["Epoch 0: val loss 2.5", *(f"Epoch {n}: loss 0.5, val loss 0.{n}" for n in (1, 2))]
    assert series_of(*log)["val loss"] == [(0, 2.5), (1, 0.1), (2, 0.2)]


def test_one_more_evaluation_at_the_end_is_a_fact_unless_training_goes_on():
    log = lines(*(f"step {n} loss 1.5\ntest acc 0.{n}" for n in range(1, 8)), "test acc 0.55")
    run = read(log).run
    assert (steps_of(run, "test acc"), run.facts) == ([1, 2, 3, 4, 5, 6, 7], {"test acc": 0.55})
    run = read(log + "step 8 loss 1.5\n").run
    assert (run.series("test acc")[-2:], run.facts) == ([(7, 0.7), (7, 0.55)], {})


def test_a_value_may_stand_under_its_name():
    log = (f"Epoch {n}\nloss\n0.{n}\nTest loss:\ntensor(1.{n})" for n in (1, 2))
    assert series_of(*log) == {"loss": [(1, 0.1), (2, 0.2)], "Test loss": [(1, 1.1), (2, 1.2)]}


def test_an_announced_evaluation_may_print_just_as_training_does():
    log = (f"Epoch {n}\nLoss: 0.{n}\nEvaluating\nLoss: 1.{n}" for n in (1, 2))
    assert series_of(*log) == {"Loss": [(1, 0.1), (2, 0.2)], "val_Loss": [(1, 1.1), (2, 1.2)]}


def test_losses_under_an_epochs_time_take_its_number():
    log = (f"Epoch {n} of 9 took 3.{n}s\n  training loss: 0.{n}" for n in (1, 2, 3))
    assert series_of(*log)["training loss"] == [(1, 0.1), (2, 0.2), (3, 0.3)]


def test_steps_that_do_not_keep_rising_are_a_metric():
    log = (f"iteration {n} loss 0.5 train_steps {steps}" for n, steps in enumerate((30, 30, 20, 30, 20), 1))
    assert series_of(*log)["steps"] == [(1, 30), (2, 30), (3, 20), (4, 30), (5, 20)]


@pytest.mark.parametrize("above", ["        Train | Valid", "  |----- TRAIN -----|----- VALID -----|"])
def test_the_line_above_a_header_says_whose_its_columns_are(above):
    series = series_of(above, "Epoch | Loss | Loss", "1 | 0.5 | 0.75", "2 | 0.25 | 0.5")
    assert series == {"train Loss": [(1, 0.5), (2, 0.25)], "val Loss": [(1, 0.75), (2, 0.5)]}


def test_columns_that_fit_are_read_beside_some_that_do_not():
    rows = (f"{n}  0.1 | 0.{n}  0.5 |  9.5  |  0 hr 0{n} min" for n in (1, 2))
    series = series_of("epoch  lr | loss  acc | Best of all | time", *rows)
    assert (list(series), series["loss"]) == (["lr", "loss", "acc"], [(1, 0.1), (2, 0.2)])


@pytest.mark.parametrize(
    ("name", "slope", "count"), [("run.log", -1, 12), ("run.log", 1, 0), ("weights.txt", -1, 0)]
)
@pytest.mark.parametrize("row", ["{0} {1}", "{1} {0}", "{1}", "{1},0.5"])
def test_bare_rows_are_read_only_in_a_log_and_only_if_they_fall(row, name, slope, count):
    text = lines("loading", "ready", *(row.format(n * 3, 20.5 + slope * n) for n in range(12)))
    (run,) = read_file(name, text).runs.values()
    assert (len(run.all_series.get("value", [])), run.facts) == (count, {})


def test_counted_rows_that_open_a_log_are_read_whatever_their_trend():
    text = lines(*(f"{n} 0.{n + 10} 2.5 0.25 1.5 3.5 {n % 3}" for n in range(12)))
    found = read_file("run.log", text).run.all_series
    assert (found["value"][-1], found["value 6"][-1]) == ((11, 0.21), (11, 2))


def test_the_size_of_a_download_is_no_fact():
    assert read(lines("archive 4.5 MB", "peak memory 2.5 GB")).run.facts == {"peak memory (GB)": 2.5}


def test_a_unit_may_stand_apart_in_a_row():
    series = series_of("Epoch   Loss   Time", "1   0.5   3.5 s", "2   0.25   3.25 s")
    assert series == {"Loss": [(1, 0.5), (2, 0.25)], "Time": [(1, 3.5), (2, 3.25)]}


def test_a_setting_is_no_point_of_the_lines_that_begin_like_it():
    run = read(lines("lr: 0.5", *(f"lr: 0.25 loss: 0.{n}" for n in (1, 2)))).run
    assert (run.series("lr"), run.facts) == ([(1, 0.25), (2, 0.25)], {"lr": 0.5})


def test_the_next_epochs_heading_ends_an_evaluation():
    log = (f"EPOCH {n}\nacc: 0.{n}\nloss: 0.5\nEVAL EPOCH {n} END" for n in (1, 2, 3))
    assert series_of(*log)["acc"] == [(1, 0.1), (2, 0.2), (3, 0.3)]


def test_a_table_may_be_logged_with_its_functions_name():
    rows = ("main: Epoch | Loss | Time", "fit: 1  / 9 | 0.5 | 2.5", "fit: 2  / 9 | 0.25 | 2.5")
    assert series_of(*(f"2031-05-06 07:08:09 INFO - {row}" for row in rows))["Loss"] == [(1, 0.5), (2, 0.25)]


def test_a_printed_matrix_is_no_curve():
    rows = lines(*(f"{value} 0.5" for value in (9.5, 9.75, 8.5, 8.75, 7.5, 7.75, 2.5, 2.75, 1.5, 1.75, 1.5)))
    assert not read_file("run.log", f"the weights\n{rows}").run.points
    assert len(read_file("run.log", rows).run.points) == 2  # unless the log has nothing else


def test_a_line_of_averages_that_keeps_coming_needs_no_known_name():
    series = series_of(*(f"avg_r: 0.{n}, avg_l: 0.5, avg_q: 6.5" for n in range(20)))
    assert {name: len(points) for name, points in series.items()} == {"avg_r": 20, "avg_l": 20, "avg_q": 20}


def test_a_bars_loss_may_be_rounded_to_a_whole_number():
    log = "".join(bar(n, 9, f", loss={loss}") for n, loss in enumerate(("1.2e+3", "222", "89.5"), 1))
    assert read(log).run.series("loss") == [(1, 1200), (2, 222), (3, 89.5)]


@pytest.mark.parametrize(("one", "other"), [("Class 0:", "Class 1:"), ("[Set5]", "[Set14]")])
def test_scores_of_numbered_classes_and_data_sets_are_kept_apart(one, other):
    found = series_of(*(f"step {n} loss 0.{n}\n{one} iou: 0.1{n}\n{other} iou: 0.2{n}" for n in (1, 2)))
    scores = [points for name, points in found.items() if name.startswith("iou")]
    assert scores == [[(1, 0.11), (2, 0.12)], [(1, 0.21), (2, 0.22)]]


def test_an_epochs_heading_may_say_that_an_evaluation_follows():
    epoch = "epoch: {0} | phase: train\nloss: 1.{0}\nepoch: {0} | phase: val\nloss: 2.{0}"
    assert series_of(*map(epoch.format, (1, 2))) == {
        "loss": [(1, 1.1), (2, 1.2)],
        "val_loss": [(1, 2.1), (2, 2.2)],
    }


def test_a_logged_list_may_close_with_its_step_and_learning_rate():
    found = series_of(*(f"2031-03-25 10:00:0{n} INFO [2.{n}, 1.5, 40.5, {n}00, 0.001]" for n in (1, 2, 3)))
    assert found["value 1"] == [(100, 2.1), (200, 2.2), (300, 2.3)]
    assert found["lr"] == [(100, 0.001), (200, 0.001), (300, 0.001)]


def test_an_error_is_a_measurement_with_no_counter():
    assert series_of("error: 0.5, gpu time: 4.5", "error: 0.25, gpu time: 8.5")["error"] == [
        (1, 0.5),
        (2, 0.25),
    ]


def test_a_boxed_table_may_have_a_row_for_each_metric_and_a_column_for_each_split():
    box = "epoch {0}\n┃ Metric ┃ Train ┃ Val ┃ Test ┃\n│ Loss │ 1.{0} │ 2.{0} │ 3.{0} │"
    assert series_of(*map(box.format, (1, 2))) == {
        "train Loss": [(1, 1.1), (2, 1.2)],
        "val Loss": [(1, 2.1), (2, 2.2)],
        "test Loss": [(1, 3.1), (2, 3.2)],
    }


def test_a_row_may_end_in_a_word_of_praise():
    found = series_of("epoch  loss   lr", "1   1.5   0.1  <- best", "2   1.75   0.1")
    assert found["loss"] == [(1, 1.5), (2, 1.75)]


def test_a_row_may_end_in_a_mark():
    found = series_of("| Epoch | Loss | Acc |", "| 1 | 1.5 | 0.5 | ⭐ |", "| 2 | 1.25 | 0.25 |")
    assert found["Loss"] == [(1, 1.5), (2, 1.25)]


def test_an_announcement_may_be_adorned():
    epoch = "epoch {0}\n  - loss: 1.{0}\n🔬 VALIDATION METRICS\n  - loss: 2.{0}"
    assert series_of(*map(epoch.format, (1, 2)))["val_loss"] == [(1, 2.1), (2, 2.2)]


def test_an_announcement_may_name_its_data_set():
    step = "iter {0} loss 1.5\nValidation Set5\n  psnr: 30.{0}\nValidation Set14\n  psnr: 20.{0}"
    scores = [points for name, points in series_of(*map(step.format, (1, 2))).items() if "psnr" in name]
    assert scores == [[(1, 30.1), (2, 30.2)], [(1, 20.1), (2, 20.2)]]


def test_a_row_before_training_belongs_to_the_later_ones():
    found = series_of(
        "epoch  train_loss  val_loss  time",
        "0   -   2.5   1.5",
        "1   2.25   2.0   9.5",
        "2   1.5   1.75   9.5",
    )
    assert found["val_loss"] == [(0, 2.5), (1, 2.0), (2, 1.75)]


def test_a_banner_of_several_words_may_announce_an_evaluation():
    step = "step {0} loss 1.{0}\n***** Running evaluation on dev dataset *****\n  loss = 2.{0}"
    assert series_of(*map(step.format, (1, 2)))["val_loss"] == [(1, 2.1), (2, 2.2)]


def test_a_closing_evaluation_of_the_best_epoch_is_no_point():
    epochs = (f"Train epoch {n}: loss 1.{n}\nVal epoch {n}: loss 2.{n}" for n in (1, 2, 3))
    assert series_of(*epochs, "Val epoch 2: loss 2.25")["val_loss"] == [(1, 2.1), (2, 2.2), (3, 2.3)]


def test_two_closing_evaluations_are_no_points():
    steps = (f"step {n} loss 1.{n}\neval loss 2.{n}" for n in range(1, 7))
    assert len(series_of(*steps, "eval loss 2.75", "eval loss 2.25")["eval loss"]) == 6


def test_an_evaluation_that_two_ranks_print_is_one_point():
    epochs = (f"epoch {n} loss 1.{n}" + f"\nepoch {n} val loss 2.{n}" * 2 for n in (1, 2))
    assert series_of(*epochs)["val loss"] == [(1, 2.1), (2, 2.2)]


def test_ranks_that_differ_only_in_speed_give_one_point():
    found = series_of(*(f"step {n} loss 1.{n} tps {rank}00.5" for n in (1, 2) for rank in (1, 2)))
    assert found["loss"] == [(1, 1.1), (2, 1.2)]


def test_an_order_to_evaluate_on_a_split_announces_it():
    epoch = "epoch {0} loss 1.{0}" + "".join(
        f"\nEvaluate model on the {split} set\nf1: 0.{{0}}" for split in ("valid", "test")
    )
    assert {"val_f1", "test_f1"} < series_of(*map(epoch.format, (1, 2))).keys()


def test_terms_beside_a_gradients_norm_need_no_counter():
    assert len(series_of(*(f"KL: 6{n}.5, Word: 9{n}.5, GNorm: 1.5" for n in range(20)))["KL"]) == 20


def test_keras_prints_each_epochs_evaluation_once_so_an_equal_value_is_a_new_point():
    epochs = (f"Epoch {n}/3\n9/9 - 2s - 80ms/step - loss: 0.{9 - n} - val_acc: 0.5" for n in (1, 2, 3))
    assert series_of(*epochs)["val_acc"] == [(9, 0.5), (18, 0.5), (27, 0.5)]


@pytest.mark.parametrize("row", ["({}, {})", "{} tensor({})", "{} -> {}", "{}:{}", "{} - {}"])
def test_a_bare_row_may_be_wrapped_as_print_leaves_it(row):
    run = read_file("train.log", lines(*(row.format(n * 5, 12.5 - n) for n in range(1, 13)))).run
    assert run.all_series == {"value": [(n * 5, 12.5 - n) for n in range(1, 13)]}


def test_a_bare_row_may_count_epochs_and_batches():
    rows = (f"{1 + n // 6} {10 + n % 6 * 10} {12.5 - n}" for n in range(12))
    assert read_file("train.log", lines(*rows)).run.series("value") == [
        (10 + n * 10, 12.5 - n) for n in range(12)
    ]


def test_a_bare_value_under_each_epochs_heading_is_a_series():
    run = read_file("train.log", lines(*(f"Epoch {n}\n{n % 3}.5" for n in range(1, 13)))).run
    assert run.series("value") == [(n, n % 3 + 0.5) for n in range(1, 13)]


def test_a_cell_may_hold_a_list():
    series = series_of("| Epoch | Loss | recall |", "| 1 | 2.5 | [0.25 0.5] |", "| 2 | 1.5 | [0.5 0.75] |")
    assert series["recall 2"] == [(1, 0.5), (2, 0.75)]


def test_a_header_may_name_its_split():
    log = (f"epoch {n} loss 0.{9 - n}\nDEV: loss, acc\n1.{9 - n}, 0.{n}" for n in (1, 2))
    assert series_of(*log)["val_loss"] == [(1, 1.8), (2, 1.7)]


def test_the_terms_in_a_mapping_called_losses_are_losses():
    assert series_of("Losses {'tags': 2.5}", "Losses {'tags': 1.5}") == {"tags loss": [(1, 2.5), (2, 1.5)]}


def test_explain_knows_the_lines_under_an_announcement():
    parser = TextParser(Config(), explain=True)
    parser.feed(lines(*(f"epoch {n} loss 0.{9 - n}\nValidation:\nacc: 0.{n}" for n in range(1, 6))).encode())
    assert "  val_acc: accuracy" in parser.explain()
    assert "lines with numbers that gave no metric:" not in parser.explain()


def test_empty_brackets_are_no_row():
    assert series_of("step 1 loss 0.5", "()", "step 2 loss 0.25") == {"loss": [(1, 0.5), (2, 0.25)]}


def test_a_split_may_follow_its_count():
    rows = (f"{n} train {4.5 - n} 0.5\n{n} val {5.5 - n} 0.5" for n in (1, 2))
    assert series_of(*rows)["val_value 1"] == [(1, 4.5), (2, 3.5)]


def test_settings_printed_at_every_resume_are_no_series():
    settings = "{'batch_size': 8, 'epochs': 9, 'log_interval': 5, 'lr': 0.1}"
    assert list(series_of(*(f"{settings}\nstep {n}00 loss 0.{9 - n}" for n in range(1, 6)))) == ["loss"]


def test_an_announcement_gives_its_step_where_nothing_else_has_one():
    log = (f"Evaluating at step {n}00...\nSaved.\nDev NLL: {5.5 - n}" for n in (1, 2, 3))
    assert series_of(*log) == {"Dev NLL": [(100, 4.5), (200, 3.5), (300, 2.5)]}


def test_an_announcements_global_step_is_surer_than_the_last_line_of_training():
    log = (f"global step {n}00 loss 0.{9 - n}\nValidation at global step {n}50\nloss: 1.{n}" for n in (1, 2))
    assert series_of(*log)["val_loss"] == [(150, 1.1), (250, 1.2)]


def test_total_steps_that_stand_still_leave_the_count_to_the_episodes():
    log = (f"Episode {n}, total steps 900, reward {n}.5" for n in range(1, 9))
    assert series_of(*log)["reward"] == [(n, n + 0.5) for n in range(1, 9)]


@pytest.mark.parametrize("marks", [('"kind": "train"', '"kind": "val"'), ('"eval": false', '"eval": true')])
def test_a_record_may_say_which_split_it_is_of(marks):
    log = (f'{{"step": {n}, {mark}, "loss": {n + k}.5}}' for n in (1, 2) for k, mark in enumerate(marks))
    assert series_of(*log) == {"loss": [(1, 1.5), (2, 2.5)], "val_loss": [(1, 2.5), (2, 3.5)]}


def test_two_outcomes_make_a_header():
    assert series_of("# loss acc", "2.5 0.25", "1.5 0.5")["acc"] == [(1, 0.25), (2, 0.5)]


def test_an_announcement_may_name_its_split_after_a_colon():
    log = (f"evaluate:{split}\nread 9 words\n\nacc: 0.{n}" for n in (1, 2, 3) for split in ("dev", "test"))
    assert {name: len(points) for name, points in series_of(*log).items()} == {"val_acc": 3, "test_acc": 3}


def test_a_learning_rate_under_an_announcement_stays_in_its_series():
    log = (f"epoch {n} loss 0.{9 - n}\nlr: 0.0{n}" for n in (1, 2, 3))
    assert [value for _, value in series_of("Validation keys:", "lr: 0.5", *log)["lr"]] == [
        0.5,
        0.01,
        0.02,
        0.03,
    ]


def test_batches_that_begin_again_under_an_announcement_are_the_evaluations():
    batches = [f"epoch 1 batch {n} loss {n}.5" for n in (1, 2, 3)]
    series = series_of(*batches, "validation", *batches[:2], "epoch 2 batch 1 loss 0.5")
    assert series == {"loss": [(1, 1.5), (2, 2.5), (3, 3.5), (4, 0.5)], "val_loss": [(3, 1.5), (3, 2.5)]}


def test_a_short_list_of_records_gives_their_outcomes():
    log = (f'{{"step": {n}, "agents": [{{"loss": {n}.5, "n": 4}}, {{"loss": 0.5}}]}}' for n in (1, 2))
    assert series_of(*log) == {"agents/0/loss": [(1, 1.5), (2, 2.5)], "agents/1/loss": [(1, 0.5), (2, 0.5)]}


def test_a_printed_sparse_matrix_is_no_curve():
    assert not read_file("run.log", lines(*(f"  (0, {n})\t{20 - n}.0" for n in range(20)))).comparable()[0]


def test_episodes_whose_steps_prove_to_be_lengths_begin_no_new_run():
    log = (f"episode {n}, reward {n}.5, steps {9 - n % 2}\nepisode {n}, loss 0.5" for n in range(12))
    series = series_of(*log)
    assert (len(series["reward"]), len(series["loss"])) == (12, 12)


def test_a_count_beside_a_validation_loss_counts_no_batches():
    log = [f"[{n}/3] train loss: 0.{9 - n} val loss: 1.{9 - n}" for n in (1, 2, 3)]
    assert len(read(lines(*log, *log)).runs) == 2


def test_a_lone_column_may_have_a_long_name():
    run = read_file("a.log", "% mean accuracy (test set)\n 1.5e+01\t\n 2.5e+01\t\n").run
    assert run.all_series == {"% mean accuracy (test set)": [(1, 15), (2, 25)]}


def test_a_count_that_never_moves_counts_for_nothing():
    series = series_of(*(f"loss {n}.5\nwaiting, ready=False, count=0" for n in range(1, 13)))
    assert series == {"loss": [(n, n + 0.5) for n in range(1, 13)]}


@pytest.mark.parametrize(
    ("header", "row"),
    [("Episode Score Epsilon", "{0} {1} 0.5"), ("Epoch | Score | Loss", "{0} | {1} ± 0.25 | 0.5")],
)
def test_tables_of_scores(header, row):
    assert series_of(header, row.format(1, 1.5), row.format(2, 2.5))["Score"] == [(1, 1.5), (2, 2.5)]


def test_a_header_may_end_in_its_counter():
    assert series_of("train_loss val_loss epoch", "1.5 2.5 7")["val_loss"] == [(7, 2.5)]


def test_a_slight_value_counts_if_its_line_tells_of_training():
    assert len(series_of(*(f"Training: drift {n}.5" for n in range(20)))["drift"]) == 20


def test_a_closing_test_in_the_words_of_each_epoch_is_a_fact_unless_training_goes_on():
    log = lines(*(f"Epoch {n}\nF1: 0.{n}" for n in range(1, 8)), "F1: 0.55")
    run = read(log).run
    assert (steps_of(run, "F1"), run.facts) == ([1, 2, 3, 4, 5, 6, 7], {"F1": 0.55})
    assert read(log + "Epoch 8\nF1: 0.8\n").run.series("F1")[-3:] == [(7, 0.7), (7, 0.55), (8, 0.8)]


def test_a_time_before_training_does_not_open_the_series_of_each_epochs():
    log = (f"Epoch {n} loss 1.5\nTime taken for 1 epoch: {n}.5 secs" for n in range(1, 5))
    assert series_of("Time taken: 0.25", *log)["Time taken"] == [(n, n + 0.5) for n in range(1, 5)]


def test_unknown_values_count_if_they_come_with_the_epochs():
    log = (f"epoch {n}\nmargin: {n}.5\nmargin: {n}.25" for n in range(1, 5))
    assert len(series_of(*log)["margin"]) == 8


def test_unknown_values_count_where_each_epoch_prints_one_batch():
    assert steps_of(read(lines(*(f"[{n}/9][0/50] a: {n}.5 b: 0.5" for n in (1, 2, 3)))).run, "a") == [
        0,
        50,
        100,
    ]


def test_a_bars_score_is_new_when_the_validation_loss_before_it_is():
    redraws = (bar(n, 9, f", loss=1.5, val_loss=0.{(n + 1) // 2}, val_acc=0.5") for n in range(1, 7))
    assert steps_of(read("".join(redraws) + "\n").run, "val_acc") == [1, 3, 5]


def test_episodes_that_end_in_other_words_are_one_series():
    log = (f"Episode {n} {'won' if n % 2 else 'lost'}! reward {n}.5" for n in range(1, 5))
    assert series_of(*log) == {"reward": [(n, n + 0.5) for n in range(1, 5)]}


def test_a_bar_that_counts_examples_gives_no_metric():
    assert not series_of(*(f"Generating split: {n}00 examples [00:01, {n}.5 examples/s]" for n in range(30)))


def test_a_table_may_have_a_tag_before_each_line():
    assert series_of("[net] Epoch  Loss  Acc", "[net] 1  0.5  0.25")["Loss"] == [(1, 0.5)]


def test_a_row_may_follow_a_loggers_level_at_once():
    assert series_of("INFO loss  acc", "INFO 1.5  0.25", "INFO 0.5  0.75")["loss"] == [(1, 1.5), (2, 0.5)]


@pytest.mark.parametrize(
    ("line", "closing"),
    [
        ("Epoch {n} loss 1.5\nEpoch {n} test acc 0.{n}", "Epoch 5 test acc 0.75"),
        ("step {n} loss 1.5\nstep {n} test acc 0.{n}", "step 0 test acc 0.75"),
    ],
)
def test_a_closing_test_with_a_counter_is_a_fact(line, closing):
    run = read(lines(*(line.format(n=n) for n in range(1, 6)), closing)).run
    assert (steps_of(run, "test acc"), run.facts) == ([1, 2, 3, 4, 5], {"test acc": 0.75})


def test_lines_with_no_counter_are_echoes_only_if_the_first_came_twice():
    assert series_of(*(f"loss 0.{n}33" for n in (9, 9, 8, 8, 7, 7)))["loss"] == [
        (1, 0.933),
        (2, 0.833),
        (3, 0.733),
    ]
    assert len(series_of(*(f"loss 0.{n}33" for n in (9, 8, 8, 7, 7)))["loss"]) == 5


@pytest.mark.parametrize("later", ["Epoch {} lr 0.5 loss 1.5", "some chatter Epoch {} loss 1.5"])
def test_a_series_goes_on_when_its_line_changes_a_little(later):
    log = ["Epoch 1 loss 2.5", "Epoch 2 loss 2.25", later.format(3), later.format(4)]
    assert steps_of(read(lines(*log)).run, "loss") == [1, 2, 3, 4]


def test_equal_values_under_other_names_are_no_echo():
    assert "b acc" in series_of(*(f"k 0.{n} {name} acc 0.{n}33" for n in range(1, 5) for name in "ab"))


@pytest.mark.parametrize(
    "evaluation",
    [
        "Evaluating the model on the validation data now\nloss 1.{n}",
        "Start evaluation\nloading\nlooking around\nready\nloss 1.{n}",
        "Validation\n[9/9] loss 1.{n}",
    ],
)
def test_an_announcement_may_be_long_or_far_above_or_over_batches(evaluation):
    log = (f"Epoch {n}\nloss 0.{n}\n" + evaluation.format(n=n) for n in (1, 2, 3))
    series = series_of(*log)
    assert series == {"loss": [(1, 0.1), (2, 0.2), (3, 0.3)], "val_loss": [(1, 1.1), (2, 1.2), (3, 1.3)]}


def test_rank1_beside_map_heads_a_column():
    assert series_of(*("| mAP | rank1 |", "| 0.5 | 0.25 |", "| 0.75 | 0.5 |"))["rank1"] == [
        (1, 0.25),
        (2, 0.5),
    ]


def test_rows_of_a_split_need_no_header():
    series = series_of(*(f"Epoch {n}\ntrain 1.{9 - n} 0.{n}" for n in range(1, 5)))
    assert (series["train"][0], series["train 2"][0]) == ((1, 1.8), (1, 0.1))


def test_unknown_values_count_if_each_has_its_step_above():
    assert series_of(*(f"Iteration: {n}00\nD: 0.{n} G: 1.5" for n in range(1, 8)))["D"][-1] == (700, 0.7)


def test_the_environments_steps_count_rather_than_iterations():
    log = (f"Iter {n} env_steps {n}00 reward 1.5" for n in range(1, 21))
    assert series_of(*log)["reward"][-1] == (2000, 1.5)


def test_moves_with_the_same_whole_reward_are_no_echoes():
    assert len(series_of(*(f"Episode 1, move {n}, reward=0.0" for n in range(1, 5)))["reward"]) == 4


def test_a_tensor_that_goes_on_in_the_next_line_costs_no_other_value():
    log = (f"val loss: 0.{n}, acc: Tensor(shape=[1], dtype=float32,\n  [0.5])" for n in (1, 2))
    assert len(series_of(*log)["val loss"]) == 2


@pytest.mark.parametrize("name", ["mAP", "cost"])
def test_a_value_far_under_an_announcement_keeps_its_first_point(name):
    log = (f"Epoch {n} loss 1.5\n==> Test\nloading\nlooking around\nready\n{name}: 0.{n}" for n in (1, 2, 3))
    assert series_of(*log)[name] == [(1, 0.1), (2, 0.2), (3, 0.3)]


def test_scores_under_a_heading_for_the_best_are_series_of_their_own():
    block = "epoch {n} loss 1.{n}\nndcg: 0.{n}\n#### best metrics ####\nndcg: 0.9"
    series = series_of(*(block.format(n=n) for n in range(1, 21)))
    assert [value for _, value in series["ndcg"]] == [float(f"0.{n}") for n in range(1, 21)]


def test_numbered_lines_with_no_newline_between_them_are_each_read():
    series = series_of(" ".join(f"[00{n}] loss: 1.{n} | acc: 0.{n}" for n in (1, 2, 3)))
    assert series["loss"] == [(1, 1.1), (2, 1.2), (3, 1.3)]


def test_a_column_of_yes_and_no_does_not_cost_its_table():
    series = series_of("Epoch | Train loss | Dev loss | Best", "1 | 2.5 | 2.75 | yes", "2 | 1.5 | 3.5 | no")
    assert series == {"Train loss": [(1, 2.5), (2, 1.5)], "Dev loss": [(1, 2.75), (2, 3.5)]}


def test_a_name_with_a_slash_heads_two_columns():
    rows = (f"{n} | 1.{n}  0.{n} | 2.{n}  0.0{n} | 5.5 min" for n in (1, 2))
    series = series_of("epoch | train_loss/acc | valid_loss/acc ...", *rows)
    assert (series["train_acc"], series["valid_loss"]) == ([(1, 0.1), (2, 0.2)], [(1, 2.1), (2, 2.2)])


def test_a_word_of_praise_above_an_evaluation_does_not_split_its_series():
    block = "epoch {n} loss 1.{n}\nValidation:\n{praise}acc: 0.{n}"
    log = (block.format(n=n, praise="*** Best result ***\n" * (n % 2)) for n in range(1, 9))
    assert len(series_of(*log)["val_acc"]) == 8


def test_where_the_first_loss_is_said_twice_every_line_counts_once():
    said = (line for n in range(1, 9) for line in (f"epoch {n} loss 1.{n}25", "lr: 0.5", f"val acc: 0.{n}"))
    series = series_of(*(line for line in said for _ in range(2)))
    assert {name: len(points) for name, points in series.items()} == {"loss": 8, "lr": 8, "val acc": 8}


def test_a_classification_report_gives_no_rows_to_an_earlier_table():
    table = ["epoch  loss  val_loss  acc  time", *(f"{n}  1.{n}  2.{n}  0.{n}  9" for n in range(4))]
    report = ["   precision    recall  f1-score   support", "", "  0   0.91   0.88   0.89   100"]
    assert len(series_of(*table, *report)["loss"]) == 4


def test_a_tables_column_of_phases_does_not_cost_its_rows():
    series = series_of("Epoch | Phase | loss | lr", "1 | warm | 2.5 | 0.5", "2 | main | 1.5 | 0.25")
    assert series["loss"] == [(1, 2.5), (2, 1.5)]


def test_evaluations_may_be_counted_as_checkpoints():
    block = "step {n}0 loss 1.{n}\nCheckpoint [{n}] val-bleu=0.{n}\nSaved checkpoint val-ter=0.{n}"
    assert set(series_of(*(block.format(n=n) for n in (1, 2, 3)))) == {"loss", "val-bleu"}


def test_two_equal_losses_beside_different_averages_are_no_double():
    log = [f"loss: 0.{n}125 (0.{at}625)" for at, n in enumerate((9, 9, 8, 8, 7))]
    assert len(series_of(*log)["loss"]) == 5


def test_one_kind_of_line_may_be_doubled_where_the_others_are_not():
    log = (line for n in range(1, 6) for line in (f"step {n} loss 1.{n}25", *[f"val loss: 0.{n}125"] * 2))
    assert len(series_of(*log)["val loss"]) == 5


@pytest.mark.parametrize(
    "record",
    [
        "07:08:09 INFO: epoch {0}\n07:08:09 INFO: loss\n07:08:09 INFO: -0.{0}",
        "epoch {0} loss:\n-0.{0}",
    ],
)
def test_a_value_may_follow_a_logged_or_counted_name_on_the_next_line(record):
    assert series_of(*map(record.format, (1, 2, 3))) == {"loss": [(1, -0.1), (2, -0.2), (3, -0.3)]}


def test_a_bare_count_before_a_splits_name_is_the_step():
    series = series_of(*(f"{n} Train accuracy: 0.{n}1 Test accuracy: 0.{n}2" for n in range(0, 50, 10)))
    assert [step for step, _ in series["Train accuracy"]] == [0, 10, 20, 30, 40]


def test_every_column_of_a_row_of_scores_is_read():
    log = (
        line for n in (1, 2, 3) for line in (f"step {n} loss 1.{n}", f"| mIoU | 0.{n}1 | 0.{n}2 | 0.{n}3 |")
    )
    assert series_of(*log)["mIoU 2"] == [(1, 0.12), (2, 0.22), (3, 0.32)]


@pytest.mark.parametrize("status", ["✅ Best", "⏳ 1/10", "patience 1/10", "No improvement (1/10)"])
def test_a_remark_in_the_last_column_does_not_cost_its_row(status):
    rows = (f"  {n} | 1.{n} | 2.{n} | {status * (n % 2)}" for n in range(1, 5))
    assert len(series_of("Epoch | Train Loss | Val Loss | Status", *rows)["Val Loss"]) == 4


@pytest.mark.parametrize(
    ("header", "row", "name"),
    [
        ("| Arch | AP | AP .5 | AP .75 |", "| tiny | 0.{0}1 | 0.{0}2 | 0.{0}3 |", "AP .5"),
        ("  silog, abs_rel,  log10,   rms", "  9.{0}1,  0.{0}2,  0.{0}3,  0.{0}4", "abs_rel"),
        ("  sq_rel |  abs_rel |  rmse | ", "&  0.{0}1  &  0.{0}2  &  5.{0}3  \\\\", "abs_rel"),
    ],
)
def test_a_table_of_one_row_after_each_evaluation(header, row, name):
    log = (line for n in (1, 2, 3) for line in (f"step {n} loss 1.{n}", header, row.format(n)))
    assert series_of(*log)[name] == [(1, 0.12), (2, 0.22), (3, 0.32)]


def test_a_validation_loss_goes_on_when_the_training_loss_is_renamed():
    log = (f"Epoch {n} | {'Warmup' if n < 3 else 'Train'} Loss: 1.{n} | Val Loss: 2.{n}" for n in range(1, 6))
    assert len(series_of(*log)["Val Loss"]) == 5


def test_the_last_epochs_evaluation_may_follow_the_decision_to_stop():
    log = [line for n in range(1, 7) for line in (f"Epoch {n} loss 1.{n}", f"val loss: 2.{n}")]
    log.insert(-1, "Early stopping triggered at epoch 6")
    assert len(series_of(*log)["val loss"]) == 6


def test_numbered_test_sets_have_a_series_each():
    log = (
        line for n in (1, 2, 3) for line in (f"step {n} loss 1.{n}", "Test_L1: acc=0.5", "Test_L2: acc=0.25")
    )
    assert [len(points) for points in series_of(*log).values()] == [3, 3, 3]


def test_an_equal_value_under_another_name_is_no_echo():
    series = series_of(*(f"round {n} {model} acc=0.{n}5" for n in (1, 2, 3) for model in ("small", "large")))
    assert series["small acc"] == series["large acc"] == [(1, 0.15), (2, 0.25), (3, 0.35)]


def test_an_evaluation_with_its_own_count_may_give_the_same_result_again():
    log = (text for n in (1, 2, 3) for text in (f"step {n}00 loss 0.{n}5", "Eval 14/342 accuracy = 4.1%"))
    assert series_of(*log)["val_accuracy"] == [(100, 4.1), (200, 4.1), (300, 4.1)]


def test_a_time_that_grows_into_minutes_splits_no_series():
    log = (
        f"elapsed: {time} | iter {n} | loss: 0.5" for n, time in enumerate(("58s", "59s", "01m00s", "01m01s"))
    )
    assert list(series_of(*log)["loss"]) == [(n, 0.5) for n in range(4)]


def test_between_bars_a_columns_name_may_have_any_sign():
    log = ["Iter | Cost | Mean +- 95% CI", *(f"   {n} | {9 - n}.5 | 2.5 ± 0.5" for n in (1, 2))]
    assert series_of(*log) == {"Cost": [(1, 8.5), (2, 7.5)], "Mean +- 95% CI": [(1, 2.5), (2, 2.5)]}


def test_an_error_that_only_the_best_models_lines_give_is_a_series():
    log = (text for n in range(1, 6) for text in (f"epoch {n} loss 0.{n}5", f"[Best model] RMSE: {9 - n}.5"))
    assert series_of(*log)["RMSE"] == [(n, 9.5 - n) for n in range(1, 6)]


def test_an_evaluations_row_may_stand_among_trainings_in_a_table():
    log = [
        "iter   train_loss   tok/s   tokens",
        "1    val 5.5    1.03s",
        "2    4.5 ▼   2,867   10",
        "4    4.75 ▲   2,900   20",
    ]
    assert series_of(*log, "4    val 5.25    0.04s") == {
        "val loss": [(1, 5.5), (4, 5.25)],
        "train_loss": [(2, 4.5), (4, 4.75)],
        "tok/s": [(2, 2867), (4, 2900)],
        "tokens": [(2, 10), (4, 20)],
    }


def test_a_closing_summary_with_the_last_step_gives_facts():
    log = [f'{{"loss": 0.{n}5, "global_step": {n}}}' for n in (1, 2)]
    closing = '{"train_runtime": 2.5, "train_samples_per_second": 5.5, "total_flos": 9.5, "global_step": 2}'
    run = read(lines(*log, closing)).run
    assert list(run.all_series) == ["loss"]
    assert run.facts["train_runtime"] == 2.5


def test_an_evaluation_before_training_in_other_words_is_its_series_first_point():
    log = (text for n in (1, 2, 3) for text in (f"step {n}0 loss 0.{n}5", f"Epoch {n}: test_reward: {n}.5"))
    series = series_of("Initial check: test_reward: 0.25", *log)
    assert series["test_reward"] == [(0, 0.25), (10, 1.5), (20, 2.5), (30, 3.5)]
