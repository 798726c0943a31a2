import contextlib
import json
import shlex
import subprocess

import psutil
import pytest

from tests.real.sshd import Sshd
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually

pytestmark = pytest.mark.real


@pytest.fixture
def sshd(tmp_path_factory, monkeypatch):
    server = Sshd(tmp_path_factory.mktemp("ssh"))
    monkeypatch.setenv("RUNTOP_SSH", server.ssh)
    monkeypatch.setenv("RUNTOP_REMOTE_COMMAND", shlex.join(RUNTOP))
    server.start()
    yield server
    server.stop()


def append(path, steps, loss=None):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as log:
        log.writelines(f"step={step} loss={loss or 4 - step / 100}\n" for step in steps)
    return path


def runtop(*words):
    return subprocess.run([*RUNTOP, *words], capture_output=True, text=True, timeout=120)


def have_gone(processes):
    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return processes and not any(map(lives, processes))


def test_hosts_and_this_machine_are_read_together(sshd, tmp_path):
    odd = tmp_path / "it's $HOME; a *folder"
    append(odd / "a.log", range(1, 11))
    append(tmp_path / "b/b.log", range(1, 21))
    append(tmp_path / "c/c.log", range(1, 31))
    done = runtop("check", "--json", f"node1:{odd}", f"behind:{tmp_path}/b", f"{tmp_path}/c")
    assert done.returncode == 0, done.stderr
    assert {run["files"][0]: run["step"] for run in json.loads(done.stdout)["runs"]} == {
        f"node1:{odd}/a.log": 10,
        f"behind:{tmp_path}/b/b.log": 20,
        f"{tmp_path}/c/c.log": 30,
    }
    points = runtop("export", "--format=jsonl", f"node1:{odd}").stdout.splitlines()
    assert [json.loads(point)["value"] for point in points] == [4 - step / 100 for step in range(1, 11)]


def test_remote_text_is_inert(sshd, tmp_path):
    log = append(tmp_path / "runs/x\x1b]0;title\x07y.log", range(1, 11))
    done = runtop("check", f"node1:{log.parent}")
    assert "node1:" in done.stdout and "step 10" in done.stdout
    assert all(line.isprintable() for line in (done.stdout + done.stderr).split("\n"))


def test_a_dropped_link_is_told_and_comes_back_with_what_it_missed(sshd, tmp_path):
    append(append(tmp_path / "runs/old.log", range(1, 21)), range(21, 30), "nan")
    log = append(tmp_path / "runs/new.log", range(1, 21))
    with contextlib.closing(Watching([*RUNTOP, "watch", "--json", f"node1:{log.parent}"], tmp_path)) as watch:
        eventually(lambda: watch.alerts("nonfinite"), 60)
        there = sshd.descendants()
        sshd.stop()
        eventually(lambda: "node1" in watch.complaints)
        eventually(lambda: have_gone(there))
        append(log, range(21, 30), "nan")
        sshd.start()
        eventually(lambda: len(watch.alerts("nonfinite")) > 1, 120)
        there = sshd.descendants()
        told = [(alert["run"], alert["history"]) for alert in watch.alerts("nonfinite")]
    assert told == [("node1:old.log", True), ("node1:new.log", False)]
    eventually(lambda: have_gone(there))


def refusal(path):
    done = runtop("check", path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def test_each_way_of_failing_is_one_clear_line(sshd, tmp_path, monkeypatch):
    assert f"node1: {tmp_path}/gone" in refusal(f"node1:{tmp_path}/gone")
    assert "stranger: its host key is unknown" in refusal(f"stranger:{tmp_path}")
    assert "keyless: ssh needs a key" in refusal(f"keyless:{tmp_path}")
    monkeypatch.setenv("RUNTOP_REMOTE_COMMAND", "runtop-not-installed")
    assert "was not found there; install it" in refusal(f"node1:{tmp_path}")
    sshd.stop()
    assert "Connection refused" in refusal(f"node1:{tmp_path}")


def test_another_version_is_named(sshd, tmp_path, monkeypatch):
    newer = (
        "import runtop.model.version as v; v.__version__ = '99.1'; from runtop.cli.main import main; main()"
    )
    monkeypatch.setenv("RUNTOP_REMOTE_COMMAND", shlex.join([RUNTOP[0], "-c", newer]))
    assert "node1: runtop is 99.1 there and " in refusal(f"node1:{tmp_path}")
