"""A monitor process whose paths are its instructions, to test the link without the real monitor."""

import os
import re
import sys
import threading
import time
from pathlib import Path

from runtop.link.server import serve
from runtop.model.alert import Alert, AlertChange
from runtop.model.machine import Gpu, Host
from runtop.model.options import UsageError
from runtop.model.snapshot import Curve, LogWindow, RunDetail, RunSummary, Snapshot

COMMAND = (sys.executable, "-P", __file__)


class ScriptedMonitor:
    """Each path is a run. A path that is a file holds alert keys, one a line."""

    def __init__(self, options):
        if "refuse" in options.paths:
            raise UsageError("refuse: no such folder")
        if "raise" in options.paths:
            raise RuntimeError("out of cheese")
        print("a stray print", flush=True)
        os.write(1, b"and a stray write")
        self.wake = threading.Event()
        self.revision = 0
        self.paths = options.paths
        self.facts = {"pid": os.getpid(), "session": os.getsid(0), "slurm": options.slurm}
        if options.stdin_fd is not None:
            self.facts["stdin"] = os.read(options.stdin_fd, 100).decode()
        self.backlog = {"backlog": 5, "endless": 10**9}.get(options.paths[0] if options.paths else "", 0)
        self.alerts, self.news, self.snapshots = {}, [], 0

    def poll(self, budget):
        for path in filter(os.path.isfile, self.paths):
            for key in Path(path).read_text().split():
                if key not in self.alerts:
                    alert = Alert(key, "crash", "critical", True, key, file=path)
                    self.news.append(AlertChange(alert, path, path, history=not self.snapshots))
                    self.alerts[key] = alert
                    self.revision += 1
        if not self.backlog:
            return 0.05
        time.sleep(budget)
        self.backlog -= 1
        self.revision += 1
        return 0

    def snapshot(self, view):
        if view.log and view.log.search == "hang":
            re.match(r"(a+)+b", "a" * 80)  # holds the interpreter's lock for ever
        self.snapshots += 1
        news, self.news = tuple(self.news), []
        return Snapshot(
            runs=tuple(
                RunSummary(path, path, "running", alerts=tuple(self.alerts.values())) for path in self.paths
            ),
            details=tuple(RunDetail(run, files=(run,), facts=self.facts) for run in view.details),
            curves=tuple(Curve(request) for request in view.curves),
            log=view.log and LogWindow(view.log, view.log.file or "main.log"),
            hosts=(Host("box", (Gpu("box", 0, "GPU-0"),)),),
            news=news,
            loading=0.5 if self.backlog else None,
        )

    def close(self):
        if marker := os.environ.get("CLOSED_MARKER"):
            Path(marker).touch()


if __name__ == "__main__":
    sys.exit(serve(ScriptedMonitor))
