from math import nan

import pytest

from runtop.model.alert_settings import AlertSettings, CustomRule
from tests.alerts.judging import alarms, changed, falling, noisy, outline, said, series

SPIKE = series("loss", changed(falling(500), 300, 305, times=2))
DROP = series("tokens/s", changed(noisy(500, 1000), 300, times=0.5))


def test_thresholds():
    assert len(alarms(SPIKE, DROP)) == 2
    assert not alarms(SPIKE, DROP, settings=AlertSettings(spike_factor=3, throughput_drop_percent=60))


def test_muting_a_kind_or_a_metric():
    assert [
        each.metric for each in alarms(SPIKE, DROP, settings=AlertSettings(mute_kinds=("loss_spike",)))
    ] == ["tokens/s"]
    assert [each.metric for each in alarms(SPIKE, DROP, settings=AlertSettings(mute_metrics=("tok*",)))] == [
        "loss"
    ]


def test_a_muted_failure_still_has_no_alert():
    assert not alarms(
        SPIKE[:9], said("killed", 9, fatal=True), settings=AlertSettings(mute_kinds=("killed",))
    )


def test_a_custom_limit():
    settings = AlertSettings(custom=(CustomRule("KL high", metric="k?", above=20, severity="critical"),))
    (alert,) = alarms(series("kl", [1, nan, 25, 30, 2, 2, 2]), settings=settings)
    assert (alert.kind, alert.severity, alert.active) == ("custom", "critical", False)
    assert (alert.message, alert.detail) == ("KL high at step 3", "kl 25 is above 20")


def test_a_custom_regex_is_one_alert_for_a_burst_of_lines():
    settings = AlertSettings(custom=(CustomRule("bad shard", regex="corrupt"),))
    lines = [said("custom", step, "bad shard") for step in range(10, 30)]
    assert outline(series("loss", falling(40)), *lines, settings=settings) == [("custom", 10, True)]
    assert outline(series("loss", falling(400)), *lines, settings=settings) == [("custom", 10, False)]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({}, "either"),
        ({"metric": "kl"}, "needs `above` or `below`"),
        ({"regex": "("}, "bad `regex`"),
        ({"regex": "x*"}, "empty line"),
        ({"regex": "x", "above": 1}, "neither"),
    ],
)
def test_a_bad_custom_rule_is_named(fields, complaint):
    with pytest.raises(ValueError, match=f"'mine'.*{complaint}"):
        CustomRule("mine", **fields)
