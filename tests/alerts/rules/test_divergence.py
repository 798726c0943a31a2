import numpy as np

from tests.alerts.judging import alarms, falling, series


def bent(*corners):
    steps, factors = zip(*corners, strict=True)
    return series("loss", falling(2000) * np.interp(np.arange(2000), steps, factors))


def test_a_lasting_climb_is_dated_near_its_foot():
    (alert,) = alarms(bent((1000, 1), (1600, 2.2)))
    assert (alert.kind, alert.active) == ("divergence", True)
    assert 950 <= alert.step <= 1100
    assert alert.evidence["after"] > 2 * alert.evidence["before"]


def test_it_clears_once_the_loss_is_back():
    (alert,) = alarms(bent((600, 1), (1000, 2), (1400, 1)))
    assert (alert.kind, alert.active) == ("divergence", False)


def test_a_log_with_one_line_an_epoch():
    (alert,) = alarms(series("loss", np.interp(np.arange(30), [0, 5, 15, 29], [2, 1, 0.8, 2.5])))
    assert (alert.kind, alert.step) == ("divergence", 16)


def test_a_loss_that_grows_from_the_start():
    assert "divergence" in [alert.kind for alert in alarms(series("loss", 1.3 ** np.arange(40)))]


def test_a_slight_rise_and_overfitting_are_not_divergence():
    assert not alarms(bent((1000, 1), (1600, 1.15)), series("val_loss", np.linspace(1, 5, 2000)))
