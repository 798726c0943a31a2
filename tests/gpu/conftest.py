import contextlib
import os
import shutil
import signal
import subprocess

import pytest

from tests.gpu import stub
from tests.support import missing


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    if shutil.which("cc") is None:
        missing("no C compiler to build the NVML stub with")
    return stub.build(tmp_path_factory.mktemp("nvml"))


@pytest.fixture
def gpus(library, tmp_path_factory):
    return stub.StubGpus(library, tmp_path_factory.mktemp("gpus"), 3)


@pytest.fixture
def shell(tmp_path):
    """Starts shell commands in the test's folder, and afterwards ends all that they started."""
    started = []

    def start(command):
        started.append(subprocess.Popen(["bash", "-c", command], cwd=tmp_path, start_new_session=True))

    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
