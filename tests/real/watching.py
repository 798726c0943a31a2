"""A `runtop watch --json` in the background."""

import json
import socket
import subprocess
import tempfile
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Watching:
    """Its output goes to files, so that it can be looked at while it runs."""

    def __init__(self, command, folder, **options):
        self._folder = Path(tempfile.mkdtemp(dir=folder))
        with open(self._folder / "out", "w") as out, open(self._folder / "err", "w") as err:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, **options
            )

    @property
    def complaints(self):
        return (self._folder / "err").read_text()

    def alerts(self, kind):
        lines = (self._folder / "out").read_text().split("\n")[:-1]
        return [alert for alert in map(json.loads, lines) if alert["kind"] == kind]

    def close(self):
        self.process.terminate()
        self.process.wait(30)
