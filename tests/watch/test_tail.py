import errno
import gzip
import os
from unittest import mock

import pytest

from runtop.watch import inflate
from tests.watch.following import Follower, append, compress, lines


@pytest.fixture
def log(tmp_path):
    return tmp_path / "train.log"


def caught_up(path, data):
    path.write_bytes(data)
    follower = Follower(path)
    assert follower.drain() == data
    return follower


def failing(call, code):
    return mock.patch.object(os, call, side_effect=OSError(code, os.strerror(code)))


def test_a_file_that_appears_late_is_read_from_its_start(log):
    follower = Follower(log)
    assert follower.drain() == b""
    log.write_bytes(lines(0, 5))
    assert follower.drain() == lines(0, 5)


@pytest.mark.parametrize(
    "names",
    [
        ["train.log.10.gz", "train.log.2.gz", "train.log.1"],
        ["train.log-20260101.gz", "train.log-20260102", "train.log-20260103"],
        ["train.log.2026-01-09", "train.log.2026-01-10", "train.log.2026-02-01"],
        [f"train.2026-01-0{day}_10-00-00_000123.log" for day in (1, 2, 3)],
    ],
)
def test_older_parts_come_first(log, names):
    for index, name in enumerate([*names, log.name]):
        data = lines(index * 10, index * 10 + 10)
        log.with_name(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    follower = Follower(log)
    assert follower.drain(33) == lines(0, 40)
    assert [os.path.basename(part) for part in follower.tail.parts] == [*names, log.name]


@pytest.mark.parametrize("new_name", ["train.log.1", "yesterday.txt"])
def test_writes_to_a_renamed_file_are_read_before_its_successor(log, new_name):
    follower = caught_up(log, lines(0, 5))
    old = log.rename(log.with_name(new_name))
    log.touch()
    follower.drain()
    append(old, lines(5, 8))
    append(log, lines(8, 12))
    assert follower.drain() == lines(0, 12)
    assert follower.restarts == ["rotated" if new_name.endswith(".1") else "replaced"]


def test_what_was_unread_at_a_copy_and_truncation_is_taken_from_the_gzipped_copy(log):
    follower = caught_up(log, lines(0, 5))
    log.with_name("train.log.1").write_bytes(lines(0, 9))
    compress(log.with_name("train.log.1"))
    log.write_bytes(lines(9, 30))
    assert follower.drain() == lines(0, 30)


def test_a_header_alone_does_not_pass_for_the_same_file(log):
    follower = caught_up(log, b"step,loss\n")
    log.with_name("train.log.1").write_bytes(b"step,loss\n1,0.5\n")
    log.write_bytes(b"step,loss\n2,0.4\n")
    assert follower.drain() == b"step,loss\n1,0.5\nstep,loss\n2,0.4\n"


def test_truncation_is_seen_although_the_file_has_regrown(log):
    follower = caught_up(log, lines(0, 5))
    log.write_bytes(lines(5, 50))
    assert follower.drain() == lines(0, 50)


def test_a_change_inside_a_file_of_the_same_size_is_a_rewrite(log):
    follower = caught_up(log, lines(0, 900))
    changed = lines(0, 900).replace(b"step 450", b"STEP 450")
    log.write_bytes(changed)
    os.utime(log, (1, 1))
    assert follower.drain() == changed
    assert follower.restarts == ["rewritten"]


def test_a_longer_copy_keeps_the_place(log):
    follower = caught_up(log, lines(0, 5))
    log.with_name("copy").write_bytes(lines(0, 9))
    log.with_name("copy").replace(log)
    assert follower.drain() == lines(0, 9)
    assert follower.restarts == []


def test_a_deleted_file_ends_and_can_come_back(log):
    follower = caught_up(log, lines(0, 5))
    log.unlink()
    follower.drain()
    assert (follower.tail.ended, follower.tail.problem) == (True, None)
    log.write_bytes(lines(5, 9))
    assert follower.drain() == lines(0, 9)
    assert not follower.tail.ended


def test_deletion_in_the_middle_of_reading_says_what_was_missed(log):
    log.write_bytes(b"x" * 299 + b"\n")
    follower = Follower(log)
    follower.step(100)
    log.unlink()
    follower.drain()
    assert follower.tail.problem == "removed before its last 200 bytes were read"


def test_a_retargeted_link_is_followed_by_name(log, tmp_path):
    (tmp_path / "a").write_bytes(lines(0, 5))
    (tmp_path / "b").write_bytes(lines(5, 9))
    log.symlink_to("a")
    follower = Follower(log)
    follower.drain()
    log.unlink()
    log.symlink_to("b")
    assert follower.drain() == lines(0, 9)


@pytest.mark.parametrize(
    ("make", "remove", "reason"),
    [
        (os.mkdir, os.rmdir, "is a directory"),
        (os.mkfifo, os.unlink, "not a regular file"),
        (lambda path: os.symlink(path, path), os.unlink, "too many levels of symbolic links"),
    ],
)
def test_something_else_in_its_place_is_reported_and_retried(log, make, remove, reason):
    follower = caught_up(log, lines(0, 5))
    log.unlink()
    make(log)
    with pytest.raises(OSError):
        follower.drain()
    assert follower.tail.problem == reason
    remove(log)
    log.write_bytes(lines(5, 9))
    assert (follower.drain(), follower.tail.problem) == (lines(0, 9), None)


@pytest.mark.parametrize(
    ("call", "code"),
    [("open", errno.EACCES), ("open", errno.EMFILE), ("pread", errno.EIO), ("fstat", errno.ESTALE)],
)
def test_an_error_is_reported_while_it_lasts_and_costs_nothing(log, call, code):
    follower = caught_up(log, lines(0, 5))
    append(log, lines(5, 9))
    descriptors = os.listdir("/dev/fd")
    with failing(call, code), pytest.raises(OSError):
        follower.drain()
    assert follower.tail.problem.lower() == os.strerror(code).lower()
    assert (follower.drain(), follower.tail.problem) == (lines(0, 9), None)
    assert len(os.listdir("/dev/fd")) <= len(descriptors)


def test_nuls_at_the_end_may_still_become_data(log):
    follower = caught_up(log, lines(0, 5))
    append(log, bytes(len(lines(5, 9))))
    assert follower.drain() == lines(0, 5)
    with open(log, "r+b") as file:
        file.write(lines(0, 9))
    os.utime(log, (1, 1))
    assert follower.drain() == lines(0, 9)


@pytest.mark.parametrize("hole", [3, 5000, 1 << 30])
def test_the_hole_left_by_truncation_under_a_writer_is_skipped(log, hole):
    with open(log, "wb", buffering=0) as writer:
        writer.write(lines(0, 5))
        follower = Follower(log)
        follower.drain()
        os.truncate(log, 0)
        writer.seek(hole, os.SEEK_CUR)
        writer.write(lines(5, 9))
    assert (follower.drain(), follower.tail.problem) == (lines(0, 9), None)


def test_a_hole_within_a_line_is_reported(log):
    log.write_bytes(lines(0, 1) + b"step 1" + bytes(4096) + b"\n" + lines(200, 201))
    follower = Follower(log)
    assert follower.drain() == lines(0, 1) + b"step 1\n" + lines(200, 201)
    assert "NUL bytes interrupt a line at byte 25" in follower.tail.problem


def test_a_file_of_one_byte(log):
    caught_up(log, b"4")


def test_nuls_in_a_binary_file_are_data(log):
    caught_up(log, b"\x18" + bytes(7) + b"\xa3\x7f" + bytes(100) + b"record" + bytes(40))


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["\ufeff", ""])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_utf16_comes_as_utf8_however_it_is_cut(log, codec, mark, pack):
    text = "step 1 损失 0.5 🔥\r\nstep 2 损失 0.4\r\n"
    follower = Follower(log)
    for byte in pack((mark + text).encode(codec)):
        append(log, bytes([byte]))
        follower.drain(3)
    assert follower.received == text.encode()


def test_a_growing_gzip_of_many_members(log):
    follower = Follower(log)
    for first in range(0, 30, 10):
        append(log, gzip.compress(lines(first, first + 10)))
        assert follower.drain(50) == lines(0, first + 10)


def test_a_damaged_part_costs_only_its_rest(log):
    log.with_name("train.log.1.gz").write_bytes(gzip.compress(lines(0, 2000))[:-2000])
    log.write_bytes(lines(2000, 2005))
    follower = Follower(log)
    assert follower.drain().startswith(lines(0, 1000))
    assert follower.received.endswith(lines(2000, 2005))
    assert follower.tail.problem == "train.log.1.gz: gzip data ends early"


def test_a_gzip_that_swells_too_much_is_cut_off(log, monkeypatch):
    monkeypatch.setattr(inflate, "RATIO_APPLIES_FROM", 1 << 20)
    log.write_bytes(gzip.compress(b"a" * (20 << 20)))
    follower = Follower(log)
    assert len(follower.drain()) <= 2 << 20
    assert follower.tail.problem == "decompresses to more than 500 times its size"


def test_the_ends_of_a_file(log):
    log.write_bytes(lines(0, 500).decode().encode("utf-16"))
    first, last = Follower(log).tail.ends(102, 101)
    assert (first, last) == (lines(0, 500)[:50], lines(0, 500)[-len(last) :])
    assert len(last) in (49, 50)
