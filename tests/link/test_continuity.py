from runtop.link.continuity import Continuity
from runtop.model.alert import Alert, AlertChange
from runtop.model.snapshot import RunSummary, Snapshot


def first_look(*, live=(), **keys_by_run):
    """What a monitor that has just started says of these runs and their active alerts."""
    alerts = {
        run: tuple(Alert(key, "crash", "critical", True, key) for key in keys.split())
        for run, keys in keys_by_run.items()
    }
    return Snapshot(
        runs=tuple(
            RunSummary(run, run, "failed", alerts=alerts[run], watched_live=run in live) for run in alerts
        ),
        news=tuple(AlertChange(alert, run, run, history=True) for run in alerts for alert in alerts[run]),
    )


def after_a_restart(before, after):
    continuity = Continuity()
    continuity.begin_life(None)
    continuity.begin_life(continuity.carry_on(before))
    assert continuity.carry_on(Snapshot(loading=0.5)).news == ()
    return continuity.carry_on(after)


def test_what_was_raised_or_cleared_meanwhile_is_news_and_the_rest_is_not():
    news = after_a_restart(first_look(a="stays goes"), first_look(a="stays comes")).news
    assert [(each.alert.key, each.alert.active, each.history) for each in news] == [
        ("comes", True, False),
        ("goes", False, False),
    ]


def test_a_run_that_ended_meanwhile_still_counts_as_watched():
    before = first_look(old="oom", ended="", live=["ended"])
    runs = after_a_restart(before, first_look(old="oom", ended="", brief="oom")).runs
    assert {run.id: run.watched_live for run in runs} == {"old": False, "ended": True, "brief": True}
