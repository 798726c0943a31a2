"""Every key. The footer and the help page are made from this table."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from runtop.tui.actions import alerts, charts, log, moving, prompt, runs
from runtop.tui.actions.moving import FAR, move, open_page
from runtop.tui.panes.banners import shown_banners
from runtop.tui.scene import Scene
from runtop.tui.state import Page

Request = Literal["quit", "suspend", "screenshot", "repaint"]  # what only the app can do


class Binding(NamedTuple):
    keys: str  # printable keys as themselves, others by Textual's names
    label: str
    meaning: str
    action: Callable[[Scene], None] | Request
    hint: str = ""  # its word in the footer
    pages: tuple[Page, ...] = ()  # where it works; none means everywhere


def _pair(
    keys: tuple[str, str], label: str, meaning: str, action: Callable[[Scene, int], None], *pages: Page
) -> tuple[Binding, Binding]:
    """Two keys that go opposite ways, and share a line of the help."""
    return (
        Binding(keys[0], label, meaning, lambda scene: action(scene, -1), pages=pages),
        Binding(keys[1], "", "", lambda scene: action(scene, 1), pages=pages),
    )


def _opens(key: str, page: Page, meaning: str, hint: str = "") -> Binding:
    return Binding(key, key, meaning, lambda scene: open_page(scene, page), hint)


def _open_chart(scene: Scene) -> None:
    open_page(scene, "chart")


_VERTICAL, _ACROSS = ("up k", "down j"), ("left h", "right l")
_PAGING, _ENDS = ("pageup ctrl+b ctrl+u", "pagedown ctrl+f ctrl+d"), ("home g", "end G")
_CHARTS: tuple[Page, ...] = ("overview", "chart", "compare")

_BINDINGS: dict[str, tuple[Binding, ...]] = {
    "Pages": (
        Binding("enter", "Enter", "the selected chart at full size", _open_chart, "chart", ("overview",)),
        _opens("L", "log", "the log", "log"),
        _opens("a", "alerts", "alerts and their history", "alerts"),
        Binding(
            "enter",
            "Enter",
            "on an alert: go to its line",
            alerts.open_chosen_alert,
            "go to line",
            ("alerts",),
        ),
        _opens("i", "info", "the run's facts, files, ranks and phases", "info"),
        Binding("v", "v", "compare the marked runs", runs.compare, "compare"),
        _opens("u", "gpus", "GPUs and hosts"),
        _opens("!", "skipped", "what could not be read"),
        _opens("?", "help", "this help", "help"),
        Binding("escape backspace", "Esc", "back; then clear filters and marks", moving.back, "back"),
    ),
    "Runs": (
        *_pair(_VERTICAL, "↑ ↓ k j", "up and down", move),
        *_pair(_PAGING, "PgUp PgDn", "a page at a time", lambda scene, by: move(scene, pages=by)),
        *_pair(_ENDS, "g G", "first and last", lambda scene, by: move(scene, by * FAR)),
        *_pair(_ACROSS, "← → h l", "previous and next metric", moving.move_across, "overview", "compare"),
        *_pair(("[", "]"), "[ ]", "previous and next run, on any page", moving.move_run),
        Binding(
            "tab shift+tab",
            "Tab",
            "move between runs and metrics",
            moving.switch_focus,
            "metrics",
            ("overview",),
        ),
        Binding("/", "/", "filter the runs or the metrics", prompt.begin, "filter", ("overview", "chart")),
        Binding(
            "o",
            "o",
            "sort by status, name, recency, loss or progress",
            runs.next_order,
            "sort",
            ("overview",),
        ),
        Binding(
            "space",
            "Space",
            "mark a run, to overlay and compare it",
            runs.mark,
            "mark",
            ("overview", "chart"),
        ),
        Binding("c", "c", "clear the banners", alerts.clear_banners, "clear"),
        Binding("J", "J", "read the Slurm job's GPUs on its nodes", runs.read_job_gpus, "job GPUs"),
    ),
    "Charts": (
        Binding("s", "s", "smoothing", charts.next_smoothing, "smooth", _CHARTS),
        Binding("y", "y", "logarithmic scale", charts.toggle_log_scale, "log scale", _CHARTS),
        Binding("t", "t", "clip outliers", charts.toggle_clip, "clip", _CHARTS),
        Binding("x", "x", "steps or time along the x axis", charts.toggle_axis, "time", _CHARTS),
        Binding("w", "w", "only the last 10,000, 1,000 or 100 points", charts.next_window, "window", _CHARTS),
        Binding("0", "0", "reset the charts", charts.reset, "reset", _CHARTS),
        *_pair(_ACROSS, "← → h l", "at full size: move the cursor", charts.move_cursor, "chart"),
        *_pair(
            ("+ =", "- _"),
            "+ -",
            "at full size: zoom",
            lambda scene, by: charts.zoom(scene, 2.0**by),
            "chart",
        ),
        *_pair(("< shift+left", "> shift+right"), "< >", "at full size: pan", charts.pan, "chart"),
    ),
    "Log": (
        *_pair(_VERTICAL, "↑ ↓ k j", "move the cursor", log.move_cursor, "log"),
        *_pair(_PAGING, "PgUp PgDn", "a page at a time", log.turn_page, "log"),
        *_pair(_ENDS, "g G", "the start; follow the end", log.go_to_end, "log"),
        *_pair(_ACROSS, "← → h l", "scroll sideways", log.shift, "log"),
        Binding("/", "/", "search", prompt.begin, "search", ("log",)),
        *_pair(("N", "n"), "N n", "previous and next match", log.find, "log"),
        Binding("e", "e", "only warnings and errors", log.toggle_problems, "errors", ("log",)),
        Binding("enter space", "Enter", "unfold or fold the line", log.toggle_fold, "unfold", ("log",)),
        Binding("f", "f", "the run's next file", log.next_file, "file", ("log",)),
    ),
    "runtop": (
        Binding("p", "p", "pause; alerts still show", runs.pause, "pause"),
        Binding("S", "S", "save a screenshot in your home folder", "screenshot"),
        Binding("ctrl+l", "Ctrl-L", "repaint", "repaint"),
        Binding("ctrl+z", "Ctrl-Z", "suspend", "suspend"),
        Binding("q ctrl+c", "q", "quit", "quit", "quit"),
    ),
}
GROUPS = {title: [each for each in group if each.label] for title, group in _BINDINGS.items()}

# What the footer offers on each page, the most useful first.
_FOOTERS: dict[Page, str] = {
    "overview": "? q c v J enter L a / space tab i o s y w p",
    "chart": "escape ? left + s y t x w 0 q",
    "log": "escape ? / N e enter f home q",
    "alerts": "escape enter ? c q",
    "compare": "escape ? left s y t x q",
}
_PAIR_HINTS: dict[tuple[Page, str], tuple[str, str]] = {
    ("chart", "left"): ("←→", "cursor"),
    ("chart", "+"): ("+-", "zoom"),
    ("compare", "left"): ("←→", "metric"),
    ("log", "N"): ("N n", "match"),
    ("log", "home"): ("g G", "start, follow"),
}


def binding_for(page: Page, key: str) -> Binding | None:
    return _ON_PAGE.get((page, key)) or _EVERYWHERE.get(key)


def hints(scene: Scene) -> list[tuple[str, str, str]]:
    """For the footer: each key, how it is written and its word. Keys that would do nothing are left out."""
    page, run = scene.state.page, scene.run
    idle = {
        "c": not shown_banners(scene),
        "v": not scene.marked,
        "J": not (run and run.job),
        "f": page == "log" and len(scene.detail.logs) < 2,
    }
    offered = []
    for key in _FOOTERS.get(page, "escape ? q").split() if run or page != "overview" else ("?", "q"):
        if (binding := binding_for(page, key)) and not idle.get(key):
            offered.append((key, *_PAIR_HINTS.get((page, key), (binding.label, binding.hint))))
    return offered


_ALL = [binding for group in _BINDINGS.values() for binding in group]
_EVERYWHERE = {key: binding for binding in _ALL if not binding.pages for key in binding.keys.split()}
_ON_PAGE = {(page, key): each for each in _ALL for page in each.pages for key in each.keys.split()}
