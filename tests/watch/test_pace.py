import os
import time

from runtop.model.config import Config
from runtop.model.options import Options
from runtop.monitor.reading import Reading
from runtop.monitor.sources import Sources
from runtop.watch.pace import Pace


def growing(count, now=100.0):
    pace = Pace()
    for number in range(count):
        pace.grew(f"{number}.log", now)
    return pace


def test_a_lone_file_is_read_at_once():
    assert growing(1).soonest("0.log", 100.1) == 100.1
    assert growing(1).next_look("0.log", 100.1, 0.5) == 100.5


def test_many_growing_files_rest_and_are_read_together():
    pace = growing(20)
    assert (pace.soonest("0.log", 100.1), pace.soonest("7.log", 100.9)) == (101.0, 101.0)
    assert pace.next_look("0.log", 100.1, 0.5) == 101.0
    assert growing(50).soonest("0.log", 102.0) == 105.0
    assert growing(5000).soonest("0.log", 102.0) == 105.0


def test_a_file_that_seldom_grows_does_not_wait():
    assert growing(50).soonest("0.log", 106.0) == 106.0
    assert growing(50).soonest("other.log", 100.1) == 100.1


def test_the_rest_ends_with_the_crowd():
    pace = growing(50)
    pace.grew("0.log", 120.0)
    assert pace.soonest("0.log", 120.1) == 120.1


def test_idle_files_are_looked_at_less_often_in_a_crowd():
    looks = [Pace().next_look("a.log", 100.0, 0.5, idle_among=count) for count in (10, 200, 100_000)]
    assert looks == [100.5, 102.0, 105.0]


def test_a_live_file_goes_before_old_ones_that_were_found_earlier(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.csv").write_text("step,loss\n1,2\n")
        os.utime(tmp_path / f"{number}.csv", (time.time() - 86400,) * 2)
    sources = Sources(Options((str(tmp_path),)), Reading(Config(), follow=True), lambda: None)
    turns = sources.read_until(time.monotonic() + 60)
    next(turns)
    (tmp_path / "live.csv").write_text("step,loss\n1,2\n")
    sources.discovery.add(str(tmp_path / "live.csv"))
    assert next(sources.read_until(time.monotonic() + 60)).origin.label == "live.csv"
    sources.close()


def test_no_write_brings_the_look_at_a_resting_file_forward():
    pace = growing(50)
    assert pace.is_resting("0.log", 100.1, 0.5)
    assert {pace.soonest("0.log", now) for now in (100.2, 104.9)} == {pace.next_look("0.log", 100.1, 0.5)}
    assert not pace.is_resting("0.log", 105.1, 0.5)
    assert not growing(1).is_resting("0.log", 100.1, 0.5)
    assert not growing(5).is_resting("0.log", 100.1, 0.5)
