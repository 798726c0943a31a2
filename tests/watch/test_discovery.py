import errno
import gzip
import os
import threading
import time
from unittest import mock

import pytest

from runtop.model.options import Options, UsageError
from runtop.watch import catalogue
from runtop.watch.discovery import Discovery
from runtop.watch.events import Events
from runtop.watch.tail import Tail
from tests.support import eventually
from tests.watch.following import append, lines


class Finder:
    """Discovery on a clock that moves only when told to."""

    def __init__(self, *paths, **options):
        self.woken = threading.Event()
        options = Options(tuple(map(str, paths)), **options)
        self.discovery = Discovery(options, lambda path: not path.endswith(".pt"), self.woken.set)
        self.now = time.monotonic()
        self.found = {}

    def look(self, later=0.0):
        self.now += later
        new = self.discovery.poll(self.now, 5.0)
        while self.discovery.scanning:
            new += self.discovery.poll(self.now, 5.0)
        self.found.update({each.relative: each for each in new})
        return sorted(each.relative for each in new)


@pytest.fixture
def find():
    finders = []

    def start(*paths, **options):
        finders.append(Finder(*paths, **options))
        return finders[-1]

    yield start
    for finder in finders:
        finder.discovery.close()


@pytest.fixture
def no_events(monkeypatch):
    monkeypatch.setattr(Events, "start", lambda self: None)


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = f"this is {name}\n".encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def drain(tail):
    return b"".join(block.data for block in iter(lambda: tail.read(1 << 20), None))


def test_only_what_could_be_a_log_is_found(tmp_path, find):
    make(
        tmp_path, "a.log", "b/c/d.out", "w.pt", ".git/HEAD", ".nfs001", "x.tmp", "env/pyvenv.cfg", "env/e.log"
    )
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "device.log").symlink_to(os.devnull)
    assert find(tmp_path).look() == ["a.log", "b/c/d.out"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": ("*.log",)}, ["a.log", "old/c.log"]),
        ({"include": ("**/a.*",)}, ["a.log"]),
        ({"exclude": ("old",)}, ["a.log", "b.csv"]),
        ({"include": ("*.log",), "exclude": ("old/*",)}, ["a.log"]),
    ],
)
def test_globs(tmp_path, find, options, expected):
    make(tmp_path, "a.log", "b.csv", "old/c.log")
    assert find(tmp_path, **options).look() == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.log", "a.log.1", "a.log.2.gz"], ["a.log"]),
        (["a.log.2.gz", "a.log.1.gz"], ["a.log"]),
        (["a.log", "a.log.0", "a.log.1"], ["a.log", "a.log.0", "a.log.1"]),
        (["log.20260101", "log.20260102"], ["log.20260101", "log.20260102"]),
        (["trial", "trial.1"], ["trial", "trial.1"]),
        (["workerlog.1", "workerlog.2"], ["workerlog.1", "workerlog.2"]),
    ],
)
def test_rotated_parts_are_one_file_but_ranks_and_dated_runs_are_not(tmp_path, find, names, expected):
    make(tmp_path, *names)
    assert find(tmp_path).look() == expected
    if names[0] == "a.log":
        assert find(*(tmp_path / name for name in names)).look() == expected


def test_two_names_of_one_file_are_one(tmp_path, find):
    make(tmp_path, "run/a.log")
    os.link(tmp_path / "run/a.log", tmp_path / "run/b.log")
    (tmp_path / "latest.log").symlink_to("run/a.log")
    (tmp_path / "latest").symlink_to("run")
    assert find(tmp_path, tmp_path / "run").look() == ["a.log"]


def test_links_lead_out_but_not_round(tmp_path, find):
    make(tmp_path, "logs/a.log", "scratch/b.log", "beside.log")
    for name, target in {"out": "../scratch", "up": "..", "self": ".", "loop": "loop"}.items():
        (tmp_path / "logs" / name).symlink_to(target)
    finder = find(tmp_path / "logs")
    assert finder.look() == ["a.log", "out/b.log"]
    assert [each.reason for each in finder.discovery.skipped] == ["too many levels of symbolic links"]


def test_polling_alone_finds_new_files_and_a_recreated_root(tmp_path, find, no_events):
    (root := tmp_path / "logs").mkdir()
    finder = find(root)
    assert finder.look() == []
    make(root, "new/deep/a.log")
    assert finder.look(2) == ["new/deep/a.log"]
    root.rename(tmp_path / "old")
    assert finder.look(2) == []
    assert [each.reason for each in finder.discovery.skipped] == ["no such file or directory"]
    make(root, "new/deep/a.log", "new/deep/b.log")
    assert finder.look(3) == ["new/deep/b.log"]
    assert finder.discovery.skipped == []


def test_a_root_that_is_pointed_elsewhere(tmp_path, find, no_events):
    make(tmp_path, "one/a.log", "two/a.log", "two/sub/b.log")
    (root := tmp_path / "latest").symlink_to("one")
    finder = find(root)
    finder.look()
    root.unlink()
    root.symlink_to("two")
    assert finder.look(2) == ["sub/b.log"]


def test_a_renamed_file_is_not_found_again(tmp_path, find, no_events):
    make(tmp_path, "a.log")
    finder = find(tmp_path)
    finder.look()
    drain(Tail(finder.found["a.log"]))
    (tmp_path / "a.log").rename(tmp_path / "kept.log")
    assert finder.look(2) == []


def test_events_come_before_the_next_poll(tmp_path, find):
    make(tmp_path, "a.log")
    finder = find(tmp_path)
    finder.look()
    assert finder.woken.wait(30)
    append(tmp_path / "a.log", b"more\n")
    assert eventually(finder.discovery.touched) == {str(tmp_path / "a.log")}
    make(tmp_path, "sub/b.log")
    # The clock never reaches the root's next poll, half a second away at least.
    assert eventually(lambda: finder.look(0.001)) == ["sub/b.log"]


@pytest.mark.parametrize(("what", "code"), [("add_callback", errno.ENOSPC), ("__init__", errno.EMFILE)])
def test_used_up_inotify_leaves_polling(tmp_path, find, what, code):
    refusal = OSError(code, os.strerror(code))
    with mock.patch(f"watchdog.observers.inotify_c.InotifyFD.{what}", side_effect=refusal) as refused:
        finder = find(tmp_path)
        finder.look()
        eventually(lambda: refused.called)
        make(tmp_path, "sub/a.log")
        assert finder.look(2) == ["sub/a.log"]


def test_a_folder_that_cannot_be_listed_is_reported_and_retried(tmp_path, find, no_events):
    make(tmp_path, "a.log", "private/b.log")
    real = os.scandir

    def scandir(path):
        if path.endswith("private"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    finder = find(tmp_path)
    with mock.patch.object(os, "scandir", scandir):
        assert finder.look() == ["a.log"]
    assert [(each.path, each.reason) for each in finder.discovery.skipped] == [
        (str(tmp_path / "private"), "permission denied")
    ]
    assert (finder.look(3), finder.discovery.skipped) == (["private/b.log"], [])


def test_a_crowded_folder_gives_its_newest_files(tmp_path, find, monkeypatch):
    monkeypatch.setattr(catalogue, "MAX_FILES_IN_FOLDER", 2)
    for age in range(4):
        make(tmp_path, f"{age}.log")
        os.utime(tmp_path / f"{age}.log", (1000 - age, 1000 - age))
    finder = find(tmp_path)
    assert finder.look() == ["0.log", "1.log"]
    assert [each.reason for each in finder.discovery.skipped] == ["only the newest 2 files here are read"]


def test_a_missing_path_is_named(tmp_path, find):
    with pytest.raises(UsageError, match="absent: no such file or directory"):
        find(tmp_path / "absent")


def test_a_file_can_be_awaited(tmp_path, find):
    finder = find()
    finder.discovery.add(str(tmp_path / "slurm-7.out"))
    assert finder.look() == []
    make(tmp_path, "slurm-7.out")
    assert finder.look(2) == ["slurm-7.out"]


def test_standard_input_is_drained_whether_or_not_it_is_read(find):
    reading, writing = os.pipe()
    finder = find("-", stdin_fd=reading)
    with open(writing, "wb") as job:
        job.write(lines(0, 100_000))  # more than a pipe holds
    assert finder.look() == ["stdin"]
    found = finder.found["stdin"]
    eventually(lambda: found.pipe.ended)
    tail = Tail(found)
    assert (drain(tail), tail.ended) == (lines(0, 100_000), True)
    assert os.stat(found.path).st_mode & 0o077 == 0
    finder.discovery.close()
    os.close(reading)
    assert not os.path.exists(found.path)


def test_a_named_fifo_takes_one_writer_after_another(tmp_path, find):
    os.mkfifo(fifo := tmp_path / "job")
    finder = find(fifo)
    finder.look()
    found = finder.found["job"]
    for first in (0, 5):
        append(fifo, lines(first, first + 5))
        size = len(lines(0, first + 5))
        eventually(lambda size=size: os.path.getsize(found.path) == size and found.pipe.ended)
    assert drain(Tail(found)) == lines(0, 10)


def test_checkpoints_are_listed_oldest_first_with_their_steps(tmp_path, find):
    names = ["checkpoint-500/x", "ckpt/step_000600.pt", "epoch=3-step=700.ckpt", "ckpt/epoch_4.pth"]
    make(tmp_path, *names, "optimizer.pt", "train.log")
    for age, name in enumerate(names):
        os.utime(tmp_path / name.removesuffix("/x"), (age, age))
    checkpoints = find(tmp_path).discovery.checkpoints(str(tmp_path))
    assert [each.step for each in checkpoints] == [500, 600, 700, None]
