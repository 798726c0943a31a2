"""Starting trainer.py, and finding it once it has logged."""

import sys
from pathlib import Path

from tests.support import eventually

COMMAND = f"{sys.executable} -S {Path(__file__).with_name('trainer.py')}"


def pid_of(folder, name):
    path = folder / f"{name}.pid"
    eventually(path.exists)
    return int(path.read_text())
