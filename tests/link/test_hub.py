import os
import signal
import subprocess
import sys

import psutil
import pytest

from runtop.link import child
from runtop.link.hub import read_once
from runtop.link.target import LOCAL_RUNTOP
from runtop.model.options import Options, UsageError
from runtop.model.snapshot import Problem
from runtop.model.view import LogRequest, View
from tests.link.listener import Listener
from tests.link.scripted_monitor import COMMAND
from tests.support import eventually


def facts_of(hub, listener):
    hub.send(View(details=("a",)))
    return listener.latest(lambda snapshot: snapshot.details).details[0].facts


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_view_is_answered_and_stray_prints_go_nowhere(open_hub, capfd):
    hub = open_hub("a", "b")
    hub.wait_started()
    listener = Listener(hub)
    first = listener.latest()
    facts = facts_of(hub, listener)
    assert [run.id for run in first.runs] == ["a", "b"]
    assert listener.snapshots[-1].runs[0] is first.runs[0]
    assert facts["session"] == facts["pid"]  # so the terminal's Ctrl-C does not reach it
    assert capfd.readouterr() == ("", "")


def test_a_view_is_answered_while_a_backlog_loads(open_hub):
    hub = open_hub("endless")
    listener = Listener(hub)
    listener.latest()
    facts_of(hub, listener)
    assert listener.snapshots[-1].loading == 0.5


def test_refused_options_are_a_usage_error(open_hub):
    with pytest.raises(UsageError, match=r"^refuse: no such folder$"):
        open_hub("refuse").wait_started()


def test_a_monitor_that_cannot_start_says_why(open_hub):
    snapshot = Listener(open_hub("raise")).any(lambda snapshot: snapshot.outages)
    assert snapshot.outages == (Problem("monitor", "the monitor stopped: RuntimeError: out of cheese"),)


def test_the_monitor_inherits_piped_input(open_hub):
    reading, writing = os.pipe()
    os.write(writing, b"loss=2.5\n")
    hub = open_hub("-", stdin_fd=reading)
    assert facts_of(hub, Listener(hub))["stdin"] == "loss=2.5\n"
    os.close(reading)
    os.close(writing)


def test_each_subscriber_hears_each_piece_of_news_once(open_hub, tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    hub = open_hub(str(log))
    hub.subscribe(lambda snapshot: 1 / 0)
    early = Listener(hub)
    early.latest()
    log.write_text("old\nnew\n")
    eventually(lambda: len(early.news) == 2)
    late = Listener(hub)
    facts_of(hub, late)
    for listener in (early, late):
        assert [(each.alert.key, each.history) for each in listener.news] == [("old", True), ("new", False)]


def test_a_dead_monitor_is_restarted_and_what_it_missed_is_news(open_hub, tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    hub = open_hub(str(log))
    listener = Listener(hub)
    pid = facts_of(hub, listener)["pid"]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: is_gone(pid))
    log.write_text("old\nmissed\n")
    down = listener.any(lambda snapshot: snapshot.outages)
    assert "signal 9" in down.outages[0].reason
    assert down.stale and down.runs[0].stale and down.hosts[0].gpus[0].stale
    back = listener.latest(lambda snapshot: snapshot.details[0].facts["pid"] != pid)
    assert not back.stale and not back.outages
    assert [(each.alert.key, each.history) for each in listener.news] == [("old", True), ("missed", False)]


def test_a_hung_monitor_is_stale_until_it_answers(open_hub, monkeypatch):
    monkeypatch.setattr(child, "STALE_SECONDS", 0.3)
    hub = open_hub("a")
    listener = Listener(hub)
    pid = facts_of(hub, listener)["pid"]
    os.kill(pid, signal.SIGSTOP)
    for size in range(20):  # far more than the pipe holds
        hub.send(View(details=("x" * (50_000 + size),)))
    stale = listener.latest(lambda snapshot: snapshot.stale)
    assert stale.runs and stale.outages == (Problem("monitor", "not answering"),)
    hub.send(View(details=("b",)))
    os.kill(pid, signal.SIGCONT)
    assert not listener.any(lambda snapshot: [each.id for each in snapshot.details] == ["b"]).stale


def test_closing_lets_the_monitor_tidy_up(open_hub, tmp_path, monkeypatch):
    monkeypatch.setenv("CLOSED_MARKER", str(tmp_path / "closed"))
    hub = open_hub("a")
    pid = facts_of(hub, Listener(hub))["pid"]
    hub.close()
    assert is_gone(pid) and (tmp_path / "closed").exists()


def test_closing_ends_a_hung_monitor(open_hub):
    hub = open_hub("a")
    pid = facts_of(hub, Listener(hub))["pid"]
    hub.send(View(log=LogRequest("a", 5, search="hang")))
    eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_RUNNING)
    hub.close()
    assert is_gone(pid)


def test_a_stopped_monitor_dies_with_its_killed_parent():
    program = (
        "from runtop.link import hub; from runtop.model.options import Options\n"
        f"hub.LOCAL_RUNTOP = {COMMAND!r}\n"
        "hub.Hub(Options(paths=('a',))).wait_started(); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        (monitor,) = psutil.Process(parent.pid).children()
        monitor.suspend()
        parent.kill()
    eventually(lambda: is_gone(monitor.pid))


def test_nothing_is_imported_from_the_current_folder(tmp_path):
    (tmp_path / "msgspec.py").write_text("open('imported', 'w')")
    done = subprocess.run([*LOCAL_RUNTOP, "_serve"], cwd=tmp_path, input=b"", capture_output=True)
    assert b"runtop-link" in done.stdout
    assert not (tmp_path / "imported").exists()


def test_reported_outages_come_and_go(open_hub):
    hub = open_hub("a")
    listener = Listener(hub)
    problem = Problem("webhook", "refused")
    hub.report_outages("notify", [problem])
    listener.latest(lambda snapshot: snapshot.outages == (problem,))
    hub.report_outages("notify", [])
    listener.latest(lambda snapshot: not snapshot.outages)


def test_reading_once_waits_for_the_backlog(open_hub):
    snapshot = read_once(Options(paths=("backlog",)), View(details=("backlog",)))
    assert snapshot.loading is None
    assert [detail.id for detail in snapshot.details] == ["backlog"]
