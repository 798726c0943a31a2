"""A writer whose flushes end anywhere in a line, rotated at random, against the points that it logged."""

import os
import random
import shutil

import pytest

from runtop.model.config import Config
from runtop.monitor.file_source import FileSource
from runtop.monitor.reading import Reading
from runtop.runs.grouping import group_into_runs
from runtop.runs.origin import Origin
from runtop.watch.found import Found
from tests.support import loss_at
from tests.watch.following import append, compress

HISTORIES = int(os.environ.get("RUNTOP_HISTORIES", "150")) // 15
STEPS = 120
SHAPES = {
    "train.log": ("", "[10:00:00] step={} loss={} lr=1e-05\n"),
    "metrics.csv": ("step,loss,lr\n", "{},{},1e-05\n"),
    "metrics.jsonl": ("", '{{"step": {}, "loss": {}, "lr": 1e-05}}\n'),
}


def rotate(log, chance):
    for number in range(len(os.listdir(log.parent)), 0, -1):
        for ending in ("", ".gz"):
            if (part := log.with_name(f"{log.name}.{number}{ending}")).exists():
                part.rename(log.with_name(f"{log.name}.{number + 1}{ending}"))
    newest = log.with_name(f"{log.name}.1")
    if chance.random() < 0.5:
        log.rename(newest)
    else:
        shutil.copy(log, newest)
        os.truncate(log, 0)
    if chance.random() < 0.3:
        compress(newest)


def source_of(log):
    found = Found(str(log), str(log), log.name)
    return FileSource(found, Origin(str(log), log.name, str(log), named=True), Reading(Config(), follow=True))


def read_all(source):
    while source.read():
        pass
    (feed,) = source.feeds
    metrics = (series.metric() for series in group_into_runs([feed.track])[0].metrics.values())
    return source.problems, {each.name: (each.count, each.last, each.min, each.max) for each in metrics}


@pytest.mark.parametrize("name", SHAPES)
def test_every_point_is_read_once_live_and_afterwards(tmp_path, name):
    header, shape = SHAPES[name]
    losses = [loss_at(step) for step in range(1, STEPS + 1)]
    whole = (header + "".join(shape.format(*each) for each in enumerate(losses, 1))).encode()
    logged = {"loss": (STEPS, losses[-1], min(losses), max(losses)), "lr": (STEPS, 1e-5, 1e-5, 1e-5)}
    for seed in range(HISTORIES):
        chance, log = random.Random(seed), tmp_path / str(seed) / name
        log.parent.mkdir()
        append(log, whole[: (written := 200)])
        live = source_of(log)
        while written < len(whole):
            if chance.random() < 0.3:
                rotate(log, chance)
            append(log, whole[written : (written := written + chance.randrange(60, 400))])
            for _ in range(chance.randrange(3)):
                live.read()
        assert read_all(live) == read_all(source_of(log)) == ([], logged), seed
