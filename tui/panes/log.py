"""The rows of a run's log. The monitor reads them; the screen only says where."""

import re

from msgspec.structs import replace

from runtop.model.formatting import format_progress, inert
from runtop.model.snapshot import LogRow, LogWindow
from runtop.model.view import LogRequest
from runtop.tui import theme
from runtop.tui.lines import Line, Target, aimed, fit, joined, put, spread, widest, width_of
from runtop.tui.names import snug_name
from runtop.tui.panes.parts import DOT, heading, pointer
from runtop.tui.scene import Scene
from runtop.tui.state import LogPosition

_DATE = re.compile(r"^\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?\]?[ |-]+")
_LEVELS = {"plain": "", "warning": theme.WARNING, "error": "red"}


def window_of(scene: Scene) -> LogWindow | None:
    window = scene.store.log
    return window if window and scene.run and window.request.run == scene.run.id else None


def log_pane(scene: Scene, width: int, height: int, *, full: bool = False) -> list[Line]:
    """Unless it is the `full` page, it just follows the end."""
    if scene.run is None or height < 2:
        return []
    place = scene.state.log if full else LogPosition(scene.state.log.file)
    search = scene.state.typed["search"] if full else ""
    scene.log_request = LogRequest(
        scene.run.id,
        height - 1,
        file=place.file,
        anchor=place.anchor,
        scroll=place.scroll,
        search=search if place.seek else "",
        seek=place.seek,
        problems_only=place.problems_only,
        expanded=place.expanded,
        width=max(8, width - 2),
    )
    window = window_of(scene)
    status = _status(window, place, search, width - 12) if window and full else []
    file = window.file if window else ""
    name = snug_name(file, theme.FAINT, width - width_of(status) - 12)
    title = heading([put("log ", theme.STRONG), name], width, status)
    if window is None:
        return [title]
    if not window.rows:
        note = window.note or ("none so far" if window.searching else "no lines")
        return [title, [put(f" {note}", theme.FAINT)]]
    rows = window.rows[-(height - 1) :] if place.anchor is None else window.rows[: height - 1]
    if scene.narrow or (not full and widest(row.text for row in rows) >= width):
        rows = tuple(map(undated, rows))
    return [title] + [
        aimed(_row(row, width, place.column, search, chosen=index == place.cursor), Target("log", "", index))
        for index, row in enumerate(rows)
    ]


def undated(row: LogRow) -> LogRow:
    """A narrow pane would show only dates. An unfolded line is left whole."""
    return replace(row, text=_DATE.sub("", row.text)) if row.opened_from is None else row


def _status(window: LogWindow, place: LogPosition, search: str, room: int) -> Line:
    reached = window.rows[-1].offset / max(1, window.size) if window.rows and not window.at_end else 1
    notes = [
        f"searching {format_progress(window.searched)}"
        if window.searching
        else place.note or (search and f"/{search}"),
        place.problems_only and "problems",
        "following" if place.anchor is None else not window.searching and f"{reached:.0%}",
    ]
    return joined(([put(note, theme.ACCENT)] for note in notes if note), DOT, room)


def _row(row: LogRow, width: int, column: int, search: str, *, chosen: bool) -> Line:
    style = f"{_LEVELS[row.level]} {'bold' if chosen else ''}".strip()
    text = inert(row.text)[column : column + 2 * width]
    pieces = re.split(f"({re.escape(search)})", text, flags=re.IGNORECASE) if search else [text]
    line = [pointer(chosen=chosen)]
    line += [put(piece, theme.NOTICE if index % 2 else style) for index, piece in enumerate(pieces)]
    tags = f"{f' ×{row.repeats}' if row.repeats > 1 else ''}{' ▸' if row.folded else ''}"
    return spread(line, [put(f"{tags} ", theme.ACCENT)], width) if tags else fit(line, width)
