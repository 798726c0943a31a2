import json

import numpy as np
import pytest

from benchmarks import event_file
from tests.parsers.formats.writers import EVENTS_HEADER, event, history, simple, wandb_file
from tests.support import loss_at, steps


def events(at, offset=0):
    return EVENTS_HEADER + b"".join(event(step, simple("loss", loss_at(step) + offset)) for step in at)


def wandb_run(first, last):
    return wandb_file([history(step, loss=loss_at(step)) for step in range(first, last + 1)])


@pytest.mark.parametrize(
    ("later_steps", "runs"),
    [(range(60, 150, 10), 1), (range(11, 150, 10), 2), ([10], 2), (range(1, 90, 10), 2)],
)
def test_a_second_dated_folder_is_a_resume_only_if_it_starts_late(runtop, old_log, later_steps, runs):
    old_log("runs/Jan01_10-00-00_n1/events.out.tfevents.1.n1", events(range(1, 80, 10)))
    old_log("runs/Jan01_11-00-00_n1/events.out.tfevents.2.n1", events(later_steps, offset=1))
    assert len(runtop("check", "--json").json["runs"]) == runs


def test_a_wandb_folder_with_its_copy_of_the_console_joins_the_jobs_own_log(runtop, old_log):
    old_log("wandb/run-20260101_100000-abc/run-abc.wandb", wandb_run(1, 20))
    old_log("wandb/run-20260101_100000-abc/files/output.log", steps(1, 20))
    old_log("train.log", steps(1, 23))
    (run,) = runtop("check", "--json").json["runs"]
    assert (run["id"], run["metrics"][0]["count"]) == ("train.log", 23)


@pytest.mark.parametrize(("second_id", "counts"), [("abc", [40]), ("xyz", [20, 20])])
def test_a_wandb_run_resumed_under_its_id_is_one_run(runtop, old_log, second_id, counts):
    old_log("wandb/run-20260101_100000-abc/run-abc.wandb", wandb_run(1, 20))
    old_log(f"wandb/run-20260101_110000-{second_id}/run-{second_id}.wandb", wandb_run(21, 40))
    assert [run["metrics"][0]["count"] for run in runtop("check", "--json").json["runs"]] == counts


@pytest.mark.parametrize(("later_by", "count", "last"), [(0.01, 50, 1.0), (600, 100, 2.0)])
def test_event_files_begun_together_are_ranks_and_not_a_restart(runtop, old_log, later_by, count, last):
    for pid, started in ((1, 1.7e9), (2, 1.7e9 + later_by)):
        points = event_file.scalars(["loss"], 1, np.full((50, 1), float(pid)), started)
        old_log(f"tb/events.out.tfevents.{started:.0f}.n1.{pid}", event_file.opening(started) + points)
    (run,) = runtop("check", "--json").json["runs"]
    assert (run["metrics"][0]["count"], run["metrics"][0]["last"]) == (count, last)


def test_the_folders_that_add_scalars_makes_are_series_of_one_run(runtop, old_log):
    old_log("fit/events.out.tfevents.1.n1", events(range(1, 9)))
    for number, split in enumerate(("train", "val"), 2):
        scalars = (event(step, simple("acc", step / 10 / number)) for step in range(1, 9))
        old_log(f"fit/acc_{split}/events.out.tfevents.{number}.n1", EVENTS_HEADER + b"".join(scalars))
    (run,) = runtop("check", "--json").json["runs"]
    assert {metric["name"] for metric in run["metrics"]} == {"loss", "acc/train", "acc/val"}


def test_a_catboost_folder_is_read_from_its_json_file_alone(runtop, old_log):
    old_log("catboost_info/test_error.tsv", "iter\tLogloss\n0\t0.5\n")
    old_log("catboost_info/learn/events.out.tfevents", events(range(1, 9)))
    old_log("catboost_info/catboost_training.json", '[{"iteration": 0, "loss": 0.5}]')
    (run,) = runtop("check", "--json").json["runs"]
    assert run["files"] == ["catboost_info/catboost_training.json"]


def test_a_catboost_folder_of_any_name_is_one_run(runtop, old_log):
    metrics = [{"name": "RMSE"}]
    meta = {"learn_sets": ["learn"], "learn_metrics": metrics, "test_sets": ["test"], "test_metrics": metrics}
    records = [{"iteration": n, "learn": [1 / (n + 1)], "test": [2 / (n + 1)]} for n in (0, 1)]
    old_log("depth6/catboost_training.json", json.dumps({"meta": meta, "iterations": records}, indent=1))
    old_log("depth6/learn_error.tsv", "iter\tRMSE\n0\t1.0\n1\t0.5\n")
    old_log("depth6/test_error.tsv", "iter\tRMSE\n0\t2.0\n1\t1.0\n")
    (run,) = runtop("check", "--json").json["runs"]
    assert {each["name"]: each["role"] for each in run["metrics"]} == {
        "learn RMSE": "loss",
        "test RMSE": "val_loss",
    }
