"""Seeded writes, rotations and faults between reads of random sizes, against all that was written."""

import errno
import gzip
import itertools
import os
import random
import shutil
from unittest import mock

import pytest

from tests.watch.following import Follower, append, compress

HEADER = b"step,loss,a header that every part begins with\n"
HISTORIES = int(os.environ.get("RUNTOP_HISTORIES", "150"))


class RotatingLog:
    """An action that destroys bytes first lets the tail catch up, so the model is just `written`."""

    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.header = self.random.choice([b"", HEADER])
        self.log = folder / "logs" / "train.log"
        self.log.parent.mkdir(parents=True)
        self.follower = Follower(self.log)
        self.written = b""
        self.steps = itertools.count(1)
        self.history = []

    def play(self, actions):
        always = [self.write] * 4 + [self.read] * 3 + [self.catch_up, self.compress_a_part, self.meet_a_fault]
        with_log = [self.rename, self.copy_and_truncate, self.replace_with_a_copy, self.destroy, self.prune]
        for _ in range(actions):
            action = self.random.choice(always + with_log * self.has_log())
            self.history.append(action.__name__)
            action()
            assert self.written.startswith(self.follower.received)
        self.catch_up()

    def has_log(self):
        return self.log.exists() and self.log.stat().st_size > 0

    def maybe(self, action):
        if self.random.random() < 0.4:
            self.history.append(f"({action.__name__})")
            action()

    def new_lines(self, count):
        data = b"".join(b"%d,%.6f\n" % (step, 1 / step) for step in itertools.islice(self.steps, count))
        self.written += data
        return data

    def part(self, number):
        return self.log.with_name(f"train.log.{number}")

    def shift_parts(self):
        for number in range(len(os.listdir(self.log.parent)) + 3, 0, -1):
            for ending in ("", ".gz"):
                if (part := self.part(f"{number}{ending}")).exists():
                    part.rename(self.part(f"{number + 1}{ending}"))
        self.maybe(self.read)

    def write(self):
        header = b"" if self.has_log() else self.header
        self.written += header
        data = header + self.new_lines(self.random.choice([1, 2, 30, 700]))
        cut = self.random.randrange(len(data))
        append(self.log, data[:cut])
        self.maybe(self.read)
        append(self.log, data[cut:])

    def read(self):
        self.follower.step(self.random.choice([1, 7, 60, 5000, 1 << 20]))

    def catch_up(self):
        assert self.follower.drain() == self.written

    def rename(self):
        self.shift_parts()
        self.log.rename(self.part(1))
        self.maybe(self.log.touch)
        self.maybe(self.catch_up)
        self.maybe(self.write_to_the_old_file)

    def write_to_the_old_file(self):
        append(self.part(1), self.new_lines(2))

    def copy_and_truncate(self):
        self.shift_parts()
        shutil.copy(self.log, self.part(1))
        self.maybe(self.read)
        os.truncate(self.log, 0)

    def compress_a_part(self):
        if (part := self.part(self.random.randint(1, 3))).exists():
            whole = gzip.compress(part.read_bytes())
            part.with_name(f"{part.name}.gz").write_bytes(whole[: self.random.randrange(len(whole))])
            self.maybe(self.read)
            compress(part)

    def replace_with_a_copy(self):
        copy = self.log.parent.with_name("copy")
        copy.write_bytes(self.log.read_bytes() + self.new_lines(self.random.choice([0, 3])))
        copy.replace(self.log)

    def destroy(self):
        if self.header:  # the same start would make the next file a rewrite of this one
            return
        self.catch_up()
        self.random.choice([self.empty, self.log.unlink, lambda: shutil.rmtree(self.log.parent)])()
        self.maybe(self.catch_up)
        self.log.parent.mkdir(exist_ok=True)

    def empty(self):
        os.truncate(self.log, 0)

    def prune(self):
        self.catch_up()
        for part in self.log.parent.glob("train.log.*"):
            if part.name not in ("train.log.1", "train.log.1.gz"):
                part.unlink()

    def meet_a_fault(self):
        call = self.random.choice(["pread", "open", "stat", "fstat", "listdir"])
        code = self.random.choice([errno.EIO, errno.ESTALE, errno.EMFILE])
        real, countdown = getattr(os, call), itertools.count(self.random.randrange(6), -1)

        def faulty(*arguments):
            if next(countdown) == 0:
                raise OSError(code, os.strerror(code))
            return real(*arguments)

        with mock.patch.object(os, call, faulty):
            try:
                self.read()
            except OSError as error:
                assert error.errno == code


@pytest.mark.parametrize("group", range(3))
def test_no_byte_is_lost_or_served_twice(tmp_path, group):
    for seed in range(group, HISTORIES, 3):
        log = RotatingLog(tmp_path / str(seed), seed)
        try:
            log.play(40)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {' '.join(log.history)}") from error
        shutil.rmtree(tmp_path / str(seed))
