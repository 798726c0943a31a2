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


def test_a_slight_rise_and_overfitting_are_not_divergence():
    assert not alarms(bent((1000, 1), (1600, 1.15)), series("val_loss", np.linspace(1, 5, 2000)))
