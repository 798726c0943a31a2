import time

import pytest

from runtop.model.options import Options
from runtop.model.view import View
from runtop.monitor.once import read_everything
from tests.support import loss_at


def summary_of(tmp_path, seconds_per_step, total=1000):
    now, lines = time.time() - sum(seconds_per_step), []
    for step, seconds in enumerate(seconds_per_step, 1):
        now += seconds
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(now))
        lines.append(f"{stamp} step {step}/{total} loss {loss_at(step)}\n")
    (tmp_path / "train.log").write_text("".join(lines))
    with read_everything(Options((str(tmp_path),), follow=False)) as monitor:
        return monitor.snapshot(View()).runs[0]


def test_speed_and_eta_come_from_timestamps_where_none_is_printed(tmp_path):
    run = summary_of(tmp_path, [2] * 100)
    assert (run.speed.name, run.speed.last, run.eta_seconds) == ("steps/s", 0.5, 1800)


def test_the_derived_speed_follows_a_slowdown_within_ten_points(tmp_path):
    assert summary_of(tmp_path, [2] * 100 + [8] * 10).speed.last == 0.125


def test_whole_second_stamps_are_not_trusted_over_a_short_stretch(tmp_path):
    assert summary_of(tmp_path, [0.3] * 200).speed.last == pytest.approx(1 / 0.3, rel=0.06)
