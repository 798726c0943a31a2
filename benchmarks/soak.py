"""Replay a week of logs from 20 runs, with rotations and restarts, through a live monitor."""

import gzip
import random
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
from msgspec.structs import replace

from benchmarks import workloads
from runtop.model.options import Options
from runtop.model.snapshot import Snapshot
from runtop.model.view import CurveRequest, LogRequest, View
from runtop.monitor.monitor import Monitor

_RUNS = 20
_TICKS_A_DAY, _STEPS_A_TICK = 144, 60  # a step every ten seconds
_PARTS_KEPT = 3
_MOST_POLLS = 2000


class Job:
    def __init__(self, folder: Path, number: int) -> None:
        self.id = f"job-{number:02}/train.log"
        self.step = self.points = self.rotations = self.restarts = 0
        self._path = folder / self.id
        self._path.parent.mkdir()
        self._chance = random.Random(number)
        self._copies = number % 2 == 1  # logrotate's copytruncate, in place of renaming

    def tick(self) -> None:
        lines = []
        if self.step > 1000 and self._chance.random() < 0.5 / _TICKS_A_DAY:
            self.step, self.restarts = self.step // 500 * 500, self.restarts + 1
            lines.append(f"Resuming from checkpoint-{self.step}\n")
        for row in workloads.values(self.step + 1, _STEPS_A_TICK).tolist():
            self.step, self.points = self.step + 1, self.points + 1
            lines.append(workloads.text(self.step, row))
        text = "".join(lines)
        cut = self._chance.randrange(len(text))
        self._append(text[:cut])
        if self._chance.random() < 1 / _TICKS_A_DAY:
            rest_of_line = text.index("\n", cut) + 1
            self._append(text[cut:rest_of_line])
            self._rotate()
            cut = rest_of_line
        self._append(text[cut:])

    def _append(self, text: str) -> None:
        with self._path.open("a") as log:
            log.write(text)

    def _rotate(self) -> None:
        self.rotations += 1
        for age in range(_PARTS_KEPT - 1, 1, -1):
            if (older := Path(f"{self._path}.{age}.gz")).exists():
                older.replace(f"{self._path}.{age + 1}.gz")
        if (newest := Path(f"{self._path}.1")).exists():
            Path(f"{self._path}.2.gz").write_bytes(gzip.compress(newest.read_bytes(), 1))
            newest.unlink()
        if self._copies:
            shutil.copy(self._path, newest)
            self._path.write_bytes(b"")
        else:
            self._path.rename(newest)


def catch_up(monitor: Monitor, jobs: list[Job]) -> Snapshot:
    # Files on show are read at once; so many others would be read only every second or so.
    everything = View(details=tuple(job.id for job in jobs))
    for _ in range(_MOST_POLLS):
        monitor.wake.clear()
        idle = monitor.poll(0.05)
        seen = monitor.snapshot(everything).runs
        if {run.id: run.step for run in seen} == {job.id: job.step for job in jobs}:
            shown = jobs[0].id
            curves = tuple(CurveRequest(shown, name, 120) for name in workloads.NAMES)
            return monitor.snapshot(replace(everything, curves=curves, log=LogRequest(shown, 20)))
        monitor.wake.wait(min(idle, 0.02))
    sys.exit(f"runtop did not catch up: {monitor.snapshot(View())}")


def main() -> None:
    process = psutil.Process()
    print("| Day | Points written | Points counted | Memory MB | Descriptors |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, closing(Monitor(Options((folder,)))) as monitor:
        jobs = [Job(Path(folder), number) for number in range(_RUNS)]
        for day in range(1, 8):
            for _ in range(_TICKS_A_DAY):
                for job in jobs:
                    job.tick()
                snapshot = catch_up(monitor, jobs)
            written = sum(job.points for job in jobs) * len(workloads.NAMES)
            counted = sum(metric.count for detail in snapshot.details for metric in detail.metrics)
            megabytes = process.memory_info().rss / 2**20
            print(
                f"| {day} | {written:,} | {counted:,} | {megabytes:.0f} | {process.num_fds()} |", flush=True
            )
    print(f"\n{sum(job.rotations for job in jobs)} rotations, {sum(job.restarts for job in jobs)} restarts")
    sys.exit(written != counted)


if __name__ == "__main__":
    main()
