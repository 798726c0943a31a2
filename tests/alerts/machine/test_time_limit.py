from runtop.alerts.machine.time_limit import TimeLimit
from runtop.model.machine import Job

HOUR_LEFT = Job("7", "RUNNING", seconds_left=3600)


def test_an_eta_past_the_limit_is_a_warning():
    (alert,) = TimeLimit().update(HOUR_LEFT, 9000)
    assert (alert.kind, alert.severity) == ("time_limit", "warning")
    assert alert.message == "Time limit in 60m, but ETA 2h30m"
    assert alert.detail == "job 7 is 90m short at this pace"


def test_an_eta_that_wavers_round_the_limit_does_not_flap():
    limit = TimeLimit()
    etas = (3700, 4000, 3700, None, 3500, 3700)
    seen = [[alert.active for alert in limit.update(HOUR_LEFT, eta)] for eta in etas]
    assert seen == [[], [True], [True], [True], [False], [False]]


def test_it_is_only_a_forecast():
    limit = TimeLimit()
    assert limit.update(None, 9000) == limit.update(Job("7", "RUNNING"), 9000) == ()
    limit.update(HOUR_LEFT, 9000)
    assert [alert.active for alert in limit.update(Job("7", "TIMEOUT"), None)] == [False]
