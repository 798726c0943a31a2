"""A FUSE mount hears nothing of writes to the folder behind it, as with another host's writes to NFS."""

import os
import shutil
import signal
import subprocess
import threading
from contextlib import closing, contextmanager

import psutil
import pytest

from runtop.link.hub import Hub
from runtop.model.options import Options
from runtop.watch.events import Events
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, loss_at, missing
from tests.watch.following import append, compress

pytestmark = pytest.mark.real
HEADER = b"step,loss\n"


def rows(first, last):
    return b"".join(b"%d,%.4f\n" % (step, loss_at(step)) for step in range(first, last + 1))


class Mount:
    def __init__(self, folder):
        self.behind, self.path = folder / "behind", folder / "mount"
        self.behind.mkdir()
        self.path.mkdir()
        self._daemon = None

    def start(self):
        command = ["bindfs", "-f", "--no-allow-other", self.behind, self.path]
        self._daemon = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        eventually(lambda: self._daemon.poll() is not None or os.path.ismount(self.path))
        if self._daemon.poll() is not None:
            missing("FUSE cannot be mounted here")

    def crash(self):
        self._daemon.kill()
        self._daemon.wait()

    def stop(self):
        self.crash()
        subprocess.run([shutil.which("fusermount3") or "fusermount", "-uzq", self.path], check=False)

    @contextmanager
    def hung(self):
        self._daemon.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._daemon.send_signal(signal.SIGCONT)


class Follower:
    def __init__(self, path):
        self.latest = None
        self.hub = Hub(Options((str(path),)))
        self.hub.subscribe(lambda snapshot: setattr(self, "latest", snapshot))

    def until(self, holds):
        return eventually(lambda: (seen := self.latest) and holds(seen) and seen)

    def until_counts(self, **counts):
        return self.until(lambda seen: {r.name: r.loss.count for r in seen.runs if r.loss} == counts)

    def close(self):
        self.hub.close()


@pytest.fixture
def mount(tmp_path):
    if not shutil.which("bindfs"):
        missing("bindfs is not installed")
    mount = Mount(tmp_path)
    mount.start()
    (mount.behind / "a.csv").write_bytes(HEADER + rows(1, 10))
    yield mount
    mount.stop()


def test_the_mount_sends_no_events(mount, tmp_path):
    heard, armed = [], threading.Event()
    with closing(Events(lambda changes: (heard.extend(changes), armed.set()))) as events:
        for folder in (mount.path, tmp_path):
            events.watch(f"{folder}/", False, evict=False)
        events.start()
        assert armed.wait(30)
        append(mount.behind / "a.csv", rows(11, 12))
        (tmp_path / "local").touch()
        eventually(lambda: any(change.name == "local" for change in heard))
    assert {change.name for change in heard} == {"", "local"}


def test_growth_rotation_and_new_folders_are_found_by_polling(mount):
    log = mount.behind / "a.csv"
    with closing(Follower(mount.path)) as follower:
        follower.until_counts(a=10)
        append(log, rows(11, 20))
        follower.until_counts(a=20)

        append(log, rows(21, 30))
        log.rename(mount.behind / "a.csv.1")
        append(log, HEADER + rows(31, 40))
        follower.until_counts(a=40)

        append(log, rows(41, 50))
        compress((mount.behind / "a.csv.1").rename(mount.behind / "a.csv.2"))
        shutil.copy(log, mount.behind / "a.csv.1")
        log.write_bytes(rows(51, 90))
        (mount.behind / "new").mkdir()
        (mount.behind / "new" / "b.csv").write_bytes(HEADER + rows(1, 5))
        assert follower.until_counts(a=90, b=5).skipped == ()


def test_a_hung_mount_is_stale_and_then_catches_up(mount):
    with closing(Follower(mount.path)) as follower:
        follower.until_counts(a=10)
        with mount.hung():
            append(mount.behind / "a.csv", rows(11, 20))
            assert [run.name for run in follower.until(lambda seen: seen.stale).runs] == ["a"]
        assert not follower.until_counts(a=20).stale


def test_a_broken_mount_is_reported_and_read_on_when_it_is_back(mount):
    with closing(Follower(mount.path)) as follower:
        follower.until_counts(a=10)
        mount.crash()
        follower.until(lambda seen: any("not connected" in each.reason for each in seen.skipped))
        append(mount.behind / "a.csv", rows(11, 20))
        mount.stop()
        mount.start()
        follower.until_counts(a=20)
        follower.until(lambda seen: not seen.skipped)


def test_watch_tells_of_a_hang_and_can_be_ended_during_it(mount, tmp_path):
    append(mount.behind / "a.csv", b"11,nan\n12,nan\n13,nan\n")
    with closing(Watching([*RUNTOP, "watch", "--json", mount.path], tmp_path)) as watching:
        eventually(lambda: watching.alerts("nonfinite"))
        children = psutil.Process(watching.process.pid).children(recursive=True)
        with mount.hung():
            eventually(lambda: "not answering" in watching.complaints)
            watching.process.terminate()
            assert watching.process.wait(30) == 128 + signal.SIGTERM
            assert not psutil.wait_procs(children, timeout=30)[1]
