import json
import logging
import os
import signal
import time
from dataclasses import dataclass

import pytest

from runtop.cli.main import main


@pytest.fixture(autouse=True, scope="session")
def no_user_configuration(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def rows(self):
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]


@pytest.fixture
def runtop(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(logging.getLogger("runtop"), "handlers", [])

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as ending:
            status = ending.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def old_log(tmp_path):
    """Write a file that was last touched a day ago."""

    def write(name, text, age=86400):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        os.utime(path, (time.time() - age,) * 2)
        return path

    return write
