"""MLflow's file store and Lightning's hparams.yaml."""

import math

import pytest

from tests.parsers.formats.outcome import assert_any_split_agrees, read

RUN = "mlruns/7/" + "ab" * 16


def test_a_metric_file():
    data = b"1800000000500 2.5 1\n1800000001000 nan 2 train 9f\nnonsense\n1800000002000 -inf 3"
    outcome = assert_any_split_agrees(f"{RUN}/metrics/train/loss", data)
    assert outcome.run.all_series == {"train/loss": [(1, 2.5), (2, "nan"), (3, -math.inf)]}
    assert outcome.run.column("train/loss", "time")[0] == 1800000000.5
    assert len(outcome.problems) == 1


@pytest.mark.parametrize(("text", "fact"), [("0.5", 0.5), ("007", "007"), ("True", True), ("adam", "adam")])
def test_a_parameter(text, fact):
    assert read(f"{RUN}/params/choice", text[:1], text[1:], ended=False).run.facts == {"choice": fact}


@pytest.mark.parametrize(("status", "kinds"), [(1, []), (3, ["finished"]), (4, ["crash"]), (5, ["killed"])])
def test_name_and_status(status, kinds):
    run = read(f"{RUN}/meta.yaml", f"end_time: null\nrun_name: 'it''s: 3'\nstatus: {status}\ntags: []\n").run
    assert (run.name, [notice.kind for notice in run.notices]) == ("it's: 3", kinds)


def test_hyperparameters():
    text = "lr: 1.0e-05\nnet:\n  depth: 3\n\n  sizes:\n  - width: 4\n    n: 2\n"
    text += "act: !!python/object:a.B\n  x: 1\nseed: 2\n"
    assert read("version_0/hparams.yaml", text).run.facts == {"lr": 1e-5, "net.depth": 3, "seed": 2}
