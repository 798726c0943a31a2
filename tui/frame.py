"""The whole screen: header, banners, a page and the footer."""

from collections.abc import Callable

from runtop.tui.bindings import hints
from runtop.tui.lines import Line, fit, padded
from runtop.tui.pages.alerts import alerts_page
from runtop.tui.pages.chart import chart_page
from runtop.tui.pages.compare import compare_page
from runtop.tui.pages.gpus import gpus_page
from runtop.tui.pages.help import help_page
from runtop.tui.pages.info import info_page, skipped_page
from runtop.tui.pages.overview import overview
from runtop.tui.panes.banners import banner_lines, live_banners, outage_lines, shown_banners
from runtop.tui.panes.bars import footer, header
from runtop.tui.panes.log import log_pane
from runtop.tui.scene import Scene
from runtop.tui.state import Page

_PAGES: dict[Page, Callable[[Scene, int], list[Line]]] = {
    "overview": overview,
    "chart": chart_page,
    "log": lambda scene, height: log_pane(scene, scene.width, height, full=True),
    "alerts": alerts_page,
    "info": info_page,
    "compare": compare_page,
    "gpus": gpus_page,
    "skipped": skipped_page,
    "help": help_page,
}


def compose(scene: Scene) -> list[Line]:
    """Exactly as many lines and cells as the scene has."""
    page, height = scene.state.page, scene.height
    top = [header(scene)] if not scene.narrow and height >= 10 else []
    bottom = [footer(scene, hints(scene), with_flags=not top)] if height >= 3 else []
    banners = shown_banners(scene) if scene.narrow and page == "overview" else live_banners(scene)
    room = min(6, max(1, height // 3 if scene.narrow else height // 6)) if page == "overview" else 2
    if page != "alerts":
        top += banner_lines(banners, scene.width, room)
    top += outage_lines(scene, max(1, height // 6))
    rows = max(0, height - len(top) - len(bottom))
    body = padded(_PAGES[page](scene, rows), rows)
    return [fit(line, scene.width) for line in padded(top + body + bottom, height)]
