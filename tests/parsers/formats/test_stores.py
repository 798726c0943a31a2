import json
import math
import sqlite3
import sys

import pytest

from runtop.model.batch import Format, NotALogError
from runtop.parsers.stores import Store, mlflow
from tests.parsers.formats.outcome import Outcome

MLFLOW = """
    CREATE TABLE runs (run_uuid, name, status, lifecycle_stage, end_time);
    CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);
    CREATE TABLE params (key, value, run_uuid);
    INSERT INTO runs VALUES ('a', 'first', 'RUNNING', 'active', NULL);
    INSERT INTO runs VALUES ('b', 'binned', 'FAILED', 'deleted', 1);
    INSERT INTO params VALUES ('lr', '0.5', 'a');
"""
TRACKIO = """
    CREATE TABLE metrics (id INTEGER PRIMARY KEY, timestamp, run_name, step, metrics);
    CREATE TABLE configs (run_name, config);
    INSERT INTO configs VALUES ('first', '{"lr": 0.5, "_Group": null, "_Command": "python fit.py"}');
"""


class Follower:
    def __init__(self, schema):
        self.database = sqlite3.connect(":memory:")
        self.database.executescript(schema)
        self.queries = 0
        self.busy_every = math.inf
        self.store = Store(self.query)
        self.outcome = Outcome()

    def query(self, sql, parameters):
        self.queries += 1
        if self.queries % self.busy_every == 0:
            raise BlockingIOError
        return self.database.execute(sql, parameters).fetchall()

    def log(self, step, value, *, run="a", key="loss", is_nan=0):
        row = key, value, 1_800_000_000_500, run, step, is_nan
        self.database.execute("INSERT INTO metrics VALUES (?, ?, ?, ?, ?, ?)", row)

    def catch_up(self):
        while True:
            try:
                self.outcome.add(self.store.read())
            except BlockingIOError:
                continue
            if self.store.caught_up:
                return self.outcome


@pytest.fixture
def follow():
    followers = []
    yield lambda schema: followers.append(Follower(schema)) or followers[-1]
    for follower in followers:
        follower.database.close()


def test_mlflow_values(follow):
    job = follow(MLFLOW)
    job.log(1, 0.0)
    job.log(2, 0.0, is_nan=1)
    job.log(3, -sys.float_info.max)
    job.log(1, 5.0, run="b")
    job.log(1, 5.0, key="system/cpu")
    run = job.catch_up().run
    assert run.all_series == {"loss": [(1, 0), (2, "nan"), (3, -math.inf)]}
    assert (run.name, run.facts, run.column("loss", "time")[0]) == ("first", {"lr": 0.5}, 1_800_000_000.5)
    assert job.store.read() == []


@pytest.mark.parametrize("busy_every", [5, 6, 7])
def test_busy_moments_and_short_reads_lose_nothing_and_the_end_comes_last(follow, busy_every, monkeypatch):
    monkeypatch.setattr(mlflow, "ROWS_PER_READ", 4)
    job = follow(MLFLOW)
    job.busy_every = busy_every
    for step in range(1, 31):
        job.log(step, step / 2)
    job.database.execute("UPDATE runs SET status = 'FINISHED'")
    run = job.catch_up().run
    assert run.series("loss") == [(step, step / 2) for step in range(1, 31)]
    assert [(notice.kind, notice.place.step) for notice in run.notices] == [("finished", 30)]


def test_deleted_rows_make_it_read_again(follow):
    job = follow(MLFLOW)
    job.log(1, 3.0)
    job.log(1, 5.0, run="b")
    job.catch_up()
    job.database.execute("DELETE FROM metrics WHERE run_uuid = 'b'")
    job.log(2, 2.0)  # takes the rowid that has come free
    assert job.catch_up().run.series("loss") == [(1, 3), (2, 2)]


def test_tables_may_appear_later(follow):
    job = follow("CREATE TABLE experiments (name)")
    assert not job.catch_up().runs
    job.database.executescript(MLFLOW)
    assert job.catch_up().run.name == "first"


def test_another_programs_database_is_not_a_log(follow):
    with pytest.raises(NotALogError):
        follow("CREATE TABLE customers (name)").catch_up()


def test_trackio(follow):
    job = follow(TRACKIO)
    rows = [
        json.dumps({"loss": 2.5, "parts": {"kl": 1}, "photo": {"_type": "image", "width": 8}, "note": "3"}),
        b'{"loss": "NaN"}',
        b"{broken",
        '{"loss": Infinity}',
    ]
    for step, row in enumerate(rows):
        values = "2027-01-15T08:00:00+00:00", step, row
        job.database.execute("INSERT INTO metrics VALUES (NULL, ?, 'first', ?, ?)", values)
        outcome = job.catch_up()
    assert job.store.format is Format.TRACKIO
    assert outcome.run.all_series == {"loss": [(0, 2.5), (1, "nan"), (3, math.inf)], "parts.kl": [(0, 1)]}
    assert outcome.run.facts == {"lr": 0.5, "command": "python fit.py"}
    assert outcome.run.column("loss", "time")[0] == 1_800_000_000
    assert outcome.problems == ["row 3 holds no JSON object; such rows are left out"]
