"""A tail and its reader, as the monitor would be one."""

import gzip
import os

from runtop.watch.found import Found
from runtop.watch.tail import Tail


class Follower:
    def __init__(self, path):
        self.tail = Tail(Found(str(path), str(path), os.path.basename(path)))
        self.received = b""
        self.restarts = []

    def step(self, limit=1 << 20):
        block = self.tail.read(limit)
        if block and block.restart:
            self.restarts.append(block.restart)
            if block.restart == "rewritten":
                self.received = b""
        self.received += block.data if block else b""
        return block

    def drain(self, limit=1 << 20):
        for _ in range(100_000):
            if self.step(limit) is None:
                return self.received
        raise AssertionError("the tail never comes to an end")


def lines(first, last):
    return b"".join(b"step %d loss %.4f\n" % (step, 9 / (step + 1)) for step in range(first, last))


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def compress(path):
    path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
