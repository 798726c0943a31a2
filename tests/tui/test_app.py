"""The Textual app, under its pilot. `pytest --snapshot-update` accepts changed pictures."""

import asyncio
import math
from xml.etree import ElementTree

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from textual import events

from runtop.model.options import UsageError
from runtop.model.view import View
from runtop.tui.app import RuntopApp
from runtop.tui.scene import Source
from runtop.tui.terminal.palette import Palette
from tests.tui.cluster import NOW, busy_cluster


class Picture(SingleFileSnapshotExtension):
    _file_extension = file_extension = "txt"
    _write_mode = WriteMode.TEXT


class Hub:
    def __init__(self, cluster, refusal=None):
        self.cluster, self.refusal = cluster, refusal

    def subscribe(self, callback):
        self.callback = callback
        self.send(View())

    def send(self, view):
        self.view = view
        if hasattr(self, "callback"):
            self.callback(self.cluster(view))

    def wait_started(self):
        if self.refusal:
            raise self.refusal


async def shown(pilot):
    """What Textual paints, once every answer is in and every chart is drawn."""
    dashboard, before = pilot.app.dashboard, None
    while dashboard.lines != before or dashboard.easel.wanted or not dashboard.store.heard:
        before = dashboard.lines
        await asyncio.sleep(0.06)
        await pilot.pause(0)
    surface = pilot.app.query_one("Surface")
    return "".join(f"{strip.text.rstrip()}\n" for strip in surface.render_lines(surface.size.region))


def drive(script, size, *, hub=None, ascii_only=False):
    app = RuntopApp(hub or Hub(busy_cluster()), Source("logs"), Palette(ascii_only), lambda: NOW)

    async def run():
        async with asyncio.timeout(60), app.run_test(size=size) as pilot:
            return await script(pilot)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("size", "ascii_only"),
    [((30, 12), False), ((40, 24), False), ((80, 24), False), ((160, 45), False), ((80, 24), True)],
    ids=["30x12", "40x24", "80x24", "160x45", "ascii"],
)
def test_layout(snapshot, size, ascii_only):
    assert drive(shown, size, ascii_only=ascii_only) == snapshot.use_extension(Picture)


def test_layouts_switch_on_resize():
    async def script(pilot):
        pictures = []
        for size in ((160, 45), (40, 12), (80, 24), (160, 45)):
            await pilot.resize_terminal(*size)
            pictures.append(await shown(pilot))
        return pictures

    wide, side, standard, wide_again = drive(script, (160, 45))
    assert [picture.count("└") for picture in (wide, side, standard)] == [4, 0, 1]
    assert wide_again == wide


def test_keys_clicks_and_pasted_text_arrive():
    async def script(pilot):
        state = pilot.app.dashboard.state
        row = next(row for row, line in enumerate((await shown(pilot)).splitlines()) if "✖ old" in line)
        await pilot.click(offset=(5, row))
        assert state.run == "old"
        await pilot.press("slash")
        pilot.app.post_message(events.Paste("vit"))
        await pilot.press("enter", "question_mark")
        assert (state.typed["runs"], state.page) == ("vit", "help")
        await pilot.press("q")
        assert pilot.app.return_code == 0

    drive(script, (120, 40))


def test_a_screenshot_is_saved_in_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))

    async def script(pilot):
        await shown(pilot)
        await pilot.press("S")
        return await shown(pilot)

    assert "saved" in drive(script, (100, 24))
    (picture,) = tmp_path.glob("runtop-*.svg")
    assert "llama-sft" in "".join(ElementTree.parse(picture).getroot().itertext())


def test_a_refusal_ends_the_app():
    refusal = UsageError("nowhere: no such file")
    app = RuntopApp(Hub(busy_cluster(), refusal), Source("nowhere"), Palette())
    assert app.run(headless=True) is refusal


def test_nothing_is_redrawn_while_nothing_changes(look):
    cluster = busy_cluster()
    cluster.runs = {"queued": cluster.runs["queued"]}
    assert look(cluster).dashboard.scene.redraw_in == math.inf
