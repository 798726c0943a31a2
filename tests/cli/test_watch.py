import json
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from tests.support import RUNTOP, eventually, steps

NAN = "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(41, 50))
CRASH = 'Traceback (most recent call last):\n  File "t.py", line 9, in <module>\nValueError: bad batch\n'


@contextmanager
def watching(*arguments, **popen):
    with subprocess.Popen(
        [*RUNTOP, "watch", *arguments], stdout=subprocess.PIPE, text=True, **popen
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_hooks_fire_for_new_alerts_and_never_for_history(old_log, tmp_path):
    old_log("logs/old.log", steps(1, 40) + NAN)
    live, told = old_log("logs/live.log", steps(1, 40), age=0), tmp_path / "told"
    with watching(live.parent, "--json", "--on-alert", f"cat >> {told}") as process:
        history = json.loads(process.stdout.readline())
        with live.open("a") as log:
            log.write(NAN)
        raised = json.loads(process.stdout.readline())
        with live.open("a") as log:
            log.write(steps(50, 120))
        cleared = json.loads(process.stdout.readline())
        eventually(lambda: told.exists() and told.read_text())
    assert (history["run"], history["history"]) == ("old.log", True)
    assert (raised["run"], raised["kind"], raised["step"], raised["active"]) == (
        "live.log",
        "nonfinite",
        41,
        True,
    )
    assert (cleared["kind"], cleared["active"]) == ("nonfinite", False)
    assert json.loads(told.read_text())["run"] == "live.log"


def test_a_job_that_hung_before_the_start_is_history(old_log):
    log = old_log("hung.log", steps(1, 40), age=7200)
    with log.open("a") as output, subprocess.Popen(["sleep", "60"], stdout=output) as job:
        try:
            with watching(log, "--json") as process:
                told = json.loads(process.stdout.readline())
        finally:
            job.kill()
    assert (told["kind"], told["history"]) == ("stall", True)


def test_until_done_waits_for_a_run_and_gives_its_verdict(tmp_path):
    with watching(tmp_path, "--until-done") as process:
        (tmp_path / "job.log").write_text(steps(1, 40) + CRASH)
        assert process.wait(60) == 1
        assert "CRITICAL crash job" in process.stdout.read()


def test_until_done_ends_with_a_piped_job():
    done = subprocess.run([*RUNTOP, "watch", "-", "--until-done"], input=steps(1, 40).encode(), timeout=60)
    assert done.returncode == 0


def test_until_done_keeps_a_pipe_open_after_the_last_step():
    with watching("-", "--until-done", stdin=subprocess.PIPE) as process:
        process.stdin.write(steps(1, 40) + NAN + "Training complete\n")
        process.stdin.flush()
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(4)
        process.stdin.close()
        assert process.wait(60) == 1


def test_sigterm_leaves_no_process(old_log):
    with watching(old_log("old.log", steps(1, 40) + NAN)) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM
    assert children
    assert not psutil.wait_procs(children, timeout=30)[1]


def test_it_ends_when_its_reader_does(old_log):
    with watching(old_log("old.log", steps(1, 40) + NAN)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(30) == 128 + signal.SIGPIPE
