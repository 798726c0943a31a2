import json
import random

import pytest

from tests.support import loss_at, steps, trainer_state

CANCELLED = "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n"


@pytest.fixture
def the_run(runtop, old_log):
    """The only run of files that were written ten minutes apart, and its loss by step."""

    def read(files):
        for index, (name, text) in enumerate(files.items()):
            old_log(name, text, age=86400 - 600 * index)
        (run,) = runtop("check", "--json").json["runs"]
        rows = runtop("export", "--format=jsonl").rows
        return run, [(row["step"], row["value"]) for row in rows if row["role"] == "loss"]

    return read


def losses(last):
    return [(step, loss_at(step)) for step in range(1, last + 1)]


def test_a_console_with_no_steps_that_a_resume_overwrote_extends_the_checkpoint(the_run):
    console = "".join(f"{{'loss': {loss_at(step)}, 'learning_rate': 0.001}}\n" for step in range(31, 58))
    _, loss = the_run({"checkpoint-50/trainer_state.json": trainer_state(50), "train.log": console})
    assert loss == losses(57)


def test_jobs_that_carry_on_from_each_other_are_one_run_and_the_first_ending_is_past(the_run):
    run, loss = the_run(
        {
            "slurm-99.out": steps(1, 36) + CANCELLED,
            "out/checkpoint-50/trainer_state.json": trainer_state(50),
            "slurm-100.out": steps(31, 57),
        }
    )
    assert (run["id"], run["state"], loss) == ("slurm-99.out", "stopped", losses(57))
    assert [(alert["kind"], alert["active"]) for alert in run["alerts"]] == [("killed", False)]


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_checkpoint_that_the_job_went_back_behind_no_longer_counts(the_run, saved_again):
    files = {
        "checkpoint-20/trainer_state.json": trainer_state(20),
        "checkpoint-60/trainer_state.json": trainer_state(60, offset=float("nan"), offset_from=25),
    }
    if saved_again:
        files["checkpoint-40/trainer_state.json"] = trainer_state(40)
    spoilt = "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(25, 63))
    run, loss = the_run(
        files | {"train.log": steps(1, 24) + spoilt + "Resuming from checkpoint-20\n" + steps(21, 45)}
    )
    assert (run["step"], run["metrics"][0]["last"], dict(loss)[45]) == (45, loss_at(45), loss_at(45))
    assert [(alert["kind"], alert["active"]) for alert in run["alerts"]] == [("nonfinite", False)]


def test_a_coarse_console_does_not_join_a_like_run_by_chance(runtop, old_log):
    noise = random.Random(1)
    history = [{"step": step, "loss": noise.gauss(2.3, 0.02)} for step in range(1, 20_000)]
    old_log("out/trainer_state.json", json.dumps({"log_history": history}))
    # At two decimals, some stretch of so long a run is bound to read the same.
    chance = [round(each["loss"], 2) for each in history[9000:9008]]
    old_log("train.log", "".join(f"step={step} loss={loss}\n" for step, loss in enumerate(chance, 1)))
    assert len(runtop("check", "--json").json["runs"]) == 2


def test_checkpoints_that_were_copied_in_any_order_give_the_furthest(the_run):
    _, loss = the_run({f"checkpoint-{last}/trainer_state.json": trainer_state(last) for last in (60, 20, 40)})
    assert loss == losses(60)


def test_files_that_count_from_0_and_from_1_share_no_point(the_run):
    table = "step,loss\n" + "".join(f"{step - 1},{value}\n" for step, value in losses(20))
    _, loss = the_run({"metrics.csv": table, "train.log": steps(1, 23)})
    assert loss == [(step - 1, value) for step, value in losses(23)]


def test_a_loss_per_epoch_is_not_continued_by_one_per_step(the_run):
    epochs = range(1, 6)
    table = "epoch,loss,val_loss\n" + "".join(
        f"{each},{9 - each},{loss_at(each) + 1:.4f}\n" for each in epochs
    )
    console = "".join(
        steps(each * 10 - 9, each * 10) + f"step={each * 10} val_loss={loss_at(each) + 1:.4f}\n"
        for each in epochs
    )
    run, loss = the_run({"summary.csv": table, "train.log": console})
    assert loss == losses(50)
    counts = {metric["name"]: metric["count"] for metric in run["metrics"]}
    assert counts == {"loss": 50, "tok_s": 50, "val_loss": 5, "loss (summary.csv)": 5}


def test_a_console_far_ahead_of_the_checkpoint_loses_nothing(the_run, monkeypatch):
    monkeypatch.setattr("runtop.runs.series._MOST_POINTS", 16)
    console = "".join(f"{{'loss': {value}, 'learning_rate': 0.001}}\n" for _, value in losses(95))
    run, loss = the_run({"checkpoint-10/trainer_state.json": trainer_state(10), "train.log": console})
    assert (run["step"], run["metrics"][0]["count"], loss) == (95, 95, losses(95))


def test_a_launch_too_short_to_show_a_role_does_not_deny_it_to_the_next(runtop, old_log):
    values = [[5.5, 6.5, 7.5, 8.5], [9.5, 4.5, 2.5, 1.5]]
    old_log("train.log", "".join(f"step {n} J {value}\n" for run in values for n, value in enumerate(run)))
    runs = runtop("check", "--json").json["runs"]
    assert {run["name"][-2:]: run["metrics"][0]["role"] for run in runs} == {"#1": None, "#2": "loss"}
