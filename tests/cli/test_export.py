import csv
import io
import os

import pytest

from runtop.cli import export
from tests.support import loss_at, steps

SPARSE = (
    "step=1 loss=2.5 lr=0.1\nstep=2 loss=nan lr=0.1\nstep=2 val_loss=0.30000000000000004\n"
    "step=3 loss=2.25 lr=0.1\nstep=3 val_loss=0.2\n"
)


def test_every_point_of_a_long_run_is_exact(runtop, old_log):
    old_log("a.log", steps(1, 60_000))
    rows = [row for row in csv.DictReader(io.StringIO(runtop("export").out)) if row["metric"] == "loss"]
    assert [(int(row["step"]), float(row["value"])) for row in rows] == [
        (n, loss_at(n)) for n in range(1, 60_001)
    ]


def test_json_lines(runtop, old_log):
    old_log("a.log", SPARSE)
    rows = runtop("export", "--format", "jsonl").rows
    assert rows[1] == {
        "run": "a.log",
        "metric": "loss",
        "role": "loss",
        "step": 2,
        "time": None,
        "value": "nan",
    }
    assert 0.1 + 0.2 in [row["value"] for row in rows]


def test_wide_keeps_nan_apart_from_missing(runtop, old_log):
    old_log("a.log", SPARSE)
    assert runtop("export", "--wide").out.splitlines() == [
        "run,step,time,loss,val_loss,lr",
        "a.log,1,,2.5,,0.1",
        "a.log,2,,nan,0.30000000000000004,0.1",
        "a.log,3,,2.25,0.2,0.1",
    ]
    first = runtop("export", "--wide", "--format", "jsonl").rows[0]
    assert first == {"run": "a.log", "step": 1, "time": None, "loss": 2.5, "lr": 0.1}


def test_wide_loses_neither_a_replayed_step_nor_a_metric_named_time(runtop, old_log):
    lines = [f"step={step} loss={loss_at(step)} time=0.5\n" for step in (*range(1, 31), *range(21, 41))]
    old_log("a.log", "".join(lines))
    rows = list(csv.DictReader(io.StringIO(runtop("export", "--wide").out)))
    assert len(rows) == 50
    assert {row["time (metric)"] for row in rows} == {"0.5"}


def test_ranks_are_exported_on_request(runtop, old_log):
    for rank in (0, 1):
        old_log(f"rank{rank}.log", steps(1, 5, offset=rank))
    assert len(runtop("export", "--format=jsonl").rows) == 10
    assert [row["rank"] for row in runtop("export", "--format=jsonl", "--ranks").rows] == [0] * 10 + [1] * 10


@pytest.mark.parametrize("flags", [[], ["--wide"]])
def test_no_cell_is_a_formula(runtop, old_log, flags):
    old_log("=cmd().csv", "step,=1+1,@sum\n1,2,3\n2,3,4\n")
    cells = [cell for row in csv.reader(io.StringIO(runtop("export", *flags).out)) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_the_format_follows_the_ending_and_the_mode_is_kept(runtop, old_log):
    old_log("logs/a.log", steps(1, 5))
    target = old_log("out.jsonl", "earlier")
    target.chmod(0o640)
    assert runtop("export", "logs", "-o", target).status == 0
    assert (target.read_text()[:7], target.stat().st_mode & 0o777) == ('{"run":', 0o640)


def test_a_failed_export_leaves_its_target_alone(runtop, old_log, monkeypatch):
    def fill_the_disk(_frames, file, _wide):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    old_log("logs/a.log", steps(1, 5))
    target = old_log("out/points.csv", "earlier")
    monkeypatch.setitem(export.WRITERS, "csv", fill_the_disk)
    outcome = runtop("export", "logs", "-o", "out/points.csv")
    assert (outcome.status, outcome.err) == (2, "runtop: out/points.csv: no space left on device\n")
    assert (target.read_text(), os.listdir("out")) == ("earlier", ["points.csv"])


def test_a_log_is_never_overwritten(runtop, old_log):
    log = old_log("a.log", steps(1, 5))
    assert runtop("export", "-o", "a.log").status == 2
    assert log.read_text() == steps(1, 5)


def test_no_run_is_status_3_and_no_file(runtop):
    assert (runtop("export", "-o", "out.csv").status, os.listdir()) == (3, [])


def test_a_missing_extra_says_how_to_install_it(runtop, monkeypatch):
    monkeypatch.setattr(export, "find_spec", lambda _name: None)
    outcome = runtop("export", "--format", "parquet")
    assert outcome.status == 2
    assert "pip install pyarrow" in outcome.err


def test_a_files_ending_never_belies_its_content(runtop, old_log, tmp_path):
    old_log("logs/a.log", steps(1, 3))
    assert runtop("export", "logs", "-o", "points.json").status == 0
    assert (tmp_path / "points.json").read_text().startswith('{"run": "a.log"')
    assert runtop("export", "logs", "-o", "points.csv.gz").status == 2
    assert not (tmp_path / "points.csv.gz").exists()
