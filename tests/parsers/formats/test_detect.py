import json
import random

import pytest

from runtop.model.batch import NotALogError
from runtop.model.config import Config
from runtop.parsers.detect import AutoParser, could_be_log, preview
from tests.parsers.formats.outcome import Outcome, assert_any_split_agrees, read
from tests.parsers.formats.writers import EVENTS_HEADER, event, history, simple, wandb_file

MLFLOW_RUN = "mlruns/1/" + "0f" * 16
WANDB_RUN = "wandb/offline-run-20310325_101500-abc"
STEPS = range(1, 2001)
LARGE = {
    "m.csv": ("step,loss\n" + "".join(f"{step},{step / 4}\n" for step in STEPS)).encode(),
    "events.out.tfevents.1.host": EVENTS_HEADER
    + b"".join(event(step, simple("loss", step / 4)) for step in STEPS),
    "run-abc.wandb": wandb_file(history(step, loss=step / 4) for step in STEPS),
    f"{MLFLOW_RUN}/metrics/loss": b"".join(b"1800000000000 %r %d\n" % (step / 4, step) for step in STEPS),
    "trainer_state.json": json.dumps(
        {"log_history": [{"loss": step / 4, "step": step} for step in STEPS]}
    ).encode(),
}


@pytest.mark.parametrize(
    "path", [*LARGE, "train.log", "slurm-1.out", "mlflow.db", f"{MLFLOW_RUN}/params/model"]
)
def test_names_worth_a_look(path):
    assert could_be_log(path)


@pytest.mark.parametrize(
    "path",
    [
        "model.safetensors",
        "config.json",
        "a.db-wal",
        f"{WANDB_RUN}/logs/debug.log",
        f"{MLFLOW_RUN}/tags/note",
    ],
)
def test_names_that_are_never_logs(path):
    assert not could_be_log(path)


@pytest.mark.parametrize(
    "data", [random.Random(1).randbytes(5000), b"\x89PNG\r\n\x1a\n", b"PK\x03\x04" + bytes(50)]
)
def test_binaries_are_passed_over(data):
    with pytest.raises(NotALogError):
        read("unknown", data)


@pytest.mark.parametrize(
    "first", ["", "[info] starting\n", "Hello, world\n", "# notes\n", "開始\n", '{"seed": 1}\n']
)
def test_text_is_text_however_it_begins(first):
    lines = "".join(f"step={step} loss={step}.5\n" for step in range(1, 6))
    run = assert_any_split_agrees("train.log", (first + lines).encode()).run
    assert run.series("loss") == [(step, step + 0.5) for step in range(1, 6)]


@pytest.mark.parametrize("path", LARGE)
def test_a_preview_is_the_true_end_of_the_series(path):
    data = LARGE[path]
    shown = Outcome().add(preview(path, data[:1000], data[len(data) // 2 :], Config())).run.series("loss")
    assert len(shown) > 100
    assert shown == [(step, step / 4) for step in STEPS[-len(shown) :]]


@pytest.mark.parametrize(
    "text",
    [
        "loss,lr\n" + "0.5,0.1\n" * 500,
        "epoch,batch,loss\n" + "".join(f"{row // 50},{row % 50},0.5\n" for row in range(500)),
    ],
    ids=["no counter", "batches within epochs"],
)
def test_no_preview_where_steps_depend_on_the_middle(text):
    assert preview("m.csv", text[:100].encode(), text[-1000:].encode(), Config()) == []


def test_a_table_continues_after_rotation_only_without_a_new_header():
    parser = AutoParser("m.csv", Config())
    parser.feed(b"step,loss\n1,2\n")
    assert parser.continues_with(b"2,1.5\n")
    assert not parser.continues_with(b"step,loss,acc\n1,2,\n")
