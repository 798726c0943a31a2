import os
import shutil

import pytest

from runtop.model.alert_settings import AlertSettings
from runtop.model.config import Config
from runtop.model.options import Options
from runtop.model.view import CurveRequest, LogRequest, View
from runtop.monitor import answers, file_source, watched
from runtop.monitor.monitor import Monitor
from runtop.monitor.preview import format_of
from tests.support import eventually, loss_at, steps, trainer_state

NAN = "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(41, 50))


class Live:
    """A monitor that follows a folder, and the news that it has given so far."""

    def __init__(self, folder):
        self.folder = folder
        self.monitor = None
        self.news = []

    def append(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("a") as log:
            log.write(text)

    def look(self, view=None):
        self.monitor = self.monitor or Monitor(Options((str(self.folder),)), sample=False)
        self.monitor.poll(0.05)
        snapshot = self.monitor.snapshot(view or View(all_details=True))
        self.news += snapshot.news
        return snapshot

    def until(self, holds, view=None):
        return eventually(lambda: (seen := self.look(view)).loading is None and holds(seen) and seen)

    def at_step(self, step):
        return self.until(lambda seen: seen.runs and seen.runs[0].step == step)


@pytest.fixture
def live(tmp_path):
    live = Live(tmp_path)
    yield live
    live.monitor.close()


def test_a_new_folder_appears_and_half_a_line_is_no_value(live):
    assert live.until(lambda _: True).runs == ()
    live.append("new/train.log", steps(1, 10) + "step=11 loss=3")
    assert live.at_step(10).runs[0].loss.last == loss_at(10)
    live.append("new/train.log", ".25 tok_s=1000\n")
    (run,) = live.at_step(11).runs
    assert (run.state, run.loss.last, run.loss.count) == ("running", 3.25, 11)


def test_rotation_keeps_the_run_and_every_point(live):
    live.append("train.log", steps(1, 10))
    before = live.at_step(10).runs[0]
    live.append("train.log", steps(11, 15))
    os.rename(live.folder / "train.log", live.folder / "train.log.1")
    live.append("train.log", steps(16, 20))
    (after,) = live.at_step(20).runs
    assert (after.id, after.loss.count) == (before.id, 20)


def test_an_alert_is_news_once_and_then_cleared_once(live):
    live.append("a.log", steps(1, 40))
    live.at_step(40)
    live.append("a.log", NAN)
    live.at_step(49)
    for line in steps(50, 120).splitlines(keepends=True):
        live.append("a.log", line)
        live.look()
    live.at_step(120)
    assert [(c.alert.kind, c.alert.active, c.history) for c in live.news] == [
        ("nonfinite", True, False),
        ("nonfinite", False, False),
    ]


def test_trouble_from_before_the_start_is_history(live, old_log):
    old_log("a.log", steps(1, 40) + NAN)
    (run,) = live.at_step(49).runs
    assert (run.state, run.watched_live, [change.history for change in live.news]) == (
        "stopped",
        False,
        [True],
    )


def test_every_run_of_an_old_file_is_history(live, old_log):
    old_log("a.log", f"python train.py\n{steps(1, 40)}{NAN}" * 3)
    assert len(live.at_step(49).runs) == 3
    assert [change.history for change in live.news] == [True] * 3


def test_a_busy_jobs_old_trouble_is_history(live, old_log):
    old_log("a.log", steps(1, 40) + NAN, age=-5)  # written to between the start and the first walk
    live.at_step(49)
    assert [change.history for change in live.news] == [True]


def test_trouble_appended_while_the_backlog_loads_is_news(live, old_log, monkeypatch):
    monkeypatch.setattr(file_source, "BLOCK_BYTES", 64)
    old_log("a.log", steps(1, 40), age=5)
    live.monitor = Monitor(Options((str(live.folder),)), sample=False)
    eventually(lambda: (live.monitor.poll(0), live.monitor.sources.by_path)[1])
    assert not live.monitor.loaded
    live.append("a.log", NAN)
    live.at_step(49)
    assert [change.history for change in live.news] == [False]


def test_an_old_run_that_comes_back_within_since_has_news(live, old_log):
    old_log("a.log", steps(1, 40))
    live.monitor = Monitor(Options((str(live.folder),), since=3600), sample=False)
    assert live.until(lambda _: True).runs == ()
    live.append("a.log", NAN)
    live.at_step(49)
    assert [change.history for change in live.news] == [False]


def test_a_rerun_that_overwrites_its_log_has_incidents_of_its_own(live):
    live.until(lambda _: True)
    banner = "Loading the model and its tokenizer\n" * 40
    live.append("a.log", banner + steps(1, 40) + NAN)
    live.at_step(49)
    (live.folder / "a.log").write_text(banner)
    live.until(lambda seen: seen.runs and not seen.runs[0].alerts and seen.runs[0].step is None)
    live.append("a.log", steps(1, 42, offset=1) + NAN.split("\n", 2)[2])
    live.at_step(49)
    assert [(change.alert.active, change.occurrence) for change in live.news] == [
        (True, 0),
        (False, 0),
        (True, 1),
    ]


def test_a_stall_stays_in_the_history_when_lines_resume(live):
    config = Config(alerts=AlertSettings(stall_after=0.5))
    live.monitor = Monitor(Options((str(live.folder),), config=config), sample=False)
    live.append("a.log", steps(1, 5))
    live.at_step(5)
    live.append("a.log", steps(6, 10))
    live.until(lambda seen: seen.runs[0].state == "stalled")
    live.append("a.log", steps(11, 15))
    first = live.at_step(15).details[0].alerts[0]
    assert (first.kind, first.step, first.active) == ("stall", 10, False)


def test_a_fault_in_one_verdict_costs_that_run_only(live, monkeypatch):
    decide = watched.decide
    monkeypatch.setattr(watched, "decide", lambda *given: 1 / 0 if given[1].step == 7 else decide(*given))
    live.append("bad.log", steps(1, 7))
    live.append("good.log", steps(1, 5))
    seen = live.at_step(5)
    assert [(each.path, "ZeroDivisionError" in each.reason) for each in seen.skipped] == [("bad.log", True)]


def test_a_large_files_end_shows_first_and_the_full_reading_replaces_it(live, monkeypatch):
    monkeypatch.setattr(file_source, "BLOCK_BYTES", 1 << 16)
    live.append("big.log", steps(1, 150_000))
    (preview,) = eventually(lambda: live.look().runs)
    assert (preview.loading, preview.step, preview.loss.last) == (True, 150_000, loss_at(150_000))
    (run,) = live.until(lambda seen: not seen.runs[0].loading).runs
    assert (run.id, run.loss.count) == (preview.id, 150_000)


def test_a_half_written_document_keeps_the_last_good_reading(live):
    document = '{"log_history": [{"step": 1, "loss": 2.5}, {"step": 2, "loss": 2.4}%s]}'
    path = live.folder / "trainer_state.json"
    path.write_text(document % "")
    live.at_step(2)
    path.write_text('{"global_step": 3, "log_hi')
    source = live.monitor.sources.by_path[str(path)]
    source.read()
    assert live.look().runs[0].loss.last == 2.4
    path.write_text(document % ', {"step": 3, "loss": 2.3}')
    assert live.at_step(3).runs[0].loss.count == 3


def test_the_end_of_a_large_file_is_shown_first_and_kept_up_while_it_loads(live, monkeypatch):
    monkeypatch.setattr(file_source, "BLOCK_BYTES", 64)
    monkeypatch.setattr("runtop.monitor.preview._LARGE_BYTES", 0)
    monkeypatch.setattr("runtop.monitor.preview._AGAIN_SECONDS", 0.05)

    def loading_at(step):
        return [(run.step, run.loading) for run in live.look().runs] == [(step, True)]

    live.append("a.log", steps(1, 60_000))
    eventually(lambda: loading_at(60_000))
    live.append("a.log", steps(60_001, 60_005))
    eventually(lambda: loading_at(60_005))
    monkeypatch.setattr(file_source, "BLOCK_BYTES", 1 << 20)
    assert live.at_step(60_005).runs[0].loss.count == 60_005


def test_a_deleted_checkpoint_is_forgotten_and_may_come_back(live):
    def save(step):
        live.append(f"sft/checkpoint-{step}/trainer_state.json", trainer_state(step))

    def holds(count):
        return live.until(lambda seen: seen.details and len(seen.details[0].files) == count)

    save(10)
    save(20)
    before = holds(2).runs[0]
    shutil.rmtree(live.folder / "sft/checkpoint-10")
    seen = holds(1)
    assert ([(run.id, run.loss.count) for run in seen.runs], seen.skipped) == ([(before.id, 20)], ())
    save(10)
    holds(2)


def test_a_parsers_exception_costs_that_file_only(live, monkeypatch):
    feed = file_source.AutoParser.feed
    monkeypatch.setattr(
        file_source.AutoParser, "feed", lambda self, data: 1 / 0 if b"boom" in data else feed(self, data)
    )
    live.append("bad.log", "boom\n")
    live.append("good.log", steps(1, 5))
    seen = live.at_step(5)
    assert [(os.path.basename(p.path), "ZeroDivisionError" in p.reason) for p in seen.skipped] == [
        ("bad.log", True)
    ]


def test_a_view_gets_curves_a_log_and_a_comparison(live):
    live.append("a.log", steps(1, 200))
    live.append("b.log", steps(1, 99) + steps(100, 200, offset=0.01))
    view = View(
        curves=(CurveRequest("a.log", "loss", 20),), log=LogRequest("a.log", 3), compare=("a.log", "b.log")
    )
    seen = live.until(lambda seen: len(seen.comparison or ()) == 2, view)
    assert sum(each.count for each in seen.curves[0].bins) == 200
    assert [row.text for row in seen.log.rows] == steps(198, 200).splitlines()
    assert seen.comparison[1].first_difference == 100


def test_a_search_goes_on_between_snapshots(live, monkeypatch):
    monkeypatch.setattr(answers, "_LOG_SECONDS", 0.0)
    live.append("a.log", "needle\n" + steps(1, 5) + "".join(f"{'hay ' * 50}{n:x}z\n" for n in range(15_000)))
    live.at_step(5)
    view = View(log=LogRequest("a.log", 3, search="needle", seek=-1))
    first = live.monitor.snapshot(view).log
    assert first.searching and 0 < first.searched < 1
    for _ in range(100):
        live.monitor.poll(0.0)
    assert live.monitor.snapshot(view).log.match == 0


def test_a_job_that_starts_and_dies_between_two_looks_was_watched(live):
    live.until(lambda _: True)
    live.append("a.log", steps(1, 5) + "Traceback (most recent call last):\n  File 'a'\nValueError: no\n")
    (run,) = live.at_step(5).runs
    assert (run.state, run.watched_live) == ("failed", True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.log", steps(1, 200)),
        ("a.log", '{"step": 1, "loss": 2.5}\n' * 200),
        ("a.log", "step,loss\n" + "1,2.5\n" * 200),
        ("a.csv", "# a title\n" * 40 + "step,loss\n" + "1,2.5\n" * 200),
        ("a.json", '{"log_history": [' + '{"step": 1, "loss": 2.5},\n' * 200),
        ("a.json", "{" + '"setting": 1, ' * 100 + '"last": 2}\n' + steps(1, 200)),
    ],
    ids=range(6),
)
def test_a_preview_knows_the_format_that_the_whole_head_shows(name, text):
    parser = file_source.AutoParser(name, Config())
    parser.feed(text.encode())
    assert format_of(name, text.encode(), Config()) is parser.format
