import pytest

from tests.parsers.text.reading import bar, lines, read, steps_of


def steps(*numbers):
    return lines(*(f"step {number} loss 1.{number}" for number in numbers))


def steps_by_run(log):
    return {key: steps_of(run, "loss") for key, run in read(log).runs.items()}


def names(log):
    return [run.name for run in read(log).runs.values()]


def test_going_back_to_the_start_is_a_new_run_and_going_back_less_far_is_a_resume():
    assert steps_by_run(steps(1, 2, 3, 2, 3, 1, 2)) == {"": [1, 2, 3, 2, 3], "2": [1, 2]}


def test_a_log_that_begins_with_a_resume_can_resume_from_there_again():
    log = steps(51, 52) + "Resuming from checkpoint step_50.pt\n" + steps(51)
    assert steps_by_run(log) == {"": [51, 52, 51]}


def test_a_resume_in_an_earlier_epoch_goes_back_to_that_epochs_steps():
    log = (f"epoch {epoch} batch {batch}/10 loss 1.5" for epoch in (1, 2, 3, 2) for batch in (5, 10))
    assert steps_by_run(lines(*log)) == {"": [5, 10, 15, 20, 25, 30, 15, 20]}


def test_a_bar_that_fills_and_starts_again_is_the_next_epoch():
    assert steps_by_run("".join(bar(n, 3, ", loss=1.5") for n in (1, 2, 3, 0, 1))) == {"": [1, 2, 3, 4]}


def test_what_opens_the_next_run_goes_with_it():
    log = "".join(
        f"width: {n}\ndepth: 2\nstep 0 val loss {n}.5\n{steps(1, 2, 3)}wall: {n}0\n" for n in (1, 2)
    )
    first, second = read(log).runs.values()
    assert (first.facts, first.series("val loss")) == ({"width": 1, "depth": 2, "wall": 10}, [(0, 1.5)])
    assert (second.facts, second.series("val loss")) == ({"width": 2, "depth": 2, "wall": 20}, [(0, 2.5)])
    assert (first.name, second.name) == ("width=1", "width=2")


def test_runs_are_named_from_their_headings_and_keep_their_command():
    log = f"tiny (a try):\npython fit.py --max-steps 2\nold:\n{steps(1, 2)}new:\n{steps(1, 2)}"
    assert names(log) == ["tiny old", "tiny new"]
    for run in read(log).runs.values():
        assert (run.facts, run.total_steps) == ({"command": "python fit.py --max-steps 2"}, 2)


def test_a_lone_run_takes_no_name_from_a_heading():
    assert names("Progress:\n" + steps(1, 2)) == [None]


def test_without_counters_the_opening_lines_tell_of_a_new_run():
    cycle = "load 0.5 seconds\nsolve 1.5 seconds\n" * 5
    closing = "9.5 seconds\nLoss went from 3.5 to 0.5\n"
    log = "".join(f"Fused: {fused} Threads: 4\n{cycle}{closing}" for fused in (False, True))
    assert names(log) == ["Fused=False", "Fused=True"]
    closing_facts = {"total time (s)": 9.5, "first loss": 3.5, "last loss": 0.5}
    assert all(closing_facts.items() <= run.facts.items() for run in read(log).runs.values())


def test_what_is_said_once_is_a_fact():
    closing = "{'train_runtime': 9.5, 'train_loss': 1.25, 'epoch': 1.0}\nbest loss: 0.5\n"
    run = read(f"lr: 0.01\nTotal params: 1,200\n{steps(1, 2)}{closing}").run
    assert list(run.points) == ["loss"]
    assert run.facts == {
        "lr": 0.01,
        "Total params": 1200,
        "parameters": 1200,
        "train_runtime": 9.5,
        "train_loss": 1.25,
        "best loss": 0.5,
    }


def test_a_list_of_shapes_gives_the_number_of_parameters():
    run = read("[torch.Size([8, 4]), torch.Size([8]), torch.Size([2, 8]), torch.Size([2])]\n").run
    assert (run.points, run.facts) == ({}, {"parameters": 58, "tensors": 4})


@pytest.mark.parametrize(
    "junk",
    [
        "Started worker with pid {n}, listening on port 80{n}",
        "Downloading numpy-1.{n}.0-cp311.whl (1{n}.5 MB)",
        "  (dropout{n}): Dropout(p=0.{n}, inplace=False)",
        "    if step % {n} == 0 and loss > 0.5:",
        "    loss = criterion(out, y) * 0.{n}",
        "tensor([[0.{n}, 0.25], [0.5, 0.75]])",
        "dense_{n} (Dense)   (None, 128)   {n}12",
        "blocks.0.weight lr=0.00{n} weight_decay=0.05",
        "Map:  {n}%|█  | {n}/900 [00:01<00:09, 95.5 examples/s]",
        "Namespace(lr=0.{n}, loss_weight=0.5, epochs=3)",
        "  {n} conv  64  3 x 3/ 1  208 x 208 x 32 ->  208 x 208 x 64 1.{n} BF",
        "wandb:   loss {n}.5",
        "   macro avg       0.{n}      0.74      0.74       512",
    ],
)
def test_no_metric_comes_of(junk):
    assert read(lines(*(junk.format(n=n) for n in range(1, 40)))).run.points == {}


def test_a_notice_knows_its_step_and_an_error_gives_no_fact():
    trouble = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    f(k=2)\nKeyError: width\n'
    run = read(steps(1, 2) + trouble).run
    assert [(notice.kind, notice.place.step, notice.place.line) for notice in run.notices] == [
        ("crash", 2, 6)
    ]
    assert run.facts == {}


def test_a_second_launch_is_no_epoch_whatever_its_opening_lines_say():
    opening = "width: 3\ndepth: 2\n"
    assert steps_by_run(f"{opening}{steps(1, 2)}{opening}epoch: 2\n{steps(1, 2)}") == {
        "": [1, 2],
        "2": [1, 2],
    }


def test_a_global_step_that_starts_over_is_a_new_run_even_after_an_epoch():
    launch = "global step 5 loss 2.5\nglobal step 10 loss 1.5\nEpoch 1 done\n"
    assert steps_by_run(launch * 2) == {"": [5, 10], "2": [5, 10]}


def test_a_script_that_starts_over_in_other_words_is_a_new_run():
    log = (f"{word}: step {n} loss 1.5 acc 0.5" for word in ("pretrain", "finetune") for n in (1, 50))
    assert steps_by_run(lines(*log)) == {"": [1, 50], "2": [1, 50]}


def test_settings_printed_again_at_each_resume_stay_facts():
    run = read("".join(f"lr: 0.01\n{steps(n, n + 1, n + 2, n + 3)}" for n in (1, 3, 5, 7))).run
    assert (list(run.points), run.facts) == (["loss"], {"lr": 0.01})


def test_a_job_that_comes_back_in_the_next_epoch_goes_on_counting():
    log = "".join(f"width: 3\ndepth: 2\nEpoch {epoch}\n{steps(1, 2)}" for epoch in (1, 2))
    assert steps_by_run(log) == {"": [1, 2, 3, 4]}


def test_a_launch_that_leaves_out_step_0_is_still_a_new_run():
    assert list(steps_by_run(steps(*range(0, 200, 10), 10, 20))) == ["", "2"]


def test_a_benchmark_that_is_run_once_gives_a_fact():
    run = read(steps(1, 2) + "Evaluating: quiz (5-shot, type: choice)... accuracy: 0.25\n").run
    assert (list(run.points), run.facts["val_accuracy"]) == (["loss"], 0.25)


def test_a_launch_that_died_after_its_first_line_is_a_run_of_its_own():
    log = "".join(f"width: 3\ndepth: 2\n{launch}" for launch in (steps(0), steps(0, 1)))
    assert steps_by_run(log) == {"": [0], "2": [0, 1]}


@pytest.mark.parametrize("line", ["search: epoch {0} tr_loss 1.5", "epoch {0} step {0}0 tr_loss 1.5"])
def test_epochs_that_start_over_in_a_new_kind_of_line_are_a_new_run(line):
    log = [*map(line.format, range(1, 9)), "epoch 1 loss 2.5", "epoch 2 loss 1.5"]
    assert [list(run.points) for run in read(lines(*log)).runs.values()] == [["tr_loss"], ["loss"]]


def test_settings_printed_again_by_a_job_that_carries_straight_on_stay_facts():
    run = read("".join(f"width: 3\ndepth: 2\ndecay: 0.99\n{steps(n, n + 1)}" for n in (1, 3, 5, 7))).run
    assert (list(run.points), run.facts["decay"]) == (["loss"], 0.99)


def test_the_heading_of_the_first_epoch_starts_a_new_run_and_that_of_a_later_one_a_resume():
    log = (f"Epoch {epoch}/9\nloss: 1.5{n}" for n, epoch in enumerate((0, 1, 2, 3, 2, 3, 0, 1)))
    assert steps_by_run(lines(*log)) == {"": [0, 1, 2, 3, 2, 3], "2": [0, 1]}


def test_a_number_in_brackets_that_starts_over_is_a_new_run():
    assert steps_by_run(lines(*(f"[{n}] loss=1.5" for n in (10, 20, 10, 20)))) == {
        "": [10, 20],
        "2": [10, 20],
    }


def test_a_false_start_does_not_cost_an_opening_number_its_place_as_the_step():
    counts = [0, 10, *range(0, 200, 10)]
    assert steps_by_run(lines(*(f"{n} | loss 1.5" for n in counts))) == {"": [0, 10], "2": counts[2:]}


@pytest.mark.parametrize(("epoch", "ending"), [("", "Training complete\n"), (", 'epoch': 0.5", "")])
def test_a_full_bar_that_starts_again_is_a_new_run_if_it_was_the_whole_runs(epoch, ending):
    launch = "".join(bar(n, 2) + f"{{'loss': {n}.5{epoch}}}\n" for n in (1, 2)) + ending + bar(2, 2)
    assert steps_by_run(launch * 2) == {"": [1, 2], "2": [1, 2]}


def test_a_launch_of_one_line_is_a_run_once_an_earlier_launch_has_shown_the_pattern():
    log = lines(*(f"epoch {epoch} loss {n}.5" for n, epoch in enumerate((1, 2, 3, 1, 1, 2))))
    assert steps_by_run(log) == {"": [1, 2, 3], "2": [1], "3": [1, 2]}


def test_what_is_printed_between_the_first_two_losses_is_no_opening_setting():
    step = "loss: {n}.5, lr: 0.5, entropy: 0.25\nprompt: why\nright: 4{n}\nwrong: 5{n}\n"
    log = "".join(
        step.format(n=n) if n % 4 == 0 else step.format(n=n).partition("\n")[0] + "\n" for n in range(9)
    )
    assert steps_by_run(log) == {"": list(range(1, 10))}


def test_an_inner_loop_that_counts_from_its_start_again_begins_no_run():
    samples = lines(*(f"gen[{n}] reward={n}.5" for n in range(4)))
    assert steps_by_run(steps(*range(1, 21)) + samples + samples + steps(21)) == {"": list(range(1, 22))}


def test_steps_that_close_a_line_and_do_not_keep_rising_are_no_counter():
    log = lines(
        *(f"loss: 0.{n} | reward: 1.5 | steps: {length}" for n, length in enumerate((20, 31, 45, 18, 12, 33)))
    )
    assert steps_by_run(log) == {"": [1, 2, 3, 4, 5, 6]}


def test_the_first_epoch_again_with_another_length_is_a_new_run():
    log = lines(*(f"epoch {e} batch {n}/{n} loss 1.5" for n in (10, 12) for e in (1, 2, 3)))
    assert steps_by_run(log) == {"": [10, 20, 30], "2": [12, 24, 36]}


def test_going_back_almost_to_the_start_is_a_new_run_unless_the_log_says_that_it_resumes():
    assert steps_by_run(steps(1, 500, 1000, 10)) == {"": [1, 500, 1000], "2": [10]}
    log = steps(1, 500, 1000) + "Resuming from checkpoint step_9.pt\n" + steps(10)
    assert steps_by_run(log) == {"": [1, 500, 1000, 10]}


def epochs(*numbers):
    return lines(*(f"epoch {number} loss 1.{line}" for line, number in enumerate(numbers)))


def test_a_first_line_that_comes_twice_is_two_launches_if_no_later_line_does():
    assert steps_by_run(epochs(1, 1, 1, 2, 3, 4)) == {"": [1], "2": [1], "3": [1, 2, 3, 4]}
    assert len(steps_by_run(epochs(1, 1, 2, 2, 3, 3, 4, 4))) == 1


def test_an_error_after_a_false_start_goes_to_the_launch_that_had_it():
    log = epochs(1, 1, 2) + "RuntimeError: CUDA out of memory.\n" + epochs(3, 4)
    assert [len(run.notices) for run in read(log).runs.values()] == [0, 1]


def test_the_first_epochs_heading_again_is_a_new_launch_unless_every_heading_comes_twice():
    def lengths(*epochs):
        log = "".join(f"EPOCH {n}\n" + lines(*(f"loss: 0.{n}{k}" for k in range(4))) for n in epochs)
        return [len(steps) for steps in steps_by_run(log).values()]

    assert (lengths(0, 0, 1, 2, 3), lengths(0, 0, 1, 1, 2, 2, 3, 3)) == ([4, 16], [32])


def test_short_launches_of_episodes_are_told_apart():
    log = lines(*(f"episode {n} reward 1.{n} steps 200" for n in (1, 2, 1, 2, 3, 1, 2)))
    assert [steps_of(run, "reward") for run in read(log).runs.values()] == [[1, 2], [1, 2, 3], [1, 2]]


def test_the_first_stage_again_after_a_second_is_a_new_launch():
    launch = epochs(1, 2, 3, 4) + lines(*(f"refining iteration {n} loss 0.{n}" for n in range(1, 6)))
    assert len(read(launch * 2).runs) == 2


def test_loops_after_the_training_start_no_run():
    log = epochs(*range(1, 20)) + lines(*(f"step {n}0: drift=0.{n}" for n in (1, 2, 3) * 3))
    assert steps_by_run(log) == {"": list(range(1, 20))}


def test_launches_of_one_epoch_are_told_from_a_heading_above_every_line():
    def log(*numbers):
        return lines(*(f"Epoch {number}/9\n- loss: 1.{line}" for line, number in enumerate(numbers)))

    assert steps_by_run(log(1, 1, 1, 2, 3, 4)) == {"": [1], "2": [1], "3": [1, 2, 3, 4]}
    assert len(steps_by_run(log(1, 1, 1, 2, 2, 2, 3, 3, 3))) == 1


def test_what_a_new_launch_prints_before_its_first_loss_goes_with_it():
    log = lines(*(f"Epoch {n}/4\nlr: 0.{n}\nloss: 1.{n}" for n in (1, 2, 3, 4) * 2))
    assert [steps_of(run, "lr") for run in read(log).runs.values()] == [[1, 2, 3, 4]] * 2


def test_a_bar_within_a_bar_starts_no_run():
    inner = "".join(bar(n, 40, label="Epoch: ") for n in (0, 20, 40))
    log = "".join(bar(n, 9, f", loss=1.{n}", "Training: ") + "\n" + inner + "\n" for n in range(1, 5))
    assert steps_by_run(log) == {"": [1, 2, 3, 4]}


def test_the_line_that_opens_an_epoch_goes_with_the_launch_that_it_opens():
    epochs = (1, 2, 1, 2, 3)
    log = lines(*(f"Epoch {e} of 9 took 4{n}.5s\n  training loss: 1.{n}" for n, e in enumerate(epochs)))
    runs = read(log).runs.values()
    assert [steps_of(run, "time") for run in runs] == [[1, 2], [1, 2, 3]]
    assert [steps_of(run, "training loss") for run in runs] == [[1, 2], [1, 2, 3]]


def test_an_opening_learning_rate_goes_with_its_launch():
    launch = lines(*(f"lr: 0.{9 - n}\nstep {n} loss 1.{n}" for n in (1, 2, 3)))
    for run in read(launch * 2).runs.values():
        assert [value for _, value in run.series("lr")] == [0.8, 0.7, 0.6]


def test_a_heading_with_a_value_shows_a_launch_that_ended_in_its_first_epoch():
    epochs = (0, 0, 1, 2, 3)
    log = lines(
        *(f"[Epoch {e}] lr: 0.5\n[5/10] loss: 2.{n}\n[10/10] loss: 1.{n}" for n, e in enumerate(epochs))
    )
    assert [len(steps) for steps in steps_by_run(log).values()] == [2, 8]


def test_another_number_of_epochs_in_the_first_epoch_is_another_launch():
    log = lines(*(f"epoch 0/{total} loss 1.{n}" for n, total in enumerate((5, 5, 5, 9, 9))))
    assert [len(steps) for steps in steps_by_run(log).values()] == [3, 2]


def test_a_launch_whose_lines_come_at_uneven_steps_need_not_begin_at_the_same_one():
    assert steps_by_run(steps(86, 159, 340, 700, 95, 170)) == {"": [86, 159, 340, 700], "2": [95, 170]}


def test_a_closing_test_that_calls_itself_the_first_epoch_is_no_point():
    log = lines(*(f"epoch {n} loss 1.{n}\nepoch {n} ndcg 0.{n + 1}" for n in range(4)), "epoch 0 ndcg 0.25")
    assert read(log).run.series("ndcg") == [(0, 0.1), (1, 0.2), (2, 0.3), (3, 0.4)]


def test_the_last_epochs_of_a_series_of_tasks_are_one_run():
    tasks = ((0, 20), (1, 8), (2, 8), (0, 20), (1, 8))
    log = lines(*(f"Task {task}, Epoch {n}/{n} => loss 0.{task + 1}" for task, n in tasks))
    assert steps_by_run(log) == {"": [20, 28, 36], "2": [20, 28]}


def test_steps_that_begin_again_with_each_episode_are_one_run():
    log = lines(*(f"Episode {e}, Step {n}: loss 0.{n}" for e in (1, 2) for n in range(1, 21)))
    assert steps_by_run(log) == {"": list(range(1, 41))}


def test_an_episodes_length_on_a_line_of_its_own_is_not_the_step():
    log = lines(
        *(f"Episode: {n}\nSteps: {length}\nloss: 0.{n}" for n, length in enumerate((30, 50, 20, 40), 1))
    )
    assert steps_by_run(log) == {"": [1, 2, 3, 4]}


def test_a_count_that_stands_still_while_the_epoch_rises_is_no_relaunch():
    assert len(read(lines(*(f"epoch=0.{n} updates=50 loss=1.{n}" for n in range(1, 9)))).runs) == 1


def test_steps_that_outlast_several_episodes_begin_again_only_in_a_new_run():
    launch = "".join(steps(n) + f"Episode {n}: reward 2.{n}\n" for n in (1, 2, 3))
    assert steps_by_run(launch * 2) == {"": [1, 2, 3], "2": [1, 2, 3]}


def test_a_log_that_begins_with_a_resume_can_resume_from_just_after_there():
    log = steps(100, 110, 900, 910) + "Resuming from checkpoint step_110.pt\n" + steps(120)
    assert steps_by_run(log) == {"": [100, 110, 900, 910, 120]}


def test_steps_that_begin_again_after_each_episodes_line_are_one_run():
    log = "".join(steps(1, 2, 3) + f"Episode {n}: reward 2.{n}\n" for n in (1, 2, 3))
    assert steps_by_run(log) == {"": list(range(1, 10))}


def test_a_count_that_reached_its_total_and_begins_early_again_is_a_new_run():
    log = (
        f"step {n}/{total} loss 0.5{n}"
        for total, every in ((6, 1), (30, 5))
        for n in range(every, total + 1, every)
    )
    assert len(read(lines(*log)).runs) == 2


def losses(*values):
    return lines(*(f"loss: {value}" for value in values))


def test_with_no_counter_the_first_line_and_the_first_loss_again_are_a_new_run():
    launch = "Using device cpu\n" + losses(2.5, 1.5, 0.5)
    assert steps_by_run(launch * 2) == {"": [1, 2, 3], "2": [1, 2, 3]}


@pytest.mark.parametrize("later", [(0.45, 0.25), (2.45, 2.4)])
def test_a_first_line_that_comes_again_begins_no_run_while_the_loss_carries_on(later):
    before = (2.5, 2.48, later[0] + 0.01)
    log = "".join("Loading a shard\n" + losses(*values) for values in (before, later))
    assert steps_by_run(log) == {"": [1, 2, 3, 4, 5]}


def test_data_that_is_loaded_before_each_pass_begins_no_run():
    log = ("Loading data\n" + lines(*(f"batch {n}/3 loss 2.{9 - n}" for n in (1, 2, 3)))) * 2
    assert steps_by_run(log) == {"": [1, 2, 3, 4, 5, 6]}


def test_a_launch_that_ended_in_its_first_epoch_is_a_run_of_its_own():
    short = "Starting up\nEpoch 1\n" + losses(2.5, 2.4)
    assert len(read(short + short + "Epoch 2\n" + losses(1.5)).runs) == 2


def test_a_resume_may_repeat_the_only_step_of_the_launch_before():
    log = "step 50 loss 1.5\nResuming from checkpoint step_49.pt\n" + steps(50, 51, 52, 53)
    assert list(steps_by_run(log)) == [""]


def test_the_games_of_a_closing_test_are_no_new_epoch():
    log = steps(10, 20, 30) + "Epoch 7\n" + steps(10, 20, 30)
    assert steps_by_run(log) == {"": [10, 20, 30], "2": [10, 20, 30]}


def test_a_line_that_comes_before_every_loss_is_no_launch():
    log = "".join("Start training...\n" + losses(value) for value in (0.69, 0.6, 0.45, 0.55, 0.4))
    assert steps_by_run(log) == {"": [1, 2, 3, 4, 5]}


def falling(*numbers, line="Epoch {n} loss {loss}"):
    return lines(*(line.format(n=n, loss=round(2 * 0.8**n, 4)) for n in numbers))


def test_an_earlier_epochs_line_at_the_end_is_a_fact_unless_training_goes_on_from_there():
    run = read(falling(1, 2, 3, 4) + "Best model\n" + falling(3)).run
    assert (steps_of(run, "loss"), run.facts) == ([1, 2, 3, 4], {"loss": 1.024})
    assert steps_by_run(falling(1, 2, 3, 4, 3, 4)) == {"": [1, 2, 3, 4, 3, 4]}


def test_a_closing_history_in_other_words_is_no_new_run():
    assert list(
        steps_by_run(falling(*range(1, 7)) + falling(*range(1, 7), line="Epoch {n} cost {loss}"))
    ) == [""]
    assert len(read(falling(*range(1, 7)) + falling(*range(1, 7), line="Epoch {n} cost 1{loss}")).runs) == 2


@pytest.mark.parametrize("opening", ["Fold {}", "network: net{}"])
def test_with_no_counter_one_opening_line_will_do_if_the_loss_starts_over(opening):
    log = "".join(lines(opening.format(n)) + losses(2.5, 1.5, 0.5) for n in (1, 2))
    assert steps_by_run(log) == {"": [1, 2, 3], "2": [1, 2, 3]}


@pytest.mark.parametrize(("losses_of_a_launch", "runs"), [((0.52, 0.51, 0.5), 1), ((2.5, 1.5, 0.5), 2)])
def test_a_log_that_begins_far_in_resumes_from_there_unless_its_loss_starts_over(losses_of_a_launch, runs):
    launch = lines(*(f"Epoch {n} loss {loss}" for n, loss in enumerate(losses_of_a_launch, 131)))
    assert len(read(launch + launch.replace("\n", "1\n")).runs) == runs


def test_a_first_step_that_comes_twice_far_into_a_run_is_a_resume():
    assert list(steps_by_run(steps(4100) + "step 4100 loss 1.5\n" + steps(4200, 4300, 4400))) == [""]


def test_a_launch_with_a_single_uncounted_loss_is_still_a_run():
    log = lines("Loading data", *(f"loss: {n}.5" for n in (4, 3, 2, 1)), "Loading data", "loss: 4.25")
    assert steps_by_run(log) == {"": [1, 2, 3, 4], "2": [1]}


def test_a_listing_that_is_printed_again_begins_no_run():
    buckets = lines(*(f"Bucket: {n * 9} samples in {n} batches, {n}.5 tokens/batch" for n in (3, 5, 7, 9)))
    assert list(read(buckets * 2 + steps(1, 2, 3)).runs) == [""]


def test_an_evaluations_record_with_a_training_loss_is_no_false_start():
    records = (f'{{"event": "train", "iter": {n}, "loss": 2.{n}}}' for n in range(5))
    log = lines('{"event": "eval", "iter": 0, "train_loss": 2.5, "val_loss": 2.75}', *records)
    assert steps_by_run(log) == {"": [0, 1, 2, 3, 4]}


def test_numbered_terms_of_a_loss_are_no_steps():
    log = lines(*(f"step {n}00 total loss 2.{n}\nloss 1: 0.{n}\nloss 2: 1.{n}" for n in range(1, 9)))
    assert list(read(log).runs) == [""]


def test_a_launch_that_ends_while_its_lines_are_in_doubt_is_a_run():
    log = lines(*(f"Train Iter {n}, {9 - n}.5, 7.25" for n in (0, 1, 2, *range(8))))
    assert [steps_of(run, "value 1") for run in read(log).runs.values()] == [[0, 1, 2], list(range(8))]


def test_steps_begin_again_in_one_run_where_a_line_opens_each_episode_and_another_closes_it():
    moves = lines(*(f"Step: {n} | Loss: 1.{n}" for n in range(1, 6)))
    log = "".join(f"=== Episode {e} Start ===\n{moves}Episode: {e}, Score: {e}.5\n" for e in range(5))
    assert [steps_of(run, "Loss") for run in read(log).runs.values()] == [list(range(1, 26))]


def test_a_relaunch_may_print_in_other_words():
    first = lines("Using device: cuda", *(f"step {n} loss {2 / n:.3f}" for n in range(1, 9)))
    second = lines("Using device: cuda", *(f"epoch {n} loss {2 / n:.3f}" for n in range(1, 4)))
    assert steps_by_run(first + second) == {"": list(range(1, 9)), "2": [1, 2, 3]}


def test_each_run_keeps_the_evaluation_before_its_training():
    epochs = (line for n in range(1, 6) for line in (f"epoch {n} loss 1.{n}", f"val loss: 2.{n}"))
    runs = read(lines("val loss: 3.5", *epochs) * 2).runs.values()
    assert [steps_of(run, "val loss") for run in runs] == [[0, 1, 2, 3, 4, 5]] * 2


def test_training_may_follow_an_evaluations_result_at_once():
    seed = lines(*(f"Episode {n}, Reward: {n}.5" for n in range(1, 9)), "Testing...", "Average reward: 9.5")
    assert [len(run.series("Reward")) for run in read(seed * 2).runs.values()] == [8, 8]


def test_a_launch_without_its_first_heading_begins_after_the_last_epoch():
    def epoch(number, loss):
        return [f"Epoch {number}/3", *(f"step={n}/30 loss={loss}{n}" for n in (10, 20, 30))]

    first = [*epoch(1, "4.5"), *epoch(2, "2.5"), *epoch(3, "0.5")]
    runs = read(lines(*first, *epoch(1, "4.5")[1:], *epoch(2, "2.5"))).runs.values()
    assert [len(run.series("loss")) for run in runs] == [9, 6]


def test_settings_that_come_with_every_epoch_tell_of_no_launch():
    def epoch(number):
        batches = (f"train {n:03} {3 - number}.{9 - n // 50} 10.5 50.5" for n in (0, 50, 100))
        return [
            f"epoch {number} lr 0.02{3 - number}",
            "cells: width=16 depth=3",
            *batches,
            "width=16 depth=3",
        ]

    run = read(lines(*epoch(0), *epoch(1), *epoch(2))).run
    assert steps_of(run, "value 1") == list(range(0, 450, 50))


def test_a_line_under_the_next_launchs_idle_bar_is_that_launchs():
    def launch(loss):
        turns = (text for n in range(4) for text in (bar(n, 4, label="Training: "), f"loss: {loss}{n + 1}"))
        return ["Namespace(b1=0.5, b2=0.999, lr=0.01)", *turns, bar(4, 4, label="Training: ")]

    runs = read(lines(*launch("2."), *launch("7."))).runs.values()
    assert [[value for _, value in run.series("loss")] for run in runs] == [
        [2.1, 2.2, 2.3, 2.4],
        [7.1, 7.2, 7.3, 7.4],
    ]


def test_the_heading_of_a_generation_opens_no_run():
    def generation(n):
        return [f"** Running generation {n} **", f"Mean fitness: 2.{n}5", f"Best fitness: 3.{n}5 - id {n}"]

    run = read(lines(*(text for n in range(9) for text in generation(n)))).run
    assert len(run.series("Best fitness")) == 9
