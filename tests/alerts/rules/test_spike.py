import numpy as np
import pytest

from tests.alerts.judging import alarms, changed, falling, noisy, outline, series

LOSS = falling(1000)


def test_a_spike_is_dated_to_its_first_step_and_cleared():
    (alert,) = alarms(series("loss", changed(LOSS, 500, 510, to=6)))
    assert (alert.kind, alert.step, alert.active, alert.detail[-4:]) == ("loss_spike", 500, False, "to 6")
    assert alert.evidence["before"] == pytest.approx(2.25, rel=0.03)


def test_a_jump_that_stays_is_one_active_spike_and_no_divergence():
    assert outline(series("loss", changed(LOSS, 500, times=3))) == [("loss_spike", 500, True)]


def test_the_same_jump_means_nothing_in_a_noisy_series():
    assert not alarms(series("loss", changed(falling(1000, noise=0.5), 500, 502, times=1.8)))
    assert alarms(series("loss", changed(LOSS, 500, 502, times=1.8)))


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_the_loss_does_not_matter(scale):
    assert outline(series("loss", changed(LOSS, 500, 505, times=3) * scale)) == [("loss_spike", 500, False)]


def test_a_loss_near_zero_may_double():
    assert not alarms(series("loss", changed(2 * 0.98 ** np.arange(400) + 0.001, 350, 355, times=3)))


def test_an_explosion_counts_in_the_first_points_and_below_zero():
    assert outline(series("loss", [2.3, 2.1, 2.0, 900, 3e5])) == [("loss_spike", 4, True)]
    assert outline(series("loss", changed(noisy(300) - 2, 200, to=500))) == [("loss_spike", 200, True)]


def test_a_loss_that_climbs_as_the_learning_rate_warms_up():
    assert not alarms(series("loss", np.interp(np.arange(900), [0, 10, 60, 900], [0.07, 0.1, 1.3, 0.3])))


def test_a_validation_loss_counts_only_if_there_is_no_other():
    jumped = series("val_loss", changed(LOSS, 500, times=5))
    assert outline(jumped, main_loss=None) == [("loss_spike", 500, True)]
    assert not alarms(series("loss", LOSS), jumped)


def test_spikes_that_keep_coming_and_going_are_the_series_noise():
    loss = LOSS.copy()
    loss[300::120] *= 5
    assert len(alarms(series("loss", loss))) == 2


def test_a_resume_is_no_spike():
    steps = [*range(1, 501), *range(11, 511)]
    assert not alarms(series("loss", [*LOSS[:500], *LOSS[10:510]], steps=steps))


@pytest.mark.parametrize("companion", ["d_loss", "reward"])
def test_adversarial_and_policy_losses_may_jump(companion):
    assert not alarms(series("loss", changed(LOSS, 500, 505, times=3)), series(companion, LOSS))


def test_a_gradient_spike_is_told_once_for_all_layers():
    norm = changed(noisy(500, noise=0.2), 300, 303, times=100)
    (alert,) = alarms(series("layer1/grad_norm", norm), series("grad_norm", norm))
    assert (alert.kind, alert.step, alert.metric) == ("grad_spike", 300, "grad_norm")


def test_a_gradient_that_triples_is_ordinary():
    assert not alarms(series("grad_norm", changed(noisy(500), 300, 303, times=3)))
