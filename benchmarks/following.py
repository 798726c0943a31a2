"""How quick the screen is, and what it costs to leave open."""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import workloads
from benchmarks.figures import RUNTOP, Figure, shows_loaded, shows_step
from benchmarks.loading import MILLION
from benchmarks.terminal import Pane, in_pane, peak_megabytes
from benchmarks.workloads import Workloads

_HISTORY = 5000
_SAMPLE_SECONDS = 20


class _Job:
    """Appends to a copy of a log."""

    def __init__(self, path: Path, step: int) -> None:
        self.path, self.step = path, step

    def advance(self) -> None:
        self.step += 1
        with self.path.open("a") as log:
            log.write(workloads.text(self.step, workloads.values(self.step, 1)[0].tolist()))


def first_frame(inputs: Workloads) -> Iterator[Figure]:
    for size, steps in (("1 MB", _HISTORY), ("190 MB", MILLION), ("1.9 GB", 10 * MILLION)):
        log = inputs.log("train.log", workloads.text, steps)
        with in_pane(sys.executable, Path(__file__).with_name("bare_app.py")) as pane:
            bare = pane.wait_until(lambda screen: "first frame" in screen)
        with in_pane(RUNTOP, log) as pane:
            seconds = pane.wait_until(lambda screen, steps=steps: shows_step(screen, steps))
        yield Figure(f"First frame with the newest values, {size}", "s", seconds, "bare Textual", bare)


def keys(inputs: Workloads) -> Iterator[Figure]:
    delays = []
    with in_pane(RUNTOP, inputs.log("train.log", workloads.text, 10 * MILLION)) as pane:
        pane.wait_until(lambda screen: shows_step(screen, 10 * MILLION))
        for press in range(60):
            time.sleep(0.1)
            pressed = time.monotonic()
            pane.ask("send-keys p")
            delays.append(
                pane.wait_until(lambda screen, on=press % 2 == 0: ("PAUSED" in screen) == on, pressed)
            )
        assert not shows_loaded(pane.screen)
    yield Figure(
        "Key to screen while loading, 95th percentile", "ms", 1000 * statistics.quantiles(delays, n=20)[-1]
    )


def live(inputs: Workloads) -> Iterator[Figure]:
    ours = _follow(inputs, RUNTOP, shows_step)
    theirs = _follow(inputs, "lnav", lambda screen, step: f"step={step} " in screen)
    titles = (
        "Idle, CPU",
        "Idle, output",
        "One line a second, CPU",
        "One line a second, output",
        "Line to screen",
    )
    for title, unit, own, peer in zip(titles, ("%", "B/s", "%", "B/s", "s"), ours, theirs, strict=True):
        yield Figure(title, unit, own, "lnav", peer)


def without_events(inputs: Workloads) -> Iterator[Figure]:
    """A FUSE mount hears nothing of writes to the folder behind it, just as an NFS client does not."""
    with _new_job(inputs) as job, tempfile.TemporaryDirectory() as mount:
        subprocess.run(
            ["bindfs", "--no-allow-other", "-o", "attr_timeout=0", job.path.parent, mount], check=True
        )
        try:
            with in_pane(RUNTOP, mount) as pane:
                pane.wait_until(lambda screen: shows_step(screen, job.step))
                seconds = _latency(pane, job, shows_step)
        finally:
            subprocess.run(["fusermount3", "-uz", mount], check=True)
    yield Figure("Line to screen with no file events", "s", seconds)


def many_runs(inputs: Workloads) -> Iterator[Figure]:
    logs = sorted(inputs.tree().glob("*/*/train.log"))
    size = logs[1].stat().st_size
    for log in logs:
        os.truncate(log, size)
        os.utime(log, (time.time() - 86400,) * 2)
    jobs = [_Job(log, 500) for log in logs[::20]]
    _each_second(jobs, 1)
    with in_pane(RUNTOP, inputs.tree()) as pane:
        first = pane.wait_until(lambda screen: shows_step(screen, 501))
        loaded = pane.wait_until(shows_loaded)
        _each_second(jobs, 5)
        cpu, _ = pane.cost_of(lambda: _each_second(jobs, _SAMPLE_SECONDS))
        yield Figure("1,000 runs, first frame", "s", first)
        yield Figure("1,000 runs, all loaded", "s", loaded)
        yield Figure("1,000 runs, 50 live, CPU", "%", cpu)
        yield Figure("1,000 runs, peak memory", "MB", peak_megabytes(pane.processes()))


def _follow(inputs: Workloads, program: str | Path, shows: Callable[[str, int], bool]) -> tuple[float, ...]:
    with _new_job(inputs) as job, in_pane(program, job.path, HOME=str(job.path.parent)) as pane:
        pane.wait_until(lambda screen: shows(screen, job.step))
        time.sleep(5)
        idle = pane.cost_of(lambda: time.sleep(_SAMPLE_SECONDS))
        busy = pane.cost_of(lambda: _each_second([job], _SAMPLE_SECONDS))
        return *idle, *busy, _latency(pane, job, shows)


def _latency(pane: Pane, job: _Job, shows: Callable[[str, int], bool]) -> float:
    delays, pauses = [], random.Random(1)
    for _ in range(11):
        time.sleep(pauses.uniform(0.4, 1.0))
        written = time.monotonic()
        job.advance()
        delays.append(pane.wait_until(lambda screen: shows(screen, job.step), written))
    return statistics.median(delays)


def _each_second(jobs: Sequence[_Job], seconds: int) -> None:
    for _ in range(seconds):
        for job in jobs:
            job.advance()
            time.sleep(1 / len(jobs))


@contextmanager
def _new_job(inputs: Workloads) -> Iterator[_Job]:
    with tempfile.TemporaryDirectory() as folder:
        yield _Job(Path(shutil.copy(inputs.log("train.log", workloads.text, _HISTORY), folder)), _HISTORY)
