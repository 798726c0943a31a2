from tests.alerts.judging import alarms, changed, falling, judge_of, noisy, series


def speeds(slow_rank=None, last=None):
    return [
        series(
            "tokens/s",
            changed(noisy(400, 1000, seed=rank), 200, last, times=0.72 if rank == slow_rank else 1),
            rank=rank,
        )
        for rank in range(4)
    ]


def test_the_slow_rank_is_named_and_cleared():
    (alert,) = alarms(*speeds(slow_rank=2))
    assert (alert.kind, alert.rank, alert.active) == ("straggler", 2, True)
    assert alert.message.startswith("Rank 2 is 28% slower")
    assert [alert.active for alert in alarms(*speeds(slow_rank=2, last=300))] == [False]
    assert not alarms(*speeds())


def test_a_rank_that_falls_behind_late_in_a_long_run_is_named_soon():
    slow = series("tokens/s", changed(noisy(20_040, 1000), 20_000, times=0.3), rank=3)
    others = [series("tokens/s", noisy(20_130, 1000, seed=rank), rank=rank) for rank in range(3)]
    assert [(alert.rank, alert.active) for alert in alarms(*others, slow)] == [(3, True)]


def test_a_rank_that_has_gone_silent_is_named():
    (alert,) = alarms(*(series("loss", falling(120 if rank == 1 else 200), rank=rank) for rank in range(3)))
    assert alert.message == "Rank 1 silent since step 120"


def test_a_file_that_is_only_buffered_is_not_silent():
    judges = [
        judge_of(series("loss", falling(200 - 80 * rank), rank=rank), file=f"{rank}") for rank in (0, 1)
    ]
    live = {"silent_for": 0, "seen_growing": True}
    assert not alarms(*judges, written_at={"0": 1000, "1": 990}, **live)
    assert [alert.rank for alert in alarms(*judges, written_at={"0": 1000, "1": 500}, **live)] == [1]


def test_ranks_that_print_only_their_first_step_are_not_silent():
    assert not alarms(series("loss", falling(200), rank=0), series("loss", falling(1), rank=1))
