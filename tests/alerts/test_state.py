import numpy as np
import pytest

from runtop.alerts.past_stalls import PastStalls
from runtop.model.alert_settings import AlertSettings
from runtop.model.machine import Job
from tests.alerts.judging import falling, said, series, verdict


def every(seconds):
    return series("loss", falling(100), times=np.arange(100) * seconds)


@pytest.mark.parametrize(
    ("context", "state"),
    [
        ({"silent_for": 5}, "running"),
        ({"silent_for": 30 * 86400}, "stopped"),
        ({"silent_for": 400, "seen_growing": True}, "stalled"),
        ({"silent_for": 400, "writer_alive": True}, "stalled"),
        ({"silent_for": 400, "job": Job("7", "RUNNING")}, "stalled"),
        ({"silent_for": 400, "job": Job("7", "SUSPENDED"), "seen_growing": True}, "stopped"),
        ({"silent_for": 400, "job": Job("7", "PENDING")}, "pending"),
        ({"silent_for": 1, "job": Job("7", "COMPLETED")}, "finished"),
        ({"silent_for": 1, "step": 100, "total_steps": 100}, "finished"),
        ({"silent_for": 400, "step": 99, "total_steps": 100, "seen_growing": True}, "finished"),
        ({"silent_for": 1, "superseded": True}, "stopped"),
        ({"silent_for": 20, "writer_alive": False}, "stopped"),
    ],
)
def test_states(context, state):
    judged = verdict(every(1), **context)
    assert judged.state == state
    assert [alert.kind for alert in judged.alerts] == ["stall"] * (state == "stalled")


def test_a_stall_is_judged_by_the_runs_own_pace():
    live = {"silent_for": 300, "seen_growing": True}
    assert verdict(every(0.1), **live).state == "stalled"
    assert (verdict(every(600), **live).state, verdict(every(600), **live).recheck_in) == ("running", 5700)
    assert verdict(every(0.1), arrival_gaps=(200,) * 5, **live).state == "running"  # buffered
    assert verdict(every(600), settings=AlertSettings(stall_after=60), **live).state == "stalled"


def test_a_fast_run_shows_as_stalled_before_the_alert_is_due():
    early, overdue = (verdict(every(0.2), silent_for=seconds, seen_growing=True) for seconds in (50, 100))
    assert (early.state, early.recheck_in) == ("running", 10)
    assert (overdue.state, overdue.alerts, overdue.recheck_in) == ("stalled", (), 80)


def test_a_live_stall_stays_in_the_history():
    past = PastStalls()
    during, after = (
        past.added_to(verdict(every(1), silent_for=seconds, seen_growing=True).alerts) for seconds in (400, 1)
    )
    assert [(alert.kind, alert.active) for alert in (*during, *after)] == [("stall", True), ("stall", False)]


def test_an_evaluation_may_take_long_but_not_for_ever():
    parts = every(1), said("evaluating", 100)
    assert verdict(*parts, silent_for=1500, seen_growing=True).state == "running"
    assert verdict(*parts, silent_for=4000, seen_growing=True).state == "stalled"


def test_a_step_of_the_wall_clock_changes_nothing():
    assert verdict(every(1), now=9e9, silent_for=1, seen_growing=True).state == "running"


def test_closing_words_count_only_after_the_last_step():
    assert verdict(every(1), said("finished", 100)).state == "finished"
    assert verdict(every(1), said("finished", 50)).state == "stopped"


def test_a_writer_that_vanishes_early_was_killed():
    judged = verdict(every(1), silent_for=9, seen_growing=True, writer_alive=False, step=100, total_steps=500)
    assert [alert.message for alert in judged.alerts] == ["Process gone at step 100"]
