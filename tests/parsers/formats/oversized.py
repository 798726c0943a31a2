"""Reads a file that is past a limit, under caps on memory and CPU time: `python -m ...oversized CASE`."""

import resource
import struct
import sys
from itertools import chain, repeat

from runtop.model.batch import UnreadableError
from runtop.model.config import Config
from runtop.parsers.detect import AutoParser
from runtop.parsers.tensorboard.records import masked_crc
from tests.parsers.formats import writers as w

MEGABYTE = 1 << 20
HEADROOM_BYTES, CPU_SECONDS = 250 * MEGABYTE, 30


def endless(opening, filling):
    return chain([opening], repeat(filling * (MEGABYTE // len(filling))))


def around(opening, filling, closing):
    """More than would fit in memory, between two things that can be read."""
    return chain([opening], repeat(filling * MEGABYTE, 400), [closing])


def huge_event():
    length = struct.pack("<Q", 400 * MEGABYTE)
    opening = w.EVENTS_HEADER + length + struct.pack("<I", masked_crc(length))
    return around(opening, b"\1", bytes(4) + w.event(7, w.simple("loss", 2)))


def numbered(template, count):
    return b"".join(template % number for number in range(count))


# By case: the file's name, its blocks, and what the output must hold.
CASES = {
    "row": ("m.csv", lambda: around(b"step,loss\n1,3\n", b"1", b"\n7,2\n"), ["longer than", "loss at 7"]),
    "short rows": (
        "m.csv",
        lambda: [b"step" + numbered(b",c%d", 4000) + b"\n1" + b",1" * 4000 + b"\n" + b"1,2\n" * 20_000],
        ["2 cells under 4001 names", "c3999 at 1"],
    ),
    "runs": ("m.csv", lambda: [b"step,loss\n" + b"1,3\n2,2\n" * 100_000], ["1,000 runs", "loss at 2"]),
    "document bytes": ("h.json", lambda: endless(b'{"loss": "', b"x"), ["more than 64 MB"]),
    "document values": ("h.json", lambda: endless(b'{"loss": [', b"[],1,"), ["2,500,000 values"]),
    "nesting": ("h.json", lambda: endless(b'{"loss": ', b"["), ["nested more than 64"]),
    "histories": (
        "h.json",
        lambda: [b"{" + numbered(b'"%d": {"loss": [2, 1]},', 20_000) + b'"seed": 1}'],
        ["1,000 histories"],
    ),
    "long keys": (
        "h.json",
        lambda: [b'[{"loss": 2, "%s": {%s"k": 1}}]' % (b"k" * 500_000, numbered(b'"%d": 1,', 4000))],
        ["loss at 1"],
    ),
    "event": ("events.out.tfevents.1", huge_event, ["loss at 7"]),
    "no events": ("events.out.tfevents.1", lambda: endless(b"", b"junk"), ["holds none"]),
    "wandb record": (
        "run.wandb",
        lambda: [w.wandb_file([w.console(b"x" * 17 * MEGABYTE), w.history(7, loss=2)])],
        ["over 16 MB", "loss at 7"],
    ),
    "mlflow line": (
        f"mlruns/0/{'a' * 32}/metrics/loss",
        lambda: around(b"", b"x", b"\n1800000000000 2 7\n"),
        ["is not a time", "loss at 7"],
    ),
    "settings": ("hparams.yaml", lambda: endless(b"", b"a: 1\n"), ["more than 1 MB"]),
}


def main(path, blocks, _):
    with open("/proc/self/statm") as sizes:
        cap = int(sizes.read().split()[0]) * resource.getpagesize() + HEADROOM_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    parser = AutoParser(path, Config())
    try:
        for batch in chain.from_iterable(map(parser.feed, blocks())):
            print(*batch.problems, *(f"{points.metric} at {points.steps[-1]}" for points in batch.points))
    except UnreadableError as error:
        print(error)


if __name__ == "__main__":
    main(*CASES[sys.argv[1]])
