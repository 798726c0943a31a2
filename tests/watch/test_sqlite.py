import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from runtop.model.batch import NotALogError, UnreadableError
from runtop.watch.sqlite import Database
from tests.support import eventually

# With no timeout, any lock that a reader holds fails the write at once.
IMPATIENT_WRITER = """
import sqlite3, sys, time
path, lasting = sys.argv[1], sys.argv[2] == "lasting"
connection = None
for number in range(1, 301):
    connection = connection or sqlite3.connect(path, timeout=0)
    connection.execute("PRAGMA synchronous = OFF")
    with connection:
        connection.executemany("INSERT INTO points VALUES (?, ?)", [(number, "x" * 300)] * 5)
    if not lasting:
        connection = connection.close()
    time.sleep(0.002)
"""
KILLED_WRITER = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
with connection:
    connection.execute("INSERT INTO points VALUES (1, 'kept')")
connection.execute("PRAGMA cache_size = 1")
connection.executemany("INSERT INTO points VALUES (2, ?)", [("x" * 3000,)] * 200)
os._exit(1)
"""


def created(folder, journal_mode):
    path = folder / "a #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"PRAGMA journal_mode = {journal_mode}; CREATE TABLE points (number, padding)"
        )
    return path


def numbers(database, after=0):
    try:
        return [number for (number,) in database.query("SELECT number FROM points WHERE rowid > ?", (after,))]
    except BlockingIOError:
        return []


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("connection", ["lasting", "brief"])
@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_constant_reading_fails_no_write_and_misses_no_row(tmp_path, journal_mode, connection):
    path = created(tmp_path, journal_mode)
    database, seen = Database(str(path)), []
    with subprocess.Popen([sys.executable, "-c", IMPATIENT_WRITER, path, connection]) as writer:
        while writer.poll() is None:
            seen += numbers(database, len(seen))
    assert writer.returncode == 0
    assert seen
    assert seen + numbers(database, len(seen)) == [number for number in range(1, 301) for _ in range(5)]
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_a_writer_killed_in_mid_commit_leaves_what_was_committed(tmp_path, journal_mode):
    path = created(tmp_path, journal_mode)
    subprocess.run([sys.executable, "-c", KILLED_WRITER, path], check=False)
    before, database = contents(tmp_path), Database(str(path))
    assert len(before) > 1
    assert eventually(lambda: numbers(database)) == [1]
    assert contents(tmp_path) == before


def test_reading_a_resting_wal_database_touches_nothing(tmp_path):
    path = created(tmp_path, "WAL")
    before = contents(tmp_path), tmp_path.stat().st_mtime_ns
    assert Database(str(path)).query("SELECT count(*) FROM points") == [(0,)]
    assert (contents(tmp_path), tmp_path.stat().st_mtime_ns) == before


def test_the_stamp_rests_with_the_file(tmp_path):
    path = created(tmp_path, "DELETE")
    os.utime(path, (0, time.time() - 60))
    database = Database(str(path))
    stamp = database.stamp()
    assert database.stamp() == stamp
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO points VALUES (1, '')")
    assert database.stamp() != stamp


def test_other_and_damaged_files(tmp_path):
    path = created(tmp_path, "DELETE")
    path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096)
    os.utime(path, (0, 0))
    with pytest.raises(UnreadableError, match="malformed"):
        numbers(Database(str(path)))
    path.write_text("thumbnails")
    with pytest.raises(NotALogError):
        numbers(Database(str(path)))
