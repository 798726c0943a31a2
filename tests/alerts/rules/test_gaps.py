import numpy as np

from runtop.model.alert_settings import AlertSettings
from tests.alerts.judging import START, alarms, falling, said, series


def paused(pace, pauses):
    """`pauses` is seconds, by the step after which they come."""
    gaps = [pace + pauses.get(step, 0) for step in range(200)]
    return series("loss", falling(200), times=np.cumsum(gaps))


def test_a_gap_in_the_timestamps_is_a_stall_that_is_over():
    (alert,) = alarms(paused(30, {120: 7170}))
    assert (alert.kind, alert.active, alert.message) == ("stall", False, "Stalled 2h00m after step 120")


def test_it_is_judged_by_the_runs_own_pace():
    assert alarms(paused(1, {120: 1500}))
    assert not alarms(paused(600, {120: 1500}))
    assert not alarms(paused(1, {120: 1500}), settings=AlertSettings(stall_after=2000))


def test_a_gap_filled_with_evaluation_or_saving_is_no_stall():
    assert not alarms(paused(30, {120: 1500}), said("evaluating", 120))
    assert not alarms(paused(30, {120: 1500}), said("checkpoint", 120))
    assert not alarms(paused(30, {120: 1500}), series("val_loss", [2], steps=[120]))


def test_silent_pauses_that_recur_are_the_runs_way():
    assert not alarms(paused(30, {50: 1500, 100: 1400, 150: 1550}))


def test_summer_time_and_a_clock_set_back_are_no_stall():
    on_the_hour = 7200 - START % 3600
    times = on_the_hour + 10 * np.arange(-100, 100) + 3600 * (np.arange(200) >= 100)
    assert not alarms(series("loss", falling(200), times=times))
    assert not alarms(paused(10, {120: -3600}))


def test_stamps_that_were_misread_are_no_stall():
    assert not alarms(paused(10, {120: 12 * 3600}))
    assert not alarms(paused(10, {120: 29.3 * 86400}))
