"""Rotated, packed and damaged logs give the points of the whole one, through the commands."""

import gzip
import lzma

import pytest

from runtop.monitor import file_source
from tests.support import loss_at, steps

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


def test_a_part_that_is_not_gzip_is_named(runtop, old_log):
    old_log("train.log", TEXT)
    old_log("train.log.1.xz", lzma.compress(b"older"))
    old_log("data.jsonl.xz", lzma.compress(b"{}"))
    assert runtop("check", "--json").json["skipped"] == [
        {"path": "train.log.1.xz", "reason": "of compressed files, only gzip is read"}
    ]
