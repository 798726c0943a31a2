"""The real trackers write while runtop follows. RUNTOP_TRACKERS_PYTHON names a Python that has them."""

import os
import re
import subprocess
import time
from collections import defaultdict
from contextlib import closing

import numpy as np
import pytest

import runtop
from runtop.model.options import Options
from runtop.model.view import LogRequest, View
from runtop.monitor.monitor import Monitor
from tests.real import tracker_jobs
from tests.real.tracker_jobs import HALF_WAY, LAST_STEP, NAME, SETTINGS, logged_at
from tests.support import missing

pytestmark = pytest.mark.real
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_MODE": "offline",
}
STORES_FLOAT32 = ("tensorboardx", "tensorboard")
RECORDS_AN_ENDING = ("wandb", "mlflow", "mlruns")


class Followed:
    """A job, and a monitor that was watching its folder before it began."""

    def __init__(self, job, home):
        self.folder = home / "logs"
        self.folder.mkdir()
        self.monitor = Monitor(Options((str(self.folder),)), sample=False)
        self._output = home / "output"
        # Nothing is inherited, so no account or server of the user's is known to the job.
        settings = {"PATH": os.defpath, "HOME": str(home), "TRACKIO_DIR": str(self.folder)} | OFFLINE
        with self._output.open("w") as output:
            self.job = subprocess.Popen(
                [os.environ["RUNTOP_TRACKERS_PYTHON"], tracker_jobs.__file__, job],
                cwd=self.folder,
                env=settings,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    @property
    def output(self):
        return self._output.read_text()

    @property
    def series(self):
        recent = {name: series.recent() for run in self.monitor.runs for name, series in run.metrics.items()}
        return {name: as_text(points.steps, points.values) for name, points in recent.items()}

    def until(self, holds, view=None):
        """Reads as eagerly as a monitor can, which is the hardest case for a database's writer."""
        deadline = time.monotonic() + 180
        while True:
            self.monitor.wake.wait(min(0.01, self.monitor.poll(0.05)))
            self.monitor.wake.clear()
            snapshot = self.monitor.snapshot(view or View(all_details=True))
            assert not snapshot.skipped
            if holds(snapshot):
                return snapshot
            assert not self.job.poll() and time.monotonic() < deadline, (self.output, snapshot, self.series)

    def close(self):
        self.job.kill()
        self.job.communicate()
        self.monitor.close()


def as_text(steps, values):
    """In which NaN equals itself."""
    return [(int(step), repr(float(value))) for step, value in zip(steps, values, strict=True)]


def logged(job, last_step):
    series = defaultdict(dict)
    for step in range(1, last_step + 1):
        for name, value in logged_at(step).items():
            series[name][step] = np.float32(value) if job in STORES_FLOAT32 else value
    return {name: as_text(points, points.values()) for name, points in series.items()}


def read_afresh(folder):
    """A folder's time moves even for a file that is created and removed again."""

    def times():
        return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}

    before = times()
    (run,) = runtop.read(folder)
    assert times() == before
    points = run.to_frame().groupby("metric")
    return {name: as_text(frame["step"], frame["value"]) for name, frame in points}


@pytest.mark.parametrize("job", ["tensorboardx", "tensorboard", "wandb", "mlflow", "mlruns", "trackio"])
def test_what_is_logged_is_what_is_shown(job, tmp_path):
    if not os.environ.get("RUNTOP_TRACKERS_PYTHON"):
        missing("RUNTOP_TRACKERS_PYTHON is not set; `make test-real` installs the trackers and sets it")
    first_half, whole = logged(job, HALF_WAY), logged(job, LAST_STEP)
    with closing(Followed(job, tmp_path)) as followed:
        live = followed.until(lambda seen: followed.series == first_half and len(seen.runs) == 1)
        assert [(run.name, run.state) for run in live.runs] == [(NAME, "running")]

        followed.job.stdin.write(b"go on\n")
        followed.job.stdin.flush()
        followed.until(lambda _: followed.job.poll() == 0 and followed.series == whole)
        assert not re.search("locked|Traceback", followed.output)

        ended = followed.until(lambda seen: job not in RECORDS_AN_ENDING or seen.runs[0].state == "finished")
        (detail,) = ended.details
        assert ("nonfinite", "grad_norm") in [(alert.kind, alert.metric) for alert in detail.alerts]
        if job != "tensorboard":
            assert detail.facts.items() >= SETTINGS.items()
        if job == "wandb":
            view = View(log=LogRequest(detail.id, height=20))
            log = followed.until(lambda seen: seen.log and seen.log.rows, view).log
            assert "the job has started" in [row.text for row in log.rows]
    assert read_afresh(followed.folder) == whole
