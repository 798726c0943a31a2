import math
import random
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtop.model.snapshot import Bin
from runtop.tui.charts import plotter
from runtop.tui.charts.axes import value_axis, x_axis
from runtop.tui.charts.canvas import Canvas
from runtop.tui.charts.sparkline import sparkline
from runtop.tui.lines import text_of
from tests.tui.cluster import NOW, Cluster, busy_cluster, healthy
from tests.tui.sitting import Sitting


def y_labels(sitting):
    return [float(label) for label in re.findall(r"(\S+)┤", sitting.text)]


def canvas_rows(sitting):
    return [
        re.split("[┤│]", line, maxsplit=1)[1] for line in sitting.lines if re.match(r"[ \S]{5,9}[┤│]", line)
    ]


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 8, 13, 40])
def test_ticks_are_round_evenly_spaced_and_hold_the_values(rows):
    noise = random.Random(rows)
    for _ in range(300):
        scale = 10 ** noise.uniform(-9, 12)
        low = noise.choice([0, noise.uniform(-3, 300)]) * scale
        high = low + scale * noise.uniform(0.01, 5)
        axis = value_axis(low, high, rows, logarithmic=False)
        assert axis.low <= low and high <= axis.high
        if rows > 1:
            assert (high - low) / (axis.high - axis.low) > 0.2
            places = [Canvas(axis, axis, 4, rows).row_of(value) for value, _ in axis.ticks]
            assert len({a - b for a, b in pairwise(places)}) == 1
            assert len({label for _, label in axis.ticks}) == len(places)
            assert f"{axis.ticks[1][0] - axis.ticks[0][0]:.2e}"[:4] in ("1.00", "2.00", "5.00")


def test_steps_are_whole():
    assert [label for _, label in x_axis(1, 3, 100, is_time=False, exact=False).ticks] == ["1", "2", "3"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(), min_size=1, max_size=12),
    st.sampled_from([1, 10**6, 10**17]),
    st.sets(st.sampled_from("yt+")),
)
def test_no_value_breaks_a_chart(values, stride, keys):
    cluster = Cluster().add("job", {"loss": [(at * stride, value) for at, value in enumerate(values)]})
    sitting = Sitting(cluster, (90, 20), lambda: NOW).press("enter", *sorted(keys), "left")
    assert "└" in sitting.text
    assert "+" in keys or ("×" in sitting.text) == (not all(map(math.isfinite, values)))


def test_a_spike_of_one_step_in_a_million_shows(read, old_log):
    rows = (f"{step},{9 if step == 654_321 else 2}.5\n" for step in range(1_000_000))
    old_log("metrics.csv", "step,loss\n" + "".join(rows))
    sitting = read((100, 24))
    assert "▇" in sitting.chosen
    rows = canvas_rows(sitting.press("c", "enter"))
    top = next(row for row in rows if re.search("[⠁-⣿]", row))
    assert rows.index(top) < 4
    share = re.search("[⠁-⣿]", top).start() / len(rows[-1].ljust(90))
    assert share == pytest.approx(0.654, abs=0.03)


def test_the_cursor_reads_the_training_and_the_validation_loss(look):
    series = {"loss": [(100, 4.0), (200, 3.0), (300, 2.0)], "val_loss": [(100, 4.5), (200, 3.5)]}
    sitting = look(Cluster().add("job", series)).press("enter", "left", "left")
    assert sitting.line_with("val_loss").split() == [
        "loss",
        "3",
        "step",
        "200",
        "val_loss",
        "3.500",
        "step",
        "200",
    ]


def test_zoom_pan_and_window_choose_the_steps(look):
    sitting = look(Cluster().add("job", healthy(1000))).press("enter")

    def steps_after(key):
        axis = sitting.press(key).dashboard.scene.drawing.x
        return round(axis.low), round(axis.high)

    assert [steps_after(key) for key in "+<-w"] == [(500, 1000), (375, 875), (0, 1000), (900, 1000)]


def test_clipping_and_the_log_scale_make_room_for_the_usual_values(look):
    series = healthy(200)
    series["loss"][99] = (100, 5000.0)
    sitting = look(Cluster().add("job", series)).press("enter")
    assert max(y_labels(sitting)) >= 4000
    assert {10, 100, 1000} <= set(y_labels(sitting.press("y")))
    assert max(y_labels(sitting.press("y", "t"))) < 10 and "↑" in sitting.text


def test_smoothing_and_the_time_axis(read, old_log):
    lines = (f'{{"step": {n}, "timestamp": {1.7e9 + 60 * n}, "loss": {2 + n % 2}}}\n' for n in range(121))
    old_log("metrics.jsonl", "".join(lines))
    sitting = read().press("enter", "s", "s", "x")
    bins = sitting.dashboard.scene.drawing.chart.traces[0].bins
    assert bins[-1].smooth == pytest.approx(2.5, abs=0.1) and bins[-1].low == 2
    assert "1h30m" in sitting.lines[-2]


def test_nan_alerts_and_restarts_are_marked(look):
    sitting = look(busy_cluster()).press("enter", "/", *"grad", "enter")
    assert re.search("↻.*✖", sitting.line_with("└"))
    assert canvas_rows(sitting)[0].endswith("×××××")


def test_marked_runs_are_overlaid_and_compared(read, old_log):
    for name, speed, rate, shift in (("before", 1000, "0.1", 0), ("after", 950, "0.3", 0.5)):
        rows = (f"step={n} loss={5 - n / 10 + shift * (n >= 7):.2f} tok_s={speed}\n" for n in range(1, 21))
        old_log(
            f"{name}/train.log", f"$ python train.py --dropout {rate}\n{''.join(rows)}", 1000 + speed % 1000
        )
    sitting = read().press("space", "j", "space", "v")
    assert sitting.line_with("1 before").split() == ["1", "before", "3", "2", "after", "3.500"]
    assert re.search("3.500 vs 3 +20 +differ from step 7 .* 5.0% slower", sitting.text)
    assert sitting.line_with("dropout").split()[-2:] == ["0.1", "0.3"]


@pytest.mark.parametrize("newest", [2.3, 6.0, 500.0, -1.0, math.nan])
def test_a_kept_chart_looks_like_a_fresh_one(look, newest):
    points = healthy(1003)["loss"]
    cluster = Cluster().add("job", {"loss": points})
    sitting = look(cluster)
    cluster.add("job", {"loss": [*points, (1004, newest)]})
    assert sitting.settle().text == look(cluster).text


@pytest.mark.parametrize("slow_steps", [5, 30, 48, 70, 100])
def test_a_sparkline_shows_a_slowdown_wherever_in_its_last_cell_it_began(look, slow_steps):
    speeds = [(step, (700 if step > 1200 - slow_steps else 2000) + step * 7 % 50) for step in range(1, 1201)]
    spark = look(Cluster().add("job", {"tok/s": speeds}), (30, 12)).line_with("tok/s").split()[-1]
    assert spark[-1] < spark[0]


@pytest.mark.parametrize(("high", "label"), [(9.99e-4, "0.0010"), (9.99e-6, "1.0e-5"), (999_000, "1.0M")])
def test_a_tick_just_past_the_values_sets_the_notation(high, label):
    assert value_axis(0, high, 9, logarithmic=False).ticks[-1][1] == label


@given(st.floats(0, 1e7), st.floats(2, 1e7), st.integers(20, 150))
def test_no_two_times_on_an_axis_read_the_same(start, length, columns):
    labels = [label for _, label in x_axis(start, start + length, columns, is_time=True, exact=True).ticks]
    assert len(set(labels)) == len(labels)


def test_a_cell_of_a_few_ordinary_points_does_not_end_a_sparkline_in_a_dip():
    full = [Bin(x, x + 29, 1, 3, 2 + x % 60 / 300, 2, 30, False, x) for x in range(0, 270, 30)]
    begun = Bin(270, 270, 1.1, 1.1, 1.1, 1.1, 1, False, 270)
    spark = text_of(sparkline((*full, begun), 10, None))
    assert spark[-1] == spark[-2] != spark[-3]


def test_zooming_stops_at_a_few_buckets_and_says_why(read, old_log):
    old_log("train.csv", "step,loss\n" + "".join(f"{step},{2 + step % 7}\n" for step in range(300_000)))
    sitting = read((80, 24)).press("enter").click("┤").press(*"+" * 16)
    assert "kept as ranges" in sitting.lines[-1]
    assert len(sitting.dashboard.scene.drawing.chart.traces[0].bins) > 2


def test_a_time_axis_says_when_it_leaves_points_out(look):
    cluster = Cluster().add("job", healthy(100))
    cluster.series["job"]["loss"] = cluster.series["job"]["loss"][-7:]
    assert "7 of 100 points have times" in look(cluster).press("enter", "x").text


@pytest.mark.parametrize("seed", range(3))
def test_a_growing_line_is_plotted_as_if_it_came_whole(seed):
    noise, dots = random.Random(seed), [(0, 9)]
    for _ in range(80):
        if noise.random() < 0.3:
            dots[-1] = dots[-1][0], noise.randrange(28)
        else:
            dots.append((min(79, dots[-1][0] + noise.randrange(4)), noise.choice([9, noise.randrange(28)])))
        strokes = tuple(filter(None, (tuple(dots[:6]), tuple(dots[7:]))))
        assert plotter.plot(list(strokes), 40, 7) == plotter._plot_piece(strokes, 40, 7)
