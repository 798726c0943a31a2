import pytest

from tests.parsers.formats.outcome import assert_any_split_agrees
from tests.parsers.text.reading import lines, read, steps_of


def steps_by_run(log, metric="loss"):
    return [steps_of(run, metric) for run in read(log).runs.values()]


def epochs(*losses):
    return lines(*(f"Epoch {n}/{len(losses)} loss {loss}" for n, loss in enumerate(losses, 1)))


@pytest.mark.parametrize(
    "heading",
    ["=== Task {} ===", "Now we go on to learn task {} of the sequence", "Round {}", "Starting iteration {}"],
)
def test_epochs_that_begin_again_under_the_next_task_or_round_count_on(heading):
    log = "".join(lines(heading.format(n)) + epochs(2.5, 2.25) for n in (1, 2, 3))
    assert steps_by_run(log) == [[1, 2, 3, 4, 5, 6]]


def test_an_evaluation_keeps_the_step_of_its_own_task():
    log = "".join(f"Task {n}\n{epochs(2.5, 2.25)}Epoch 2 val loss 1.{n}\n" for n in (0, 1, 2))
    assert steps_by_run(log, "val loss") == [[2, 4, 6]]


def test_going_back_to_the_first_task_is_a_new_run():
    log = "".join(f"Task {n}\n{epochs(2.5, 2.25)}" for n in (0, 1, 0, 1))
    assert steps_by_run(log) == [[1, 2, 3, 4]] * 2


def test_folds_and_long_rounds_are_runs_of_their_own():
    assert len(steps_by_run("".join(f"Fold {n}\n{epochs(2.5, 2.25)}" for n in (1, 2)))) == 2
    assert len(steps_by_run("".join(f"Round {n}\n{epochs(*[2.5, 2.25] * 15)}" for n in (1, 2)))) == 2


def test_the_clients_of_a_round_take_turns_in_one_run():
    log = (f"Client {c} epoch {e} loss 0.{c + e}" for _ in range(2) for c in (0, 1) for e in (1, 2))
    assert steps_by_run(lines(*log), "client loss") == [list(range(1, 9))]


def test_a_line_that_counts_rounds_keeps_them_as_its_steps():
    log = (f"round {r}, epoch {e}, loss 0.{r}{e}" for r in (1, 2, 3) for e in (1, 2))
    assert steps_by_run(lines(*log)) == [[1, 1, 2, 2, 3, 3]]


def test_steps_count_on_through_tasks_in_a_log_with_no_epochs():
    log = (f'{{"task": {t}, "iter": {n}, "loss": 0.{t + 1}{n}}}' for t in (0, 1) for n in range(1, 201))
    outcome = assert_any_split_agrees("log.jsonl", lines(*log).encode())
    assert steps_of(outcome.run, "loss") == list(range(1, 401))


def test_a_few_epochs_begin_again_in_one_run_only_if_the_loss_carries_on():
    assert steps_by_run(epochs(2.5, 1.5) + epochs(1.25, 1.125) + epochs(1.5, 1.0)) == [[1, 2, 3, 4, 5, 6]]
    assert steps_by_run(epochs(2.5, 1.5) + epochs(2.25, 1.125)) == [[1, 2], [1, 2]]
    assert len(steps_by_run("Using device: cuda\n".join(["", epochs(2.5, 1.5), epochs(1.25, 1.0)]))) == 2


def test_a_heading_waits_for_the_loss_that_tells_whether_it_carries_on():
    log = "".join(f"Epoch {n % 2 + 1}/2\n - 4s - loss: {2 * 0.6**n:.4f}\n" for n in range(6))
    assert steps_of(assert_any_split_agrees("train.log", log.encode()).run, "loss") == [1, 2, 3, 4, 5, 6]
