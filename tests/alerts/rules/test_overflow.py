import numpy as np

from tests.alerts.judging import alarms, falling, outline, said, series, verdict


def scale(*powers):
    return series("loss scale", 2.0 ** np.array(powers))


def test_a_scale_that_keeps_falling():
    (alert,) = alarms(scale(*[16] * 200, *range(15, -1, -1)))
    assert (alert.kind, alert.step, alert.detail) == ("overflow", 201, "from 65.54k to 1")


def test_finding_the_scale_and_hunting_round_it_are_how_it_works():
    assert not alarms(scale(*range(32, 14, -1), *([15] * 200 + [16] * 50 + [14] * 200) * 5))


def test_skipped_steps_now_and_then_are_one_line():
    skips = [said("overflow", step, "32768") for step in range(100, 2000, 150)]
    assert [alert.severity for alert in verdict(series("loss", falling(2000)), *skips).alerts] == ["info"]


def test_a_scale_at_its_minimum():
    assert outline(series("loss", falling(20)), said("overflow", 20, "minimum")) == [("overflow", 20, True)]
