"""`python -m screenshots.make` photographs the real app on simulated jobs. Needs rsvg-convert and cc."""

import asyncio
import os
import random
import subprocess
import tempfile
from contextlib import chdir, closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from runtop.demo import formats
from runtop.demo.jobs import simulate
from runtop.demo.training import Recipe
from runtop.link.hub import Hub
from runtop.model.options import Options
from runtop.tui import painter
from runtop.tui.app import RuntopApp
from runtop.tui.scene import Source
from runtop.tui.terminal.palette import Palette
from tests.gpu import stub

HERE = Path(__file__).resolve().parent
LOGS = Path("logs")
STUB_NOTE = "simulated job; GPU readings drawn from the NVML stub"
SLOW_RANK = 3


class Shot(NamedTuple):
    name: str
    size: tuple[int, int]
    keys: str = ""
    theme: painter.Theme = painter.DARK
    note: str = "simulated jobs"


DEMO = (
    Shot("dashboard", (160, 45)),
    Shot("side-pane", (40, 26)),
    Shot("smallest", (30, 12)),
    Shot("standard", (80, 24), "j"),
    Shot("light", (80, 24), theme=painter.LIGHT),
    Shot("chart", (120, 32), "c enter s " + "left " * 56),
    Shot("compare", (120, 36), "c / l l a m a enter space j space j space v"),
    Shot("log", (120, 24), "c a enter"),
)
GPUS = (
    Shot("gpus-dashboard", (160, 45), note=STUB_NOTE),
    Shot("gpus-standard", (80, 24), note=STUB_NOTE),
    Shot("gpus-side-pane", (40, 24), note="GPUs drawn from the NVML stub"),
)


async def take(hub: Hub, shot: Shot) -> None:
    app = RuntopApp(hub, Source(str(LOGS), simulated=True), Palette())
    async with app.run_test(size=shot.size) as pilot:
        while not app.dashboard.store.heard or app.dashboard.store.latest.loading is not None:
            await pilot.pause(0.1)
        for key in shot.keys.split():
            await pilot.pause(0.05 if key == "left" else 0.5)
            await pilot.press(key)
        await pilot.pause(2)
        caption = f"{shot.size[0]}×{shot.size[1]}, {shot.note}"
        picture = painter.paint(app.dashboard.lines, caption, shot.theme)
    command = ["rsvg-convert", "--output", str(HERE / f"{shot.name}.png")]
    subprocess.run(command, input=picture.encode(), check=True)
    print(f"{shot.name}.png")


async def demo() -> None:
    with simulate(LOGS, head_start=50), closing(Hub(Options((str(LOGS),)))) as hub:
        for shot in DEMO:
            await take(hub, shot)


async def eight_gpus() -> None:
    """A job of eight ranks, one of whose GPUs overheats. This process poses as its trainer."""
    recipe = Recipe(30000, 2400, 0.5, 8192, 7.4, 1.7, 3e-4, eval_every=200)
    scripts = {
        f"llama-70b/rank{rank}.log": (
            formats.console,
            replace(recipe, slows_after=5) if rank == SLOW_RANK else recipe,
        )
        for rank in range(8)
    }
    gpus, noise = stub.StubGpus(stub.build(Path.cwd()), Path.cwd(), 8), random.Random(0)
    with (
        mock.patch.dict(os.environ, gpus.environment),
        simulate(LOGS, scripts),
        open(LOGS / next(iter(scripts)), "a"),
        closing(Hub(Options((str(LOGS),)))) as hub,
    ):
        for second in range(70):
            for index in range(8):
                is_hot = index == SLOW_RANK and second > 20
                gpus.set(
                    index,
                    utilization=noise.randint(30, 45) if is_hot else noise.randint(88, 100),
                    temperature=91 if is_hot else noise.randint(63, 71),
                    milliwatts=noise.randint(280_000, 320_000) if is_hot else noise.randint(590_000, 680_000),
                    reasons=stub.THERMAL if is_hot else 0,
                    processes=(os.getpid(), 60 * stub.GIB),
                )
            await asyncio.sleep(1)
        for shot in GPUS:
            await take(hub, shot)


if __name__ == "__main__":
    for scene in (demo, eight_gpus):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            asyncio.run(scene())
