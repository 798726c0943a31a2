import json
import math

import pytest

from runtop.model.batch import NotALogError, UnreadableError
from runtop.parsers.documents import parser
from tests.parsers.formats.outcome import assert_any_split_agrees, read

NAME = "trainer_state.json"
STATE = {
    "best_model_checkpoint": 'C:\\runs\\"[a]"\\',
    "global_step": 20,
    "log_history": [
        {"epoch": 0.5, "grad_norm": math.inf, "loss": 2.5, "step": 10},
        {"epoch": 0.5, "eval_loss": 2.75, "step": 10},
        {"epoch": 1.0, "grad_norm": math.nan, "loss": 0.0, "step": 20},
    ],
    "max_steps": 40,
    "train_batch_size": 8,
}
TEXT = json.dumps(STATE, indent=2)
EXPECTED = {
    "grad_norm": [(10, math.inf), (20, "nan")],
    "loss": [(10, 2.5), (20, 0)],
    "eval_loss": [(10, 2.75)],
}
SAVED_AS = {
    "clean": TEXT,
    "one line": json.dumps(STATE),
    "BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "table bars": "".join(f"| {line} |\n" for line in TEXT.splitlines()),
    "numbers in quotes": TEXT.replace("2.75", '"2.75"').replace("40", '"40"'),
    "code fence": f"```json\n{TEXT}\n```\n",
    "comment above": f"// Monday | seed 3\n{TEXT}",
}


@pytest.mark.parametrize("name", [NAME, "pasted.txt"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_trainers_state(form, name):
    run = assert_any_split_agrees(name, SAVED_AS[form].encode(), range(8)).run
    assert (run.all_series, run.total_steps, run.facts["train_batch_size"]) == (EXPECTED, 40, 8)


def test_a_date_that_could_be_either_way_round_is_named():
    outcome = read("history.json", '[{"date": "03/04/2031", "step": 1, "loss": 2}]')
    assert outcome.run.all_series == {"loss": [(1, 2)]}
    assert ["day or its month" in problem for problem in outcome.problems] == [True]


def test_a_point_knows_its_line():
    line = read(NAME, TEXT).run.column("grad_norm", "line")[1]
    assert "NaN" in TEXT.splitlines()[int(line) - 1]


def test_a_half_written_document_says_nothing_until_it_is_known_to_have_ended():
    for length in range(1, len(TEXT), 7):
        assert not read(NAME, TEXT[:length], ended=False).runs
    assert read(NAME, TEXT[:-30]).problems == [f"the JSON breaks off at line {TEXT[:-30].count(chr(10)) + 1}"]


def test_the_closing_summary_is_facts():
    summary = {"step": 20, "train_runtime": 9.5, "train_steps_per_second": 2.0, "train_loss": 1.25}
    run = read(NAME, json.dumps(STATE | {"log_history": [*STATE["log_history"], summary]})).run
    assert (run.all_series, run.facts["train_loss"]) == (EXPECTED, 1.25)
    assert [notice.kind for notice in run.notices] == ["finished"]


@pytest.mark.parametrize(
    "document",
    [
        {"loss": [3, 2], "val_loss": [4, 5], "layers": [64, 64, 10]},
        [{"epoch": 1, "loss": 3, "val_loss": 4}, {"epoch": 2, "loss": 2, "val_loss": 5}],
        {"history": {"step": [1, 2], "loss": [3, 2], "val_loss": [4, 5]}},
        {"loss": {"0": 3, "1": 2}, "val_loss": {"0": 4, "1": 5}},
    ],
)
def test_other_histories(document):
    run = assert_any_split_agrees("history.json", json.dumps(document).encode()).run
    assert run.all_series == {"loss": [(1, 3), (2, 2)], "val_loss": [(1, 4), (2, 5)]}


@pytest.mark.parametrize(
    "document",
    [
        {"10": {"loss": 2.5}, "20": {"loss": 2}},
        {"history": {"epoch_10": {"loss": 2.5}, "epoch_20": {"loss": 2}}},
        {"loss": {"10": 2.5, "20": 2}},
        {"loss": [[10, 2.5], [20, 2]]},
        {"loss": [[1.9e9, 10, 2.5], [1.9e9, 20, 2]]},
        {"loss": [{"step": 10, "value": 2.5}, {"step": 20, "value": 2}]},
    ],
    ids=str,
)
def test_steps_as_keys_or_beside_each_value(document):
    run = read("h.json", json.dumps(document, indent=1)).run
    assert (run.all_series, run.facts) == ({"loss": [(10, 2.5), (20, 2)]}, {})


@pytest.mark.parametrize(
    "document",
    [{"loss": [[1.5, 2.5], [2.5, 2]]}, {"acc": {"1": 0.7, "5": 0.9}}, {"0": {"f1": 0.7}, "1": {"f1": 0.9}}],
    ids=str,
)
def test_other_pairs_and_scores_by_class_are_no_history(document):
    assert read("h.json", json.dumps(document, indent=1)).runs == {}


def test_settings_are_not_a_run():
    assert not read("model.json", json.dumps({"lr": 0.1, "milestones": [3, 6]}, indent=1)).runs


def test_json_lines_named_as_a_document():
    data = b"".join(b'{"step": %d, "loss": %d.5}\n' % (step, 9 - step) for step in (1, 2, 3))
    assert assert_any_split_agrees("metrics.json", data).run.series("loss") == [(1, 8.5), (2, 7.5), (3, 6.5)]


def test_documents_that_are_refused(monkeypatch):
    with pytest.raises(UnreadableError, match="line 8"):
        read(NAME, TEXT.replace("2.5,", "2.5 oops,"))
    with pytest.raises(UnreadableError, match="nested"):
        read(NAME, "[" * 100_000)
    with pytest.raises(NotALogError):
        read("annotations.json", json.dumps([{"x": 1}] * 200_000))
    monkeypatch.setattr(parser, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(UnreadableError, match="more than"):
        read(NAME, TEXT)


def test_lists_of_values_are_named_by_the_documents_legend():
    meta = {
        "learn_sets": ["learn"],
        "learn_metrics": [{"name": "Logloss"}],
        "test_sets": ["test"],
        "test_metrics": [{"name": "AUC"}, {"name": "Logloss"}],
    }
    records = [
        {"learn": [n + 0.5], "iteration": n, "passed_time": 0.5, "test": [0.75, n + 0.25]} for n in (0, 1)
    ]
    assert read(
        "training.json", json.dumps({"meta": meta, "iterations": records}, indent=1)
    ).run.all_series == {
        "learn Logloss": [(0, 0.5), (1, 1.5)],
        "test AUC": [(0, 0.75), (1, 0.75)],
        "test Logloss": [(0, 0.25), (1, 1.25)],
    }


def test_a_list_may_have_all_its_numbers_in_quotes():
    text = '{\n"step": [5, 6, 7],\n"loss": ["2.50", "1.50", "0.50"]\n}'
    assert read("loss.log", text).run.all_series == {"loss": [(5, 2.5), (6, 1.5), (7, 0.5)]}


def test_a_bare_list_is_the_metric_that_its_file_is_named_after():
    assert read("val_loss.txt", "[2.5, 1.5, 0.5]").run.series("val_loss") == [(1, 2.5), (2, 1.5), (3, 0.5)]
    assert not any(run.points for run in read("weights.json", "[2.5, 1.5, 0.5]").runs.values())


def test_the_first_metric_of_a_legend_is_the_loss_under_any_name():
    metrics = [{"name": "Quantile", "best_value": "Min"}, {"name": "Lq", "best_value": "Min"}]
    meta = {"learn_sets": ["learn"], "learn_metrics": metrics}
    records = [{"learn": [n + 0.5, 2.5], "iteration": n, "passed_time": 0.5} for n in (0, 1)]
    run = read("training.json", json.dumps({"meta": meta, "iterations": records}, indent=1)).run
    assert run.all_series == {"learn Quantile loss": [(0, 0.5), (1, 1.5)], "learn Lq": [(0, 2.5), (1, 2.5)]}
