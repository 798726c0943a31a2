import numpy as np
import pytest

from tests.alerts.judging import START, alarms, changed, falling, judge_of, noisy, outline, series

STEPS = np.arange(1, 601)
STEADY = noisy(600, noise=0.03)
SLOWED = changed(STEADY, 300, times=2.5)
MEASURES = {
    "speed": lambda seconds: series("tokens/s", 1000 / seconds),
    "step time": lambda seconds: series("step_time", seconds * 1000, unit="ms"),
    "average speed": lambda seconds: series("tokens/s", 1000 * STEPS / seconds.cumsum()),
    "average time": lambda seconds: series("step_avg", seconds.cumsum() / STEPS, unit="s"),
    "total time": lambda seconds: series("train_time", seconds.cumsum(), unit="s"),
    "timestamps": lambda seconds: series("loss", falling(600), times=seconds.cumsum()),
}


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_of_speed_shows_the_true_drop(measure):
    (alert,) = alarms(MEASURES[measure](SLOWED))
    assert (alert.kind, alert.active) == ("throughput_drop", True)
    assert alert.step == pytest.approx(300, abs=2)
    assert alert.evidence["percent"] == pytest.approx(60, abs=3)
    assert f"throughput down {alert.evidence['percent']}%" in alert.message


@pytest.mark.parametrize("measure", MEASURES)
def test_compiling_evaluating_and_saving_are_no_drop(measure):
    seconds = changed(STEADY, 1, 1, times=60)
    seconds[99::100] *= 150
    assert not alarms(MEASURES[measure](seconds))


def test_many_measures_make_one_alert():
    assert len(alarms(*(MEASURES[name](SLOWED) for name in ("speed", "step time", "timestamps")))) == 1


def test_the_baseline_does_not_absorb_the_drop():
    speed = changed(noisy(50_000, 1000), 100, times=0.5)
    assert outline(series("tokens/s", speed)) == [("throughput_drop", 100, True)]


def test_it_clears_when_the_speed_is_back():
    speed = changed(noisy(600, 1000), 300, 400, times=0.5)
    assert outline(series("tokens/s", speed)) == [("throughput_drop", 300, False)]


def test_a_very_steady_speed_is_not_taken_for_an_average():
    (alert,) = alarms(series("tokens/s", changed([1000] * 200, 105, to=400) + np.arange(200) % 7))
    assert (alert.step, alert.active, alert.evidence["percent"]) == (105, True, 60)


def test_a_log_with_no_times_is_timed_as_it_arrives():
    judge = judge_of(series("loss", falling(200)))
    for step, time in enumerate(changed([0.1] * 200, 120, times=4).cumsum(), 1):
        judge.observe_arrival(step, START + time)
    (alert,) = alarms(judge)
    assert (alert.metric, alert.evidence["percent"]) == ("steps/s", 75)


def test_a_first_speed_of_zero_is_no_drop():
    assert not alarms(series("wps", [0, 900, 910, 905, 900]))


def test_a_bars_rate_that_decays_after_a_resume_is_no_drop():
    rate = 2 + 200 * 0.7 ** np.arange(300)
    assert not alarms(series("it/s", rate, steps=range(5000, 5300), from_bar=True))
