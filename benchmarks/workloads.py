"""Seeded inputs: one run with ten metrics a step, in each format. They are made once and kept."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import event_file

NAMES = ("loss", "acc", "grad_norm", "lr", "tok_s", "ppl", "mem_gb", "step_time", "entropy", "kl")
_LEVELS = np.array([2.0, 0.5, 1.5, 3e-4, 5e4, 12.0, 40.0, 0.3, 3.4, 0.08])
_STARTED = 1_760_000_000
_CHUNK = 20_000
OFFLINE = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "WANDB_SILENT": "true"}
Row = list[float]


def values(first: int, count: int) -> np.ndarray:
    table = _LEVELS * (1 + 0.02 * np.random.default_rng(first).standard_normal((count, len(NAMES))))
    table[:, 0] += 8 / (1 + np.arange(first, first + count) / 500)
    return table


def rows(last: int) -> Iterator[tuple[int, Row]]:
    for first in range(1, last + 1, _CHUNK):
        yield from enumerate(values(first, min(_CHUNK, last + 1 - first)).tolist(), first)


def _stamp(step: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(_STARTED + step * 0.3))


def text(step: int, row: Row) -> str:
    pairs = " ".join(f"{name}={value:.6g}" for name, value in zip(NAMES, row, strict=True))
    return f"{_stamp(step)} | INFO | train | step={step} {pairs}\n"


def megatron(step: int, row: Row) -> str:
    return (
        f" [{_stamp(step)}] iteration {step:8}/ 9000000 | consumed samples: {step * 512:12} | "
        f"elapsed time per iteration (ms): {row[7] * 1000:.1f} | "
        f"throughput per GPU (TFLOP/s/GPU): {row[4] / 120:.1f} | "
        f"learning rate: {row[3]:.6E} | global batch size:   512 | lm loss: {row[0]:.6E} | "
        f"loss scale: 1.0 | grad norm: {row[2]:.3f} | "
        "number of skipped iterations:   0 | number of nan iterations:   0 |\n"
    )


def fairseq(step: int, row: Row) -> str:
    return (
        f"{_stamp(step)} | INFO | train_inner | epoch 001: {step:6} / 9000000 loss={row[0]:.3f}, "
        f"nll_loss={row[8]:.3f}, ppl={row[5]:.2f}, wps={row[4]:.1f}, ups={1 / row[7]:.2f}, "
        f"wpb={row[6] * 90:.1f}, bsz=128, num_updates={step}, lr={row[3]:.6g}, "
        f"gnorm={row[2]:.3f}, wall={step * 3 // 10}\n"
    )


def json_lines(step: int, row: Row) -> str:
    return (
        json.dumps({"step": step} | {name: round(value, 6) for name, value in zip(NAMES, row, strict=True)})
        + "\n"
    )


def csv(step: int, row: Row) -> str:
    header = ",".join(("step", *NAMES)) + "\n" if step == 1 else ""
    return f"{header}{step}," + ",".join(f"{value:.6g}" for value in row) + "\n"


def tqdm(step: int, row: Row) -> str:
    clock = time.strftime("%H:%M:%S", time.gmtime(step * 0.3))
    bar = f"{step // 10_000:3}%|{'█' * (step // 100_000):<10}| {step}/1000000"
    return f"\r{bar} [{clock}<41:07:55, {1 / row[7]:5.2f}it/s, loss={row[0]:.3g}, lr={row[3]:.3g}]"


def unknown(step: int, row: Row) -> str:
    """A server's chatter, with no metric in it."""
    verb = ("fetched", "cached", "evicted", "compacted", "verified")[int(row[4]) % 5]
    digest = f"{int(row[4] * 1e9) * 2654435761 % 16**12:012x}"
    place = f"worker-{step % 17} in /data/part-{step % 991}"
    return f"{_stamp(step)} INFO storage.pool: {verb} object {digest} for {place}\n"


def with_other_lines(line: Callable[[int, Row], str]) -> Callable[[int, Row], str]:
    """One line in twenty is something else."""
    return lambda step, row: line(step, row) + (unknown(step, row) if int(row[4] * 100) % 19 == 0 else "")


class Workloads:
    def __init__(self, folder: Path, peers: Path) -> None:
        self.folder = folder
        self.peers = peers

    def log(self, name: str, line: Callable[[int, Row], str], steps: int) -> Path:
        def write(folder: Path) -> None:
            with (folder / name).open("w", newline="") as file:
                file.writelines(line(step, row) for step, row in rows(steps))

        return self._made(f"{name}-{steps}", write) / name

    def events(self, steps: int) -> Path:
        def write(folder: Path) -> None:
            with (folder / f"events.out.tfevents.{_STARTED}.bench").open("wb") as file:
                file.write(event_file.opening(_STARTED))
                for first in range(1, steps + 1, _CHUNK):
                    table = values(first, min(_CHUNK, steps + 1 - first))
                    file.write(event_file.scalars(NAMES, first, table, _STARTED))

        return self._made(f"events-{steps}", write)

    def wandb(self, steps: int) -> Path:
        script = (
            "import json, sys, wandb\n"
            # Or the SDK would look the machine over, and may ask a cloud's metadata service about it.
            "quiet = wandb.Settings(x_disable_meta=True, x_disable_stats=True, x_disable_machine_info=True)\n"
            "with wandb.init(project='bench', name='bench', settings=quiet) as run:\n"
            "    for line in sys.stdin: row = json.loads(line); run.log(row, step=row.pop('step'))"
        )

        def write(folder: Path) -> None:
            lines = "".join(json_lines(step, row) for step, row in rows(steps))
            settings = os.environ | OFFLINE | {"WANDB_DIR": str(folder)}
            subprocess.run(
                [self.peers / "python", "-c", script], input=lines, text=True, env=settings, check=True
            )

        return self._made(f"wandb-{steps}", write)

    def tree(self) -> Path:
        """1,000 runs of 500 steps, each beside 99 files that are no logs."""

        def write(folder: Path) -> None:
            log = "".join(text(step, row) for step, row in rows(500))
            for run in range(1000):
                home = folder / f"sweep-{run // 50}" / f"run-{run:03}"
                (home / "samples").mkdir(parents=True)
                (home / "train.log").write_text(log)
                for sample in range(99):
                    (home / "samples" / f"{sample}.png").write_bytes(b"\x89PNG\r\n")

        return self._made("tree", write)

    def _made(self, name: str, write: Callable[[Path], None]) -> Path:
        folder, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            subprocess.run(["rm", "-rf", folder], check=True)
            folder.mkdir(parents=True)
            write(folder)
            done.touch()
        return folder
