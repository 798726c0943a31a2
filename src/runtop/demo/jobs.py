"""The demo's jobs: one goes NaN, one slows down, two stay well, one has finished and one has crashed."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from runtop.demo import formats
from runtop.demo.training import Recipe, Step, train

Printer = Callable[[Step, Recipe], str]
Scripts = dict[str, tuple[Printer, Recipe]]  # by file

JOBS: Scripts = {
    "llama-sft/train.log": (
        formats.console,
        Recipe(6000, 1150, 0.5, 8192, 6.8, 1.6, 3e-4, eval_every=100, breaks_after=12, spike_at=640),
    ),
    "llama-base/train.log": (
        formats.console,
        Recipe(1500, 1500, 0.56, 8192, 7.1, 2.0, 1e-4, 100, ended_ago=7200),
    ),
    "llama-long/train.log": (
        formats.console,
        Recipe(6000, 730, 0.9, 16384, 6.6, 1.5, 3e-4, 100, ended_ago=2e5, last_words=formats.OUT_OF_MEMORY),
    ),
    "vit-large/metrics.jsonl": (
        formats.json_lines,
        Recipe(9000, 820, 0.125, 256, 6.9, 0.9, 1e-3, eval_every=50, slows_after=4),
    ),
    "unet-seg/metrics.csv": (formats.csv_rows, Recipe(20000, 900, 0.5, 48, 1.2, 0.11, 5e-4, eval_every=75)),
    "whisper-ft/train.log": (formats.progress_bar, Recipe(5000, 2100, 0.8, 16, 3.4, 0.35, 2e-5, 500)),
}


class Job:
    """Appends to its log the steps whose time has come."""

    def __init__(self, folder: Path, file: str, started: float, scripts: Scripts = JOBS) -> None:
        self._print, self._recipe = scripts[file]
        self._steps = train(self._recipe, started, seed=file)
        self._next = next(self._steps, None)
        self._path = folder / file
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def advance(self, now: float) -> None:
        due = []
        while self._next and self._next.time <= now:
            due.append(self._next)
            self._next = next(self._steps, None)
        if due:
            with self._path.open("a", encoding="utf-8", newline="") as log:
                log.write("".join(self._print(step, self._recipe) for step in due))
            os.utime(self._path, (due[-1].time, due[-1].time))


@contextmanager
def simulate(folder: Path, scripts: Scripts = JOBS, head_start: float = 0.0) -> Iterator[None]:
    """Write the jobs' history into `folder` at once, then their new steps until the block ends."""
    started = time.time() - head_start
    jobs = [Job(folder, file, started, scripts) for file in scripts]
    done = threading.Event()

    def advance() -> None:
        for job in jobs:
            job.advance(time.time())

    def keep_writing() -> None:
        while not done.wait(0.25):
            advance()

    advance()
    writer = threading.Thread(target=keep_writing, name="demo-jobs", daemon=True)
    writer.start()
    try:
        yield
    finally:
        done.set()
        writer.join()
