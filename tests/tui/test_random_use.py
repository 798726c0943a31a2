"""Seeded keys, clicks and resizes: no frame is the wrong size, holds a control, or traps the user."""

import random
import re
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from runtop.model.snapshot import Problem
from runtop.tui.bindings import GROUPS
from runtop.tui.lines import text_of
from runtop.tui.painter import paint
from runtop.tui.terminal.palette import Palette
from tests.support import steps
from tests.tui.cluster import NAN, Cluster, busy_cluster, gpu, healthy

KEYS = [key for group in GROUPS.values() for binding in group for key in binding.keys.split()]
KEYS += [*"jjjl]Gn->", "pagedown", "enter", "escape", "space"]
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff]")
HOSTILE = "[/][@click=app.quit]x\x1b]52;c;eA==\x07\x1b[31m\x9b2J\u202e#(id)宽\udcff⚠\ufe0f👩\u200d💻e\u0301"


def use(sitting, seed, turns):
    noise, dashboard = random.Random(seed), sitting.dashboard
    for turn in range(turns):
        roll, place = noise.random(), [noise.randrange(extent) for extent in sitting.size]
        if roll < 0.12:
            most = noise.choice([(30, 12), (100, 30), (220, 60)])
            sitting.size = tuple(noise.randint(1, extent) for extent in most)
        elif roll < 0.22:
            dashboard.click(*place)
        elif roll < 0.28:
            dashboard.wheel(*place, noise.choice([-1, 1]))
        else:
            key = noise.choice(KEYS)
            dashboard.press(key, key if len(key) == 1 else "")
            if dashboard.state.prompt and noise.random() < 0.6:
                dashboard.press("escape")
        lines = dashboard.draw(*sitting.size)
        if noise.random() < 0.7:  # or the next key comes before the answer
            dashboard.take(sitting.answer(sitting.view))
            lines = dashboard.draw(*sitting.size)
        assert len(lines) == sitting.size[1]
        if turn % 20 == 0:
            ElementTree.fromstring(paint(lines, "every style has a colour"))
        for text in map(text_of, lines):
            assert cell_len(text) == sitting.size[0] and not CONTROL.search(text)
            plain = Palette(ascii_only=True).text(text)
            assert plain.isascii() and len(plain) == sitting.size[0]
    assert sitting.press(*["escape"] * 12).dashboard.state.page == "overview"
    assert dashboard.press("q", "q") == "quit"


def hostile_cluster():
    cluster = Cluster()
    alert = replace(NAN, message=HOSTILE, detail=HOSTILE, file=HOSTILE, metric=HOSTILE)
    facts = {"facts": {HOSTILE: HOSTILE * 30}}
    cluster.add(HOSTILE, {HOSTILE: [(1, 1.0), (2, 2.0)], **healthy(20)}, alerts=(alert,), detail=facts)
    cluster.add("x" * 300, {"y" * 300: [(10**15, -1e300)]}, "stalled", total_steps=10**16)
    cluster.gpus = [gpu(0, name=HOSTILE, host=HOSTILE)]
    cluster.log = [HOSTILE * times for times in range(30)]
    problems = (Problem(HOSTILE, HOSTILE),)
    cluster.changes = {"skipped": problems, "outages": problems, "stale": True, "loading": 0.5}
    return cluster


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cluster", [busy_cluster, hostile_cluster, Cluster])
def test_on_a_scripted_monitor(look, cluster, seed):
    use(look(cluster()), seed, 400)


@pytest.mark.parametrize("seed", range(2))
def test_on_real_logs(read, old_log, seed):
    old_log("a/train.log", steps(1, 300) + "step=301 loss=nan\n" * 3 + "word " * 900 + "\n")
    old_log("b/train.log", steps(1, 200, speed=800) + "RuntimeError: CUDA out of memory.\n")
    use(read(), seed, 300)


def test_markup_in_a_name_is_shown_as_it_is(look):
    assert "[/][@click=app.quit]x2J#(id)宽" in look(hostile_cluster(), (200, 50)).text
