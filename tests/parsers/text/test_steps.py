import pytest

from tests.parsers.text.reading import bar, lines, read, series_of, steps_of


def test_batches_within_epochs_become_one_rising_step_with_a_total():
    log = (f"Epoch [{epoch}/5] batch {batch}/100 loss 1.5" for epoch in (1, 2) for batch in (50, 100))
    run = read(lines(*log)).run
    assert (steps_of(run, "loss"), run.total_steps) == ([50, 100, 150, 200], 500)


def test_the_epoch_may_stand_on_an_earlier_line():
    log = ("Epoch 1", "step 0 loss 4.0", "step 5 loss 3.0", "Epoch 2", "step 0 loss 2.0")
    assert series_of(*log) == {"loss": [(0, 4), (5, 3), (10, 2)]}


def test_a_step_that_spans_epochs_stays_as_printed():
    log = ("epoch 1 step 90 loss 2.0", "epoch 2 step 110 loss 1.0")
    assert series_of(*log) == {"loss": [(90, 2), (110, 1)]}


def test_lines_with_only_an_epoch_use_it_and_lines_with_nothing_are_counted():
    assert series_of("epoch 3 loss 2.0", "epoch 6 loss 1.0") == {"loss": [(3, 2), (6, 1)]}
    assert series_of("loss 2.0", "loss 1.0") == {"loss": [(1, 2), (2, 1)]}


def test_a_step_may_be_spread_over_several_lines():
    log = (line for step in (10, 20, 30) for line in (f"[step={step}/90]", f"  loss={step}.5", "  lr=0.25"))
    assert series_of(*log) == {
        "loss": [(10, 10.5), (20, 20.5), (30, 30.5)],
        "lr": [(10, 0.25), (20, 0.25), (30, 0.25)],
    }


def test_an_opening_number_is_the_step_only_if_it_keeps_rising():
    assert series_of(*(f"{n} | loss {n}.5" for n in (5, 10, 15))) == {
        "loss": [(5, 5.5), (10, 10.5), (15, 15.5)]
    }
    run = read(lines(*(f"{rank}: loss {rank}.5" for rank in (0, 1, 0, 1)))).run
    assert steps_of(run, "loss") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("evaluation", "name"),
    [
        ("Test: [1/2] loss 0.5", "test_loss"),
        ("valid | step 20 | loss 0.5", "val_loss"),
        ("Validation:\nloss 0.5", "val_loss"),
        ("eval step 1 loss 0.5", "val_loss"),
        ("Evaluation:\nstep 20 loss 0.5", "val_loss"),
    ],
)
def test_an_evaluation_that_reuses_a_name_is_a_series_of_its_own(evaluation, name):
    log = ("step 10 loss 3.0", "step 20 loss 2.0", evaluation, "step 30 loss 1.0")
    assert series_of(*log) == {"loss": [(10, 3), (20, 2), (30, 1)], name: [(20, 0.5)]}


def test_an_evaluation_before_step_0_goes_on_coming_before_its_step():
    log = (line for step in (0, 5, 10) for line in (f"val loss {step}.5", f"step {step} loss 1.0"))
    assert series_of(*log)["val loss"] == [(0, 0.5), (5, 5.5), (10, 10.5)]


def test_an_evaluation_before_step_1_is_about_step_0():
    log = ("val loss 9.0", "step 1 loss 2.0", "step 2 loss 1.0", "val loss 8.0", "step 3 loss 0.5")
    assert series_of(*log)["val loss"] == [(0, 9), (2, 8)]


def test_an_epochs_summary_is_no_point_of_the_series_of_steps():
    log = (line for e in (1, 2) for line in (f"epoch {e} step {e}0 loss 2.0", f"epoch {e} loss 1.0"))
    assert series_of(*log) == {"loss": [(10, 2), (20, 2)], "loss (epoch)": [(10, 1), (20, 1)]}


def test_a_name_that_stands_twice_in_a_cycle_is_two_series():
    cycle = ("read 0.25 s", "wait 0.5 s", "write 0.75 s", "wait 1.5 s")
    found = series_of(*cycle * 5)
    assert found["wait (after read)"] == [(step, 0.5) for step in range(1, 6)]
    assert found["wait (after write)"] == [(step, 1.5) for step in range(1, 6)]


def test_a_bar_gives_one_point_for_each_count_from_its_last_redraw():
    log = bar(1, 9, ", loss=4.0") + bar(1, 9, ", loss=3.0") + bar(2, 9, ", loss=2.0")
    run = read(log, ended=False).run
    assert (run.all_series, run.total_steps) == ({"loss": [(1, 3), (2, 2)], "it/s": [(1, 2), (2, 2)]}, 9)


def test_a_bars_rate_is_one_series_either_way_round():
    log = bar(1, 9, ", loss=4.0").replace("it/s", "s/it") + bar(2, 9, ", loss=3.0")
    assert read(log).run.series("it/s") == [(1, 0.5), (2, 2)]


def test_values_that_a_bar_carries_along_are_taken_once():
    log = "".join(bar(n, 9, f", loss=1.5, val_loss={n // 3}.5") for n in range(1, 7))
    assert read(log).run.series("val_loss") == [(1, 0.5), (3, 1.5), (6, 2.5)]


def test_a_bar_that_wraps_keeps_its_metrics():
    log = (f"Epoch 1 ━━━━ {n}/9 0:00:01 • 0:00:08 4.50it/s loss:\n{' ' * 40}{n}.5" for n in (1, 2))
    assert series_of(*log)["loss"] == [(1, 1.5), (2, 2.5)]


def test_a_line_takes_the_step_of_the_bar_it_interrupts():
    log = "".join(bar(n, 99) + (f"{{'loss': {n}.5, 'epoch': 0.{n}}}\n" * (n % 3 == 0)) for n in range(1, 8))
    assert read(log).run.series("loss") == [(3, 3.5), (6, 6.5)]


def test_lines_that_come_in_a_burst_are_spread_over_the_steps_since_the_last():
    burst = lines(*(f"{{'loss': {n}.5, 'epoch': 0.{n}}}" for n in (1, 2, 3)))
    log = "".join(bar(n, 99) for n in range(1, 31)) + burst + bar(31, 99)
    assert read(log).run.series("loss") == [(10, 1.5), (20, 2.5), (30, 3.5)]


def test_other_bars_do_not_move_the_step():
    chores = bar(3, 4, label="Loading shards: ") + bar(2, 5, label="Validation: ") + bar(4, 7)
    run = read(bar(1, 99, ", loss=2.0") + chores + bar(2, 99, ", loss=1.0")).run
    assert run.all_series == {"loss": [(1, 2), (2, 1)], "it/s": [(1, 2), (2, 2)]}


def test_rows_take_their_names_from_the_header():
    log = ("iteration  loss  val/loss  time", "10  2.5  00:09", "20  1.5  1.75  00:09")
    assert series_of(*log) == {"loss": [(10, 2.5), (20, 1.5)], "val/loss": [(20, 1.75)]}


def test_a_box_is_one_record_with_its_step_in_the_middle():
    box = "| rollout/ | |\n|    ep_rew_mean | {} |\n| time/ | |\n|    total_timesteps | {} |\n-----"
    assert series_of(box.format(1.5, 64), box.format(2.5, 128)) == {
        "rollout/ep_rew_mean": [(64, 1.5), (128, 2.5)]
    }


def test_ranks_are_kept_apart_even_when_their_lines_run_together():
    log = (
        "[rank0] step 1 | loss 4.0",
        "[rank1] step 1 | loss 5.0",
        "[rank1] step 2 | loss 3.0[rank0] step 2 | loss 2.0",
    )
    assert series_of(*log) == {"loss": [(1, 4), (2, 2)], "loss@1": [(1, 5), (2, 3)]}


def test_a_series_keeps_its_first_unit():
    assert series_of("step 1 loss 1.0 dt 500ms", "step 2 loss 1.0 dt 1.5s")["dt"] == [(1, 500), (2, 1500)]


def test_a_line_that_runs_on_into_a_warning_keeps_its_values():
    warning = "UserWarning: this way of making an array from ragged lists will soon stop working as it does"
    assert series_of(*(f"iter {n} || loss: {n}.5 || {warning}" for n in (1, 2))) == {
        "loss": [(1, 1.5), (2, 2.5)]
    }


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("2031-05-06T07:08:09.5Z", "1935817689.5"),
        ("2031-05-06 09:08:09,500 +02:00 |", "1935817689.5"),
        ("05/06/31 07:08:09", "nan"),  # May or June
    ],
)
def test_times(stamp, time):
    assert read(f"{stamp} step 1 loss 2.5\n").run.points["loss"][0][2] == time


@pytest.mark.parametrize("zeros", ["", "000", "000000", "000000000"])
def test_a_unix_time_may_count_fractions_of_a_second(zeros):
    line = f'{{"step": 1, "loss": 2.5, "timestamp": 1900000000{zeros}}}\n'
    assert float(read(line).run.points["loss"][0][2]) == 1_900_000_000


def test_a_bare_counter_of_another_loop_does_not_move_the_step():
    log = ("step: 1 / 40", "step: 40 / 40", "Step 0: loss=2.5", "step: 1 / 40", "Step 100: loss=1.5")
    assert series_of(*log) == {"loss": [(0, 2.5), (100, 1.5)]}


def test_of_bars_that_lost_their_carriage_returns_the_last_are_read():
    log = "".join(bar(n, 99, f", loss={n}.5") for n in range(1, 61)).replace("\r", "")
    assert read(log).run.series("loss") == [(n, n + 0.5) for n in range(29, 61)]


def test_an_announced_evaluation_is_told_apart_where_training_has_no_counter():
    log = (line for n in (1, 2) for line in (f"loss: {n}.5", "Running validation...", f"accuracy: 0.{n}"))
    assert series_of(*log) == {"loss": [(1, 1.5), (2, 2.5)], "val_accuracy": [(1, 0.1), (2, 0.2)]}


def test_a_box_may_round_its_step_to_a_power_of_ten():
    log = (f"| loss | 1.5 |\n| step | {step:.3g} |\n-----" for step in (900, 1000, 1100))
    assert series_of(*log) == {"loss": [(900, 1.5), (1000, 1.5), (1100, 1.5)]}


def test_a_counter_may_follow_the_values_of_its_step():
    log = (f"mean_reward: {n}.5\ntimesteps_total: {n}00" for n in (1, 2, 3))
    assert series_of(*log) == {"mean_reward": [(100, 1.5), (200, 2.5), (300, 3.5)]}


@pytest.mark.parametrize("counter", ["step", "epoch"])
def test_what_two_handlers_print_is_one_point(counter):
    log = (f"{prefix}{counter} {n} loss 1.5" for n in (1, 2, 3) for prefix in ("", "INFO:fit:"))
    assert series_of(*log) == {"loss": [(1, 1.5), (2, 1.5), (3, 1.5)]}


@pytest.mark.parametrize(
    "table",
    [
        "#  step  loss  lr\n1  2.5  0.1\n2  1.5  0.1",
        "epoch  loss  cp  dur\n-----  ----\n1  2.5  +  0.1\n2  1.5     0.1",
        "Step  loss  Test loss\n1  [2.5e+00]  []\n2  [1.5e+00]",
    ],
)
def test_a_table_may_have_a_comment_for_a_header_and_marks_or_lists_for_cells(table):
    assert series_of(table)["loss"] == [(1, 2.5), (2, 1.5)]


def test_each_term_in_a_cell_is_a_series():
    assert series_of("Step  loss", "1  [2.5e+00, 5.0e-01]") == {"loss 1": [(1, 2.5)], "loss 2": [(1, 0.5)]}


def test_a_row_in_a_bar_is_training_whatever_its_columns_are_called():
    rows = "".join(bar(n, 2, label=f"  0/9  3.5G  0.{n}5  0.5: ") for n in (1, 2))
    assert series_of("Epoch  gpu_mem  box  cls", rows)["box"] == [(1, 0.15), (2, 0.25)]


def test_rows_with_no_header_are_read_if_they_say_that_they_are_trainings():
    log = ("train 000 2.5 10.5", "train 050 1.5 20.5", "valid 000 1.75 15.5")
    assert series_of(*log) == {
        "value 1": [(0, 2.5), (50, 1.5)],
        "value 2": [(0, 10.5), (50, 20.5)],
        "val_value 1": [(50, 1.75)],
        "val_value 2": [(50, 15.5)],
    }


def test_a_line_with_no_counter_is_an_echo_if_even_its_time_is_the_same():
    log = (f"2031-05-06 07:08:0{n},125 loss {n}.5" for n in (1, 1, 2, 2))
    assert series_of(*log) == {"loss": [(1, 1.5), (2, 2.5)]}


@pytest.mark.parametrize(("counts", "steps"), [((20, 45, 90), [20, 45, 90]), ((20, 45, 30), [1, 2, 3])])
def test_steps_beside_an_episode_count_only_if_they_keep_rising(counts, steps):
    run = read(lines(*(f"episode {n} steps {count} reward 1.5" for n, count in enumerate(counts, 1)))).run
    assert steps_of(run, "reward") == steps


def test_a_first_value_that_is_none_at_first_makes_no_other_kind_of_line():
    log = (f"step {n} loss 1.5\nmax_acc: {top}, val_loss: {n}.5" for n, top in enumerate((None, 0.5, 0.5), 1))
    assert series_of(*log)["val_loss"] == [(1, 1.5), (2, 2.5), (3, 3.5)]


def test_an_epochs_time_is_not_a_steps():
    log = (f"epoch {n} batch 5/5 loss 1.5\nepoch {n} loss 1.25 time: 9{n}.5s" for n in (1, 2))
    assert list(series_of(*log)) == ["loss", "loss (epoch)", "time (epoch)"]


def test_scores_under_an_evaluations_last_batch_are_its_own():
    log = ("epoch 1 [10/10] loss 1.5 top1 50.5", "Test: [1/2] top1 40.5", " * top1 45.5")
    assert series_of(*log)["val_top1"] == [(10, 45.5)]


def test_any_value_under_each_epochs_heading_is_a_series():
    log = (f"Epoch {n}\nenergy: {n}.5" for n in range(1, 5))
    assert series_of(*log) == {"energy": [(1, 1.5), (2, 2.5), (3, 3.5), (4, 4.5)]}


def test_a_counter_may_stand_between_the_values_of_its_step():
    log = (f"eval_loss = {n}.5\nglobal_step = {n}0\nloss = {n}.25" for n in (1, 2, 3))
    assert series_of(*log) == {
        "eval_loss": [(10, 1.5), (20, 2.5), (30, 3.5)],
        "loss": [(10, 1.25), (20, 2.25), (30, 3.25)],
    }


def test_a_gpu_in_brackets_is_a_rank():
    log = (f"[GPU{gpu}] step {n} loss {gpu}.5" for n in (1, 2) for gpu in (0, 1))
    assert read(lines(*log)).run.series("loss") == [(1, 0.5), (2, 0.5)]


def test_a_header_in_a_bar_may_name_a_range_of_overlaps():
    header = bar(1, 1, label="  Class  Images  P  R  mAP@.5  mAP@.5:.95: ")
    log = ("step 9 loss 1.5", header, "  all  128  0.75  0.5  0.625  0.25")
    assert series_of(*log)["val_mAP@.5:.95"] == [(9, 0.25)]


@pytest.mark.parametrize(
    "prefix",
    [
        "2031-05-06 07:08:09,123 - fit.core - INFO - ",
        "2031-05-06 07:08:09.123 | INFO     | __main__:fit:88 - ",
        "[05/06 07:08:09 fit]: ",
        "INFO 07:08:09.123 [fit.py:8] ",
        "12.5s\t17\t",
        "2031-05-06T07:08:09Z [ Tue May  6 07:08:09 2031 ] ",
    ],
)
@pytest.mark.parametrize(
    "log",
    [
        ("epoch  loss  acc", "3  2.5  0.25", "6  1.5  0.5"),
        ("| loss | 2.5 |", "| step | 3 |", "----", "| loss | 1.5 |", "| step | 6 |"),
        ("[3/9] loss 2.5", "[6/9] loss 1.5"),
    ],
)
def test_a_prefix_changes_nothing(prefix, log):
    assert series_of(*(prefix + line for line in log))["loss"] == [(3, 2.5), (6, 1.5)]


def test_a_shorter_loop_of_steps_within_the_epoch_is_its_evaluation():
    log = (f"Epoch {n}\nstep 30/60 loss 2.5\nstep 60/60 loss 1.5\nstep 8/8 loss 0.{n}" for n in (1, 2))
    run = read(lines(*log)).run
    assert (steps_of(run, "loss"), run.series("val_loss")) == ([30, 60, 90, 120], [(60, 0.1), (120, 0.2)])


def test_a_total_may_be_the_last_index():
    log = (f"epoch {epoch} step {step}/1 loss 1.5" for epoch in (0, 1) for step in (0, 1))
    assert steps_of(read(lines(*log)).run, "loss") == [0, 1, 2, 3]


def test_a_setting_named_epoch_is_not_the_first_epoch():
    epochs = (bar(1, 2, ", loss=1.5") + bar(2, 2, ", loss=1.5") + f"\nEpoch {n} acc 0.5" for n in (0, 1))
    assert steps_of(read(lines("batch size: 50, epoch: 30", *epochs)).run, "loss") == [1, 2, 3, 4]


def test_epochs_may_pass_within_one_bar():
    log = (bar(n, 900, ", loss=1.5") + f"\nEpoch: {n}" for n in (1, 3, 5))
    run = read(lines(*log)).run
    assert (steps_of(run, "loss"), run.total_steps) == ([1, 3, 5], 900)


@pytest.mark.parametrize(
    "epoch",
    [
        "loss: {0}.5\nValidation\nloss: {0}.75",
        "| split | loss | acc |\n| train | {0}.5 | 0.5 |\n| val | {0}.75 | 0.5 |",
        "       loss  acc\ntrain  {0}.5  0.5\nval  {0}.75  0.5",
    ],
)
def test_a_heading_or_a_rows_first_cell_may_say_which_data_was_used(epoch):
    series = series_of(*(f"Epoch {n}\n{epoch.format(n)}" for n in (1, 2)))
    assert (series["loss"], series["val_loss"]) == ([(1, 1.5), (2, 2.5)], [(1, 1.75), (2, 2.75)])


def test_bars_near_their_end_are_not_one_bar_that_spans_epochs():
    log = (f"Epoch: {epoch}\n" + bar(count, 20, ", loss=1.5") for epoch, count in ((1, 18), (3, 19)))
    assert steps_of(read(lines(*log)).run, "loss") == [18, 59]


def test_values_take_the_nearest_of_two_lines_that_give_only_a_step():
    block = "t_env: {early} / 900\nthe recent stats | t_env: {late}\nloss: 0.{late} reward: 1.5\n"
    log = "".join(block.format(early=10 * n, late=10 * n + 5) for n in range(1, 5))
    assert steps_of(read(log).run, "loss") == [15, 25, 35, 45]


def test_a_cycle_of_plain_values_takes_the_step_that_heads_it():
    log = "".join(f"REPORT\n  Batch = {n}00\n  alpha = 0.{n}\n  Fit = {n}.5%\n" for n in range(1, 7))
    assert steps_of(read(log).run, "Fit") == [100, 200, 300, 400, 500, 600]


def test_a_line_whose_words_change_while_its_count_goes_on_stays_one_series():
    log = lines(*(f"[{'warm' if n < 3 else 'main'}] step {n} loss 0.{n} lr 0.5" for n in range(1, 5)))
    assert steps_of(read(log).run, "loss") == [1, 2, 3, 4]


def test_two_lines_with_other_words_at_the_same_steps_stay_apart():
    log = lines(*(f"[{net}] step {n} loss 0.{n} lr 0.5" for n in (1, 2) for net in ("actor", "critic")))
    assert steps_of(read(log).run, "loss (critic)") == [1, 2]


def test_plain_values_after_a_count_of_an_unknown_name_are_series():
    log = lines(*(f"sweep={n} utility={n}.5" for n in range(12)))
    assert [value for _, value in read(log).run.series("utility")] == [n + 0.5 for n in range(12)]


def test_the_moves_of_one_episode_do_not_set_the_step():
    episodes = [f"Episode {n}, reward: {n}.5" for n in range(1, 7)]
    moves = [f"Step {n}: reward = 0.5" for n in range(1, 20)]
    assert steps_of(read(lines(*episodes[:4], *moves, *episodes[4:], *moves)).run, "reward") == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]


def test_full_bars_on_lines_of_their_own_are_one_epoch_after_another():
    log = "\n".join(bar(4, 4, f", loss={loss}") for loss in (2.5, 2.5, 1.5, 0.5))
    assert read(log).run.series("loss") == [(4, 2.5), (8, 1.5), (12, 0.5)]


def test_an_epochs_second_line_is_the_evaluation_that_was_announced():
    block = "epoch: {n}, loss: 0.{n}\ntesting in eval mode…\nepoch: {n}, loss: 1.{n}\n"
    run = read("".join(block.format(n=n) for n in (1, 2))).run
    assert run.all_series == {"loss": [(1, 0.1), (2, 0.2)], "val_loss": [(1, 1.1), (2, 1.2)]}


def test_best_results_are_a_series_only_where_the_log_has_nothing_else():
    saved = [f"Saving model at epoch {n} with loss: 0.{n}" for n in (1, 4, 7)]
    assert series_of(*saved) == {"loss": [(1, 0.1), (4, 0.4), (7, 0.7)]}
    assert series_of(*saved, "epoch 8 loss 0.5") == {"loss": [(8, 0.5)]}


def test_a_whole_value_is_a_point_of_the_series_that_it_continues():
    assert series_of("loss: 2.5", "loss: 2.25", "loss: 2") == {"loss": [(1, 2.5), (2, 2.25), (3, 2)]}


def test_the_usual_line_may_be_marked_as_the_best():
    log = (f"{'[NEW BEST] ' * (n != 2)}Epoch {n}: loss=0.{n}, val_loss=0.5, time=1.5s" for n in (1, 2, 3))
    assert series_of(*log)["loss"] == [(1, 0.1), (2, 0.2), (3, 0.3)]


def test_a_bar_that_counts_the_epochs_is_not_multiplied_by_them():
    draws = (bar(n + done, 200, ", loss=1.5", f"Epoch {n}: ") for n in range(5) for done in (0, 1))
    assert steps_of(read("".join(draws) + "\n").run, "loss") == [0, 1, 2, 3, 4, 5]
    draws = (
        bar(n + done, 200, ", loss=1.5", f"Epoch {n}: ") for n in range(5) for done in (0, 1) if n + done
    )
    assert steps_of(read("".join(draws) + "\n").run, "loss") == [1, 2, 3, 4, 5]


def test_the_steps_in_an_epochs_summary_may_be_its_length():
    log = lines(*(f"Epoch: {n}, Steps: 64 | Train Loss: 0.{n} Vali Loss: 1.{n}" for n in range(1, 6)))
    assert steps_of(read(log).run, "Train Loss") == [1, 2, 3, 4, 5]


def test_a_line_under_a_bar_over_the_epochs_keeps_its_own_epoch():
    log = "".join(f"{bar(n, 9)}Epoch {n + 1}, loss: 0.{n + 1}\n" for n in range(4))
    assert steps_of(read(log).run, "loss") == [1, 2, 3, 4]


def test_a_bar_at_zero_gives_a_point_only_if_its_loss_is_new():
    def points(first):
        redraws = ((1, 2.5), (2, 2.25), (0, first), (1, 1.5))
        return read("".join(bar(n, 2, f", loss={loss}") for n, loss in redraws)).run.series("loss")

    assert points(2.25) == [(1, 2.5), (2, 2.25), (3, 1.5)]
    assert points(1.75) == [(1, 2.5), (2, 2.25), (2, 1.75), (3, 1.5)]


def test_an_epochs_final_values_take_the_step_of_its_end():
    epoch = "\n".join(
        f"Train: [{{0}}/9] {rest}"
        for rest in ("Step 4/8 loss 2.{0}", "Step 8/8 loss 1.{0}", "Final acc 0.{0}")
    )
    assert steps_of(read(lines(*map(epoch.format, (1, 2, 3)))).run, "Final acc") == [8, 16, 24]


def test_scores_by_the_dozen_do_not_set_the_pace():
    log = lines(
        *(f"recall: 0.{n}{k}" if k < 5 else f"Epoch: {n} | loss: 1.{n}" for n in (1, 2, 3) for k in range(6))
    )
    assert steps_of(read(log).run, "loss") == [1, 2, 3]


def test_an_evaluation_before_the_first_heading_does_not_shift_the_epochs():
    log = lines("val loss: 2.5", *(f"Epoch {n}\ntrain loss: 1.{n}\nval loss: 2.{n}" for n in range(3)))
    assert steps_of(read(log).run, "train loss") == [0, 1, 2]


@pytest.mark.parametrize("between", [" ", "\n"])
def test_a_resume_that_repeats_one_epoch_does_not_shift_the_later_ones(between):
    before, after = (
        [f"Epoch: {n}{between}loss: {whole}.{n}" for n in epochs]
        for whole, epochs in ((2, (1, 2, 3)), (1, (3, 4)))
    )
    assert steps_of(read(lines(*before, "Resuming from checkpoint", *after)).run, "loss") == [1, 2, 3, 3, 4]


def test_a_full_bar_that_is_given_the_next_epochs_number_is_not_that_epochs_end():
    redraws = [(0, 5, 0.9), (0, 10, 0.8), (1, 10, 0.8), (1, 5, 0.7), (1, 10, 0.6), (2, 10, 0.6), (2, 5, 0.5)]
    log = "".join(bar(count, 10, f", loss={loss}", f"Epoch {epoch}: ") for epoch, count, loss in redraws)
    assert read(log).run.series("loss") == [(5, 0.9), (10, 0.8), (15, 0.7), (20, 0.6), (25, 0.5)]


def test_last_redraws_are_counted_on_where_the_epoch_is_named_only_after_each():
    log = (line for n in (1, 2, 3) for line in (bar(9, 9, f", loss=0.{n}"), f"epoch {n}, val loss 1.{n}"))
    assert steps_of(read(lines(*log)).run, "loss") == [9, 18, 27]


def test_an_unchanged_rate_stays_with_its_epoch():
    log = (line for n in range(1, 7) for line in (f"Epoch {n}/6", f"loss: 1.{n}", "lr: 0.001"))
    assert steps_of(read(lines(*log)).run, "lr") == [1, 2, 3, 4, 5, 6]


def test_a_bare_val_under_trainings_own_count_is_a_series():
    log = (line for n in range(1, 7) for line in (f"[{n}00/900] loss 1.{n}", f"[{n}00/900] val 2.{9 - n}"))
    assert steps_of(read(lines(*log)).run, "val") == [100, 200, 300, 400, 500, 600]


def test_a_bar_may_get_its_loss_before_its_epoch():
    log = "".join(
        bar(0, 2, f", loss=0.{n}")
        + "".join(bar(at, 2, f", loss=0.{n}{at}", f"Epoch {n}: ") for at in (0, 1, 2))
        for n in (1, 2, 3)
    )
    assert steps_of(read(log).run, "loss")[-1] == 6


def test_a_summary_under_a_wiped_bar_belongs_to_the_epoch_that_ended():
    epochs = (
        bar(1, 2, label=f"Epoch {n}: ")
        + bar(2, 2, label=f"Epoch {n}: ")
        + f"\r{' ' * 40}\rEpoch {n}: loss 1.{n}\n"
        for n in (1, 2, 3)
    )
    assert steps_of(read(*epochs).run, "loss") == [2, 4, 6]


def test_an_evaluation_that_opens_with_a_size_keeps_its_step():
    log = (line for n in range(1, 7) for line in (f"step {n}0 loss 1.{n}", f"600 Test Acc = 5{n}.5%"))
    assert steps_of(read(lines(*log)).run, "Test Acc") == [10, 20, 30, 40, 50, 60]


def test_kerass_evaluation_after_early_stopping_is_not_training():
    log = (line for n in (1, 2, 3) for line in (f"Epoch {n}/9", f"50/50 - 3s - loss: 1.{n}"))
    run = read(lines(*log, "Epoch 3: early stopping", "8/8 - 0s - loss: 0.5")).run
    assert steps_of(run, "loss") == [50, 100, 150]


@pytest.mark.parametrize("length", [12, 40])
def test_lines_of_several_names_may_share_an_unnamed_count(length):
    log = (
        line
        for n in range(length)
        for line in [f"{n} val 5.{99 - n}", f"{n} hella 0.{20 + n}"] * (n % 5 == 0)
        + [f"{n} train 4.{99 - n}"]
    )
    run = read(lines(*log)).run
    assert (steps_of(run, "train"), steps_of(run, "hella")) == (
        list(range(length)),
        list(range(0, length, 5)),
    )


def test_a_nested_bar_that_is_described_anew_while_full_begins_no_epoch():
    redraws = [(1, 2.5), (2, 2.5), (2, 1.5), (3, 1.5), (3, 0.5)]
    run = read(lines(*(bar(count, 3, label=f"Loss: {loss}: ") for count, loss in redraws))).run
    assert run.series("Loss") == [(1, 2.5), (2, 1.5), (3, 0.5)]


def test_the_iterations_of_a_nested_call_are_not_the_runs_total():
    settings = ["'eval': EvalArgs(interval=6,", " " * 17 + "max_iters=100,"]
    assert not read(lines(*settings, "step 1 loss 2.5", "step 2 loss 1.5")).run.total_steps


@pytest.mark.parametrize(
    "heading", ["* Epoch ({epoch}/8)", "Running evaluation for step: {step}, epoch: {epoch}"]
)
def test_a_count_that_outlasts_two_epochs_is_of_the_whole_run(heading):
    log = ["epochs: 8", "Epoch 0"]
    for epoch in (1, 2, 3):
        log += [bar(epoch * 10 - back, 80, ", loss=0.5") for back in (5, 0)]
        log.append(heading.format(epoch=epoch, step=epoch * 10))
    assert read(lines(*log)).run.total_steps == 80
