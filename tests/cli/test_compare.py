import pytest

from tests.support import loss_at, steps


def test_the_first_path_is_the_baseline(runtop, old_log):
    old_log("z-before.log", steps(1, 50))
    old_log("a-after.log", steps(1, 40, speed=800))
    report = runtop("compare", "z-before.log", "a-after.log", "--json").json
    after = report["runs"][1]
    assert report["baseline"] == "z-before.log"
    assert (after["common_step"], after["loss"], after["identical"]) == (40, loss_at(40), True)
    assert (after["speed_change_percent"], after["time_ratio"]) == pytest.approx((-20, 1.25))
    assert "20.0% slower" in runtop("compare", "z-before.log", "a-after.log").out


def test_one_differing_step_is_found_in_a_long_run(runtop, old_log):
    old_log("a.log", steps(1, 50_000))
    old_log("b.log", steps(1, 6) + steps(7, 7, offset=0.001) + steps(8, 50_000))
    assert runtop("compare", "--json").json["runs"][1]["first_difference"] == 7


def test_run_flags_set_the_order_and_differing_flags_are_named(runtop, old_log):
    old_log("a.log", "$ python train.py --lr 0.1 --seed 1\n" + steps(1, 9))
    old_log("b.log", "$ python train.py --lr 0.2 --seed 1 --amp\n" + steps(1, 9))
    runs = runtop("compare", "--run", "b", "--run", "a", "--json").json["runs"]
    assert [run["differences"] for run in runs] == [
        {"--lr": "0.2", "--amp": True},
        {"--lr": "0.1", "--amp": None},
    ]


def test_phases_say_where_the_time_went(runtop, old_log):
    for name, backward in (("a", 0.3), ("b", 0.5)):
        old_log(f"{name}.log", "".join(f"step={n} forward=0.1s backward={backward}s\n" for n in range(1, 9)))
    text = runtop("compare").out
    assert "1.50x the time" in text
    assert "0.3000 s -> 0.5000 s (1.67x)" in text


def test_no_run_is_status_3_with_the_document(runtop):
    outcome = runtop("compare", "--json")
    assert (outcome.status, outcome.json["runs"]) == (3, [])
