"""Rotated, packed and damaged logs give the points of the whole one, through the commands."""

import errno
import gzip
import lzma
import os
from contextlib import closing
from unittest import mock

import pytest

from runtop.model.options import Options
from runtop.model.view import View
from runtop.monitor import file_source
from runtop.monitor.monitor import Monitor
from runtop.parsers.detect import AutoParser
from tests.support import eventually, loss_at, steps

TEXT = steps(1, 60)
TABLE = "step,loss,tok_s\n" + "".join(f"{step},{loss_at(step):.4f},1000\n" for step in range(1, 61))
JSON_LINES = "".join(f'{{"step": {step}, "loss": {loss_at(step)}, "tok_s": 1000}}\n' for step in range(1, 61))
LOGS = {"train.log": TEXT, "metrics.csv": TABLE, "metrics.jsonl": JSON_LINES}
LOSSES = [(step, loss_at(step)) for step in range(1, 61)]


def losses(runtop):
    rows = runtop("export", "--format", "jsonl").rows
    assert len({row["run"] for row in rows}) == 1
    assert {row["metric"] for row in rows} == {"loss", "tok_s"}
    assert {row["value"] for row in rows if row["metric"] == "tok_s"} == {1000}
    return [(row["step"], row["value"]) for row in rows if row["metric"] == "loss"]


def line_of(step, text):
    lines = text.splitlines(keepends=True)
    start = len("".join(lines[: step - 61]))
    return start, start + len(lines[step - 61])


@pytest.mark.parametrize("name", LOGS)
def test_rotation_at_any_byte_of_a_line(runtop, old_log, name):
    text = LOGS[name]
    for cut in range(*line_of(30, text)):
        old_log(f"{name}.2.gz", gzip.compress(text[:cut].encode()))
        old_log(f"{name}.1", text[cut : cut + 300])
        old_log(name, text[cut + 300 :])
        assert losses(runtop) == LOSSES, cut


def test_parts_that_each_have_the_header(runtop, old_log):
    cut = line_of(30, TABLE)[0]
    old_log("metrics.csv.1", TABLE[:cut])
    old_log("metrics.csv", "step,loss,tok_s\n" + TABLE[cut:])
    assert losses(runtop) == LOSSES


@pytest.mark.parametrize("name", LOGS)
def test_a_part_with_no_final_newline(runtop, old_log, name):
    cut = line_of(30, LOGS[name])[0]
    old_log(f"{name}.1", LOGS[name][: cut - 1])
    old_log(name, LOGS[name][cut:])
    assert losses(runtop) == LOSSES


@pytest.mark.parametrize("name", LOGS)
def test_a_line_whose_rest_never_came_gives_no_wrong_number(runtop, old_log, name):
    text = LOGS[name]
    old_log(name, text[line_of(31, text)[0] :])
    for length in range(1, 7):
        old_log(f"{name}.1", text[: text.index(str(loss_at(30))) + length])
        assert losses(runtop) == LOSSES[:29] + LOSSES[30:], length


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("block", [17, 1 << 20])
def test_the_halves_round_a_hole_give_no_wrong_number(runtop, old_log, monkeypatch, name, block):
    monkeypatch.setattr(file_source, "BLOCK_BYTES", block)
    text = LOGS[name]
    start, end = (text.index(str(loss_at(step))) + 3 for step in (30, 40))
    old_log(name, text[:start] + "\0" * (end - start) + text[end:])
    assert losses(runtop) == LOSSES[:29] + LOSSES[40:]
    assert any("NUL bytes" in each["reason"] for each in runtop("check", "--json").json["skipped"])


@pytest.mark.parametrize("name", ["train.log", "metrics.csv"])
def test_an_alert_names_the_part_and_its_line(runtop, old_log, name):
    text = LOGS[name]
    for step in range(50, 61):
        text = text.replace(f"{loss_at(step):.4f}", "nan")
    cut = line_of(30, text)[0]
    old_log(f"{name}.1", text[:cut])
    old_log(name, text[cut:])
    (alert,) = runtop("check", "--json").json["runs"][0]["alerts"]
    assert (alert["file"], alert["step"], alert["line"]) == (name, 50, 21)


SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "UTF-16 appended": lambda text: (
        text[: (cut := line_of(30, text)[0])].encode() + text[cut:].encode("utf-16")
    ),
}


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_encodings(runtop, old_log, name, way):
    old_log(name, SAVED_AS[way]("Début\n" * (name == "train.log") + LOGS[name]))
    assert losses(runtop) == LOSSES


def test_a_part_that_is_not_gzip_is_named(runtop, old_log):
    old_log("train.log", TEXT)
    old_log("train.log.1.xz", lzma.compress(b"older"))
    old_log("data.jsonl.xz", lzma.compress(b"{}"))
    assert runtop("check", "--json").json["skipped"] == [
        {"path": "train.log.1.xz", "reason": "of compressed files, only gzip is read"}
    ]


def test_a_block_that_could_not_be_taken_in_is_read_again(tmp_path):
    (tmp_path / "train.log").write_text(TEXT)
    with closing(Monitor(Options((str(tmp_path),)), sample=False)) as monitor:

        def look():
            monitor.poll(0.05)
            return monitor.snapshot(View())

        with mock.patch.object(AutoParser, "feed", side_effect=OSError(errno.EMFILE, "Too many open files")):
            eventually(lambda: look().skipped)
        (run,) = eventually(lambda: not (seen := look()).skipped and seen.runs)
    assert (run.step, run.loss.count) == (60, 60)


def test_what_a_fault_kept_from_the_first_reading_is_still_history(old_log, monkeypatch):
    log = old_log("train.log", TEXT + "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(61, 70)))
    monkeypatch.setattr(file_source, "BLOCK_BYTES", 1000)
    real_read, news = os.pread, []

    def bad_sector(descriptor, count, offset):
        if offset:
            raise OSError(errno.EIO, "Input/output error")
        return real_read(descriptor, count, offset)

    with closing(Monitor(Options((str(log),)), sample=False)) as monitor:

        def look():
            monitor.poll(0.05)
            news.extend((seen := monitor.snapshot(View())).news)
            return seen

        with mock.patch.object(os, "pread", bad_sector):
            eventually(lambda: (seen := look()).skipped and seen.loading is None)
            assert [each.reason for each in look().skipped] == ["input/output error"]

        eventually(lambda: look() and news)
        assert [(change.alert.kind, change.history) for change in news] == [("nonfinite", True)]
        assert look().runs[0].state == "stopped"
