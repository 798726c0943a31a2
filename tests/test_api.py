import pytest

import runtop
from tests.support import loss_at, steps


def test_a_log_is_a_data_frame_in_one_line(old_log):
    (run,) = runtop.read(old_log("sft/train.log", steps(1, 30)).parent)
    frame = run.to_frame()
    assert (run.name, run.state, run.step, run.metrics) == ("sft", "stopped", 30, ("loss", "tok_s"))
    assert frame.dtypes.astype(str).to_dict() == {
        "run": "string", "metric": "string", "role": "string",
        "step": "int64", "time": "float64", "value": "float64",
    }  # fmt: skip
    assert frame[frame.role == "loss"].value.tolist() == [loss_at(step) for step in range(1, 31)]


def test_wide_has_a_column_for_each_metric(old_log):
    frame = runtop.read(old_log("a.log", steps(1, 30)))[0].to_frame(wide=True)
    assert list(frame.columns) == ["run", "step", "time", "loss", "tok_s"]
    assert frame.set_index("step").loss[7] == loss_at(7)


@pytest.mark.parametrize("wide", [False, True])
def test_a_run_without_metrics_has_an_empty_frame(old_log, wide):
    frame = runtop.read(old_log("a.log", "starting\n"))[0].to_frame(wide=wide)
    assert frame.empty and "step" in frame


def test_errors_are_the_usual_ones(old_log, tmp_path):
    with pytest.raises(FileNotFoundError):
        runtop.read(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="colour"):
        runtop.read(tmp_path, config=old_log("bad.toml", "colour = 1"))


def test_a_skipped_file_is_a_warning(old_log):
    with pytest.warns(UserWarning, match="weights.log"):
        assert runtop.read(old_log("weights.log", bytes(range(256)) * 40)) == []


def test_a_tilde_is_the_home_folder(old_log, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    old_log("logs/a.log", steps(1, 3))
    assert [run.step for run in runtop.read("~/logs")] == [3]
