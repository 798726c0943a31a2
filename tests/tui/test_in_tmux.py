"""The real command in a real terminal."""

import os
import shutil
import signal

import pytest

from tests.support import eventually, loss_at, missing, steps
from tests.tui.terminal import Pane, has_ended


@pytest.fixture
def pane(tmp_path):
    if not shutil.which("tmux"):
        missing("tmux is not installed")
    (tmp_path / "logs").mkdir()
    pane = Pane(tmp_path, 100, 30)
    yield pane
    pane.close()


@pytest.fixture
def append(tmp_path):
    def write(text, name="train.log"):
        with open(tmp_path / "logs" / name, "a") as log:
            log.write(text)

    return write


@pytest.fixture
def start(pane, append):
    def run(arguments="logs", before=""):
        append("step,loss\n1,2.5\n2,2.375\n", "metrics.csv")
        pane.runtop(arguments, before)
        pane.shows("2.375")
        return pane.processes()

    return run


def assert_gone(processes):
    assert len(processes) >= 2
    eventually(lambda: all(map(has_ended, processes)))


def test_a_job_is_followed_from_its_first_line_to_both_banners(pane, append):
    pane.tmux("select-pane", "-T", "mine")
    pane.runtop("logs")
    pane.shows("waiting for logs")
    append(steps(1, 200))
    pane.shows(f"{loss_at(200):.3f}")
    append("step=201 loss=1.5678 tok_s=1000\n")
    pane.shows("1.568")
    assert pane.variable("window_bell_flag") == "0"

    append(steps(202, 300, speed=400))
    pane.shows("throughput", "60%")
    append("step=301 loss=nan tok_s=400\nstep=302 loss=nan tok_s=400\nstep=303 loss=nan tok_s=400\n")
    pane.shows("NaN in loss since step 301", "throughput")
    eventually(lambda: "NaN in loss" in pane.variable("pane_title"))
    eventually(lambda: b"\x1bPtmux;\x1b\x1b]" in pane.output)
    assert pane.variable("window_bell_flag") == "1"

    pane.tmux("resize-window", "-x", 40, "-y", 16)
    eventually(lambda: "NaN in loss since step 301" in pane.screen.splitlines()[0])
    pane.press("c")
    eventually(lambda: "since step" not in pane.screen)

    processes = pane.processes()
    pane.press("q")
    pane.assert_restored()
    assert pane.variable("pane_title") == "mine"
    assert_gone(processes)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal(pane, start, number):
    processes = start("logs; echo status $?")
    processes[0].send_signal(number)
    pane.shows(f"status {128 + number}")
    pane.assert_restored()
    assert_gone(processes)


def test_ctrl_z_gives_the_shell_back_and_fg_misses_nothing(pane, start, append):
    processes = start()
    pane.press("C-z")
    pane.assert_restored()
    append("3,2.125\n", "metrics.csv")
    pane.type("bg")
    pane.assert_restored()
    pane.type("fg")
    pane.shows("2.125", "q quit")

    processes[0].send_signal(signal.SIGCONT)  # a stray one must not be taken for another `fg`
    pane.press("?")
    pane.shows("this help")
    pane.press("C-c")
    pane.assert_restored()
    assert_gone(processes)


def test_a_suspended_screen_can_be_killed(pane, start):
    processes = start()
    pane.press("C-z")
    pane.shows("Stopped")
    pane.type("kill %1")
    assert_gone(processes)
    pane.assert_restored()


def test_ctrl_z_is_refused_where_no_shell_could_resume(pane, append):
    pane.runtop("logs", before="exec")
    pane.shows("waiting for logs")
    pane.press("C-z")
    pane.shows("no shell to return to")


def test_a_terminal_lost_without_a_signal_leaves_no_process(pane, start):
    processes = start(before="setsid --wait")
    pane.tmux("kill-server")
    assert_gone(processes)


def test_a_silent_monitor_is_stale_and_a_dead_one_is_restarted(pane, start, append):
    _, monitor = start()
    os.kill(monitor.pid, signal.SIGSTOP)
    pane.shows("STALE", "not answering", "2.375")
    pane.press("?")
    pane.shows("this help")
    pane.press("?")
    monitor.kill()
    append("3,2.125\n", "metrics.csv")
    pane.shows("2.125")
    eventually(lambda: "STALE" not in pane.screen)
    pane.shows("monitor is back", "signal 9")


def test_the_c_locale_gets_ascii_and_no_color_gets_no_colour(pane, start):
    start("logs 2> errors", before="LC_ALL=C NO_COLOR=1 COLUMNS=20")
    pane.shows("q quit", "Enter chart")
    pane.press("-H", "e9", "20")  # é on a Latin-1 terminal
    eventually(lambda: "this help" in pane.screen or pane.press("?"))
    assert pane.output.isascii()
    assert "\x1b[3" not in pane.tmux("capture-pane", "-p", "-e").replace("\x1b[39m", "")


def test_a_path_that_is_not_there_is_one_line_on_a_restored_terminal(pane):
    pane.runtop("nowhere; echo status $?")
    pane.shows("runtop: nowhere", "status 2")
    pane.assert_restored()
