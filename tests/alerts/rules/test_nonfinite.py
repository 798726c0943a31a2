from math import inf, nan

from runtop.model.context import Checkpoint
from tests.alerts.judging import alarms, changed, falling, judge_of, noisy, outline, said, series, verdict

LOSS = falling(200)


def test_a_nan_loss_is_one_alert_with_its_evidence():
    (alert,) = alarms(series("loss", changed([3.5] * 200, 40, to=nan)))
    assert (alert.severity, alert.active) == ("critical", True)
    assert (alert.message, alert.detail) == ("NaN in loss since step 40", "last good 3.500 at 39")
    assert (alert.file, alert.line) == ("train.log", 40)


def test_it_clears_on_recovery_and_stays_in_the_history():
    (alert,) = alarms(series("loss", changed(LOSS, 40, 45, to=inf)))
    assert (alert.message, alert.active) == ("Inf in loss since step 40", False)


def test_a_flickering_loss_does_not_flap():
    loss = falling(2000)
    loss[40::7] = nan
    assert len(alarms(series("loss", loss))) <= 2


def test_metrics_ranks_and_files_that_show_one_nan_make_one_alert():
    lost = changed(LOSS, 40, to=nan)
    judges = [
        judge_of(series("loss", lost, rank=rank), series("grad_norm", lost, rank=rank), file=f"{rank}.log")
        for rank in range(3)
    ]
    assert [(alert.metric, alert.file) for alert in alarms(*judges)] == [("loss", "0.log")]


def test_a_skipped_fp16_step_is_worth_a_line_only():
    (alert,) = verdict(series("loss", LOSS), series("grad_norm", changed(noisy(200), 90, 90, to=inf))).alerts
    assert (alert.kind, alert.severity, alert.active) == ("nonfinite", "info", False)


def test_the_search_for_a_loss_scale_at_the_start_is_no_alarm():
    assert not alarms(series("loss", LOSS), series("grad_norm", changed(noisy(200), 1, 15, to=nan)))


def test_a_nan_that_is_printed_as_zero_shows_in_the_gradients():
    steps = range(10, 2010, 10)
    norm = changed(changed(noisy(200), 4, to=nan), 1, 1, to=inf)
    parts = series("loss", changed(LOSS, 4, to=0), steps=steps), series("grad_norm", norm, steps=steps)
    assert outline(*parts) == [("nonfinite", 40, True), ("loss_collapse", 40, True)]


def test_nan_in_a_score_or_a_minor_loss_is_no_alarm():
    gone = changed(LOSS, 9, to=nan)
    assert not alarms(series("loss", LOSS), series("IoU.boat", gone), series("aux_loss", gone))


def test_nan_in_a_printed_tensor():
    assert outline(said("nonfinite", 5, "a printed tensor"), main_loss=None) == [("nonfinite", 5, True)]


def test_a_skipped_batch_is_an_alarm_only_if_it_is_the_last_word():
    assert not alarms(series("loss", LOSS), said("nonfinite", 50, "loss"))
    assert outline(series("loss", LOSS), said("nonfinite", 200, "loss")) == [("nonfinite", 200, True)]


def test_the_last_checkpoint_from_before_the_trouble_is_named():
    saved = tuple(Checkpoint(f"out/checkpoint-{step}", step, step) for step in (50, 100, 150))
    (alert,) = alarms(series("loss", changed(LOSS, 150, to=nan)), checkpoints=saved)
    assert alert.evidence["checkpoint"] == "out/checkpoint-100"
    assert alert.detail.endswith("resume from checkpoint-100")


def test_a_collapse_that_follows_a_nan_names_a_checkpoint_from_before_the_nan():
    saved = tuple(Checkpoint(f"ckpt-{step}", step, step) for step in (50, 100))
    parts = series("loss", changed(LOSS, 101, to=0)), series("grad_norm", changed(LOSS, 100, to=nan))
    assert [alert.evidence["checkpoint"] for alert in alarms(*parts, checkpoints=saved)] == ["ckpt-50"] * 2


def test_going_back_to_a_checkpoint_clears_it():
    loss = [*changed(LOSS, 150, to=nan), *LOSS[100:102]]
    assert outline(series("loss", loss, steps=[*range(1, 201), 101, 102])) == [("nonfinite", 150, False)]
