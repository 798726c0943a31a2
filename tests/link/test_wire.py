import math
import os

import numpy as np
import pytest
from msgspec.structs import replace

from runtop.link.delta import Differ, apply_update
from runtop.link.messages import Heartbeat, Reply, Update
from runtop.link.wire import GREETING, Receiver, WireError, frame
from runtop.model.snapshot import LogWindow, Metric, RunDetail, RunSummary, Snapshot
from runtop.model.view import LogRequest


def across(snapshot):
    (update,) = Receiver(Reply).feed(GREETING + frame(Update(snapshot)))
    return update.fresh


def run(name, loss=1.5):
    return RunSummary(name, name, "running", loss=Metric("loss", 3, loss, 30))


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_noise_is_skipped_however_the_bytes_are_cut(size):
    update = Update(Snapshot(runs=(run("a"),)))
    banner = b"Welcome \xff\x00" * 50
    stream = banner + GREETING + frame(update) + b"You have mail." + frame(Heartbeat())
    receiver = Receiver(Reply)
    pieces = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [message for piece in pieces for message in receiver.feed(piece)] == [update, Heartbeat()]


def test_another_version_is_named():
    with pytest.raises(WireError, match=r"runtop is 99\.1 there"):
        Receiver(Reply).feed(b"runtop-link 99.1\n")


def test_a_message_of_the_wrong_shape_is_refused():
    with pytest.raises(WireError, match="unreadable"):
        Receiver(Reply).feed(GREETING + frame({"type": "Update", "fresh": {"runs": [5]}}))


def test_undecodable_names_and_nan_arrive_intact():
    name = os.fsdecode(b"caf\xe9.log")
    (arrived,) = across(Snapshot(runs=(run(name, math.nan),))).runs
    assert arrived.id == name and math.isnan(arrived.loss.last)


def test_numpy_scalars_and_huge_integers_cross():
    facts = {"lr": np.float64(0.25), "layers": np.int64(12), "seed": 2**70}
    (detail,) = across(Snapshot(details=(RunDetail("a", facts=facts),))).details
    assert detail.facts == {"lr": 0.25, "layers": 12, "seed": str(2**70)}


def test_only_what_changed_is_sent():
    differ = Differ()
    log = LogWindow(LogRequest("a", 5), "a.log")
    before = Snapshot(runs=(run("a"), run("b"), run("c")), details=(RunDetail("a"),), log=log)
    after = replace(before, runs=(run("new"), run("a"), run("c", 1.25)), loading=0.5)
    held = apply_update(Snapshot(), differ.update(before))
    update = differ.update(after)
    assert update.fresh == Snapshot(runs=(run("new"), run("c", 1.25)), loading=0.5)
    assert apply_update(held, update) == after
    assert apply_update(after, differ.update(Snapshot())) == Snapshot()


def test_an_unchanged_nan_is_not_sent_again():
    differ = Differ()
    assert differ.update(Snapshot(runs=(run("a", float("nan")),)))
    assert differ.update(Snapshot(runs=(run("a", float("nan")),))) is None
