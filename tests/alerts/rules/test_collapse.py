import numpy as np

from tests.alerts.judging import alarms, changed, falling, noisy, outline, series


def test_a_loss_stuck_at_zero_even_from_the_start():
    assert outline(series("loss", changed(falling(99), 50, to=0))) == [("loss_collapse", 50, True)]
    assert outline(series("loss", [0] * 9)) == [("loss_collapse", 1, True)]


def test_a_few_empty_batches_or_an_unused_term_are_fine():
    assert not alarms(series("loss", changed(falling(99), 50, 52, to=0)), series("aux_loss", [0] * 99))


def test_a_loss_that_sinks_below_its_printed_digits_has_converged():
    assert not alarms(series("loss", np.round(0.9 ** np.arange(200), 4)))


def test_an_on_policy_loss_of_zero_is_by_design():
    assert not alarms(series("loss", [0] * 50), series("reward", noisy(50)))
