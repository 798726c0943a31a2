"""The log page, over a real monitor."""

import pytest

from tests.support import steps


@pytest.fixture
def log(read, old_log):
    text = (
        steps(1, 2000) + "WARNING: needle one\n" + steps(2001, 4000) + "a needle, two\n" + steps(4001, 5000)
    )
    old_log("train.log", text)
    return read((80, 24)).press("L")


def test_it_follows_the_end_and_scrolls_from_there(log):
    assert "step=5000 " in log.lines[-2] and "following" in log.text
    assert "step=4999 " in log.press("k", "k").chosen
    assert "step=1 " in log.press("g").chosen
    assert "step=21 " in log.press("pagedown").chosen
    assert "following" in log.press("G").text


def test_a_search_goes_from_match_to_match(log):
    assert "two" in log.press("/", *"NEEDLE", "enter").chosen
    assert "one" in log.press("N").chosen
    assert "no more matches" in log.press("N").text and "one" in log.chosen
    assert "two" in log.press("n").chosen
    assert "no match" in log.press("G", "/", *"thread", "enter").text


def test_a_problem_can_be_picked_and_seen_among_its_neighbours(log):
    assert "step=" not in log.press("e").text
    assert "WARNING" in log.press("k", "e").chosen and "step=2001 " in log.text


def test_enter_on_an_alert_goes_to_its_line(read, old_log):
    broken = "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(301, 600))
    old_log("train.log", steps(1, 300) + broken)
    sitting = read((80, 24)).press("a", "enter")
    assert "step=301 loss=nan" in sitting.chosen
    assert "alerts" in sitting.press("escape").lines[1]


def test_redraws_repeats_and_giant_lines_fold(read, old_log):
    bar = "".join(f"\r{n:3}%|#| {n}/100 [00:01<00:01, 9.00it/s]" for n in range(101))
    ranks = "".join(f"[rank{rank}]: loading shards\n" for rank in range(8))
    old_log("train.log", f"{steps(1, 5)}{bar}\n{ranks}{'word ' * 260}FINIS\n")
    sitting = read((100, 40)).press("L")
    assert sitting.text.count("it/s") == 1
    assert sitting.line_with("loading shards").endswith("×8")
    assert "FINIS" not in sitting.text
    assert "FINIS" in sitting.press("k", "enter").text
    assert "FINIS" not in sitting.press("enter").text


def test_a_run_that_shares_its_file_shows_its_own_lines(read, old_log):
    rows = [f"{step},{level - step / 100:.2f}\n" for level in (5, 9) for step in range(1, 101)]
    old_log("metrics.csv", "".join(["step,loss\n", *rows[:100], "step,loss\n", *rows[100:]]))
    sitting = read((80, 24)).press("L")
    assert {sitting.press(key).lines[-2].strip() for key in "]["} == {"100,4.00", "100,8.00"}


@pytest.mark.parametrize("width", [30, 80])
def test_a_match_far_to_the_right_is_scrolled_into_sight(read, old_log, width):
    old_log("train.log", f"{steps(1, 50)}{'hay ' * 60}needle {'hay ' * 30}\n{steps(51, 100)}")
    sitting = read((width, 24)).press("L", "/", *"needle", "enter")
    assert "needle" in sitting.chosen
    assert "step=100 " in sitting.press("G").text


def test_a_narrow_log_page_shows_more_than_dates(read, old_log):
    old_log("train.log", "".join(f"2031-05-06 07:08:09.123 step={step} loss=2.5\n" for step in range(1, 30)))
    sitting = read((30, 12)).press("L")
    assert "step=29 loss=2.5" in sitting.text
    assert "2031-05-06 07:08:09.123" in sitting.press("k", "enter").text
