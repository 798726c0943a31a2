"""In the log. A move is a number of rows from a known one, and `settle` takes in where that led."""

from runtop.model.snapshot import LogWindow
from runtop.tui.lines import widest
from runtop.tui.panes.log import undated, window_of
from runtop.tui.scene import Scene
from runtop.tui.state import LogPosition

_SHIFT_COLUMNS = 16


def settle(scene: Scene) -> None:
    place, window = scene.state.log, window_of(scene)
    if window is None or window.searching or scene.state.page != "log":
        return
    asked = window.request
    if (asked.anchor, asked.scroll, asked.seek) != (place.anchor, place.scroll, place.seek):
        return
    if place.seek and window.match is None:
        place.seek, place.note = 0, "no match" if place.anchor is None else "no more matches"
        place.scroll = 0 if place.anchor is None else -(place.cursor or 0)
    elif place.seek:
        place.anchor = place.jump = window.match
        place.seek, place.scroll = 0, -(asked.height // 3)
        place.column = _column_of_match(scene, window)
    elif place.anchor is not None and window.rows:
        place.anchor, place.scroll = window.rows[0].offset, 0
        if place.jump is not None:
            place.cursor = max(0, sum(row.offset <= place.jump for row in window.rows) - 1)
        place.cursor, place.jump = min(place.cursor or 0, len(window.rows) - 1), None


def scroll(scene: Scene, rows: int) -> None:
    """Going down from the last page follows the end again."""
    place, window = scene.state.log, window_of(scene)
    if window is None or not window.rows:
        return
    if rows > 0 and (place.anchor is None or (window.at_end and not place.scroll)):
        go_to_end(scene, 1)
        return
    _stop_following(scene)
    place.scroll, place.seek, place.note = place.scroll + rows, 0, ""


def move_cursor(scene: Scene, by: int) -> None:
    place, window = scene.state.log, window_of(scene)
    if window is None or not window.rows:
        return
    if place.cursor is None:
        if by < 0:
            _stop_following(scene)
    elif 0 <= place.cursor + by < len(window.rows):
        place.cursor += by
    else:
        scroll(scene, by)


def turn_page(scene: Scene, by: int) -> None:
    if scene.log_request:
        scroll(scene, by * max(1, scene.log_request.height - 1))


def go_to_end(scene: Scene, direction: int) -> None:
    place = scene.state.log
    place.anchor = place.cursor = 0 if direction < 0 else None
    place.scroll, place.seek, place.jump, place.note, place.column = 0, 0, None, "", 0


def go_to_line(scene: Scene, file: str | None, offset: int) -> None:
    scene.state.log = LogPosition(file, anchor=offset, scroll=-(scene.height // 3), jump=offset)


def shift(scene: Scene, by: int) -> None:
    place, window = scene.state.log, window_of(scene)
    longest = max((len(row.text) for row in window.rows), default=0) if window else 0
    place.column = max(0, min(place.column + by * _SHIFT_COLUMNS, longest - scene.width // 2))


def find(scene: Scene, direction: int) -> None:
    """From the cursor's row."""
    place, window = scene.state.log, window_of(scene)
    if not scene.state.typed["search"] or window is None or place.seek:
        return
    if place.jump is not None:
        place.anchor = place.jump
    elif place.cursor is not None and place.cursor < len(window.rows):
        place.anchor = window.rows[place.cursor].offset
    place.scroll, place.note = 0, ""
    place.seek = -1 if direction < 0 or place.anchor is None else 1


def choose(scene: Scene, index: int) -> None:
    if scene.state.log.cursor == index:
        toggle_fold(scene)
    else:
        _stop_following(scene)
        scene.state.log.cursor = index


def toggle_fold(scene: Scene) -> None:
    _stop_following(scene)
    place, window = scene.state.log, window_of(scene)
    if window is None or place.cursor is None or place.cursor >= len(window.rows):
        return
    row = window.rows[place.cursor]
    if row.opened_from is not None:
        place.expanded = tuple(offset for offset in place.expanded if offset != row.opened_from)
        place.anchor, place.jump = min(place.anchor or 0, row.opened_from), row.opened_from
    elif row.offset not in place.expanded:
        place.expanded += (row.offset,)


def toggle_problems(scene: Scene) -> None:
    place = scene.state.log
    scene.state.log = LogPosition(place.file, problems_only=not place.problems_only)
    if place.problems_only and place.cursor is not None and (window := window_of(scene)) and window.rows:
        # The problem under the cursor stays there, now among its neighbours.
        offset = window.rows[min(place.cursor, len(window.rows) - 1)].offset
        go_to_line(scene, place.file, offset)


def next_file(scene: Scene) -> None:
    logs, window = scene.detail.logs, window_of(scene)
    if len(logs) < 2:
        scene.state.message = "this run has no other log"
        return
    index = logs.index(window.file) + 1 if window and window.file in logs else 1
    scene.state.log = LogPosition(logs[index % len(logs)], problems_only=scene.state.log.problems_only)


def _column_of_match(scene: Scene, window: LogWindow) -> int:
    """Where to scroll sideways, so that the match is in sight."""
    search = scene.state.typed["search"].lower()
    rows = map(undated, window.rows) if scene.narrow else window.rows
    text = next((row.text for row in rows if row.offset == window.match), "").lower()
    at = text.find(search)
    is_in_sight = at < 0 or widest([text[: at + len(search)]]) < scene.width - _SHIFT_COLUMNS // 2
    return 0 if is_in_sight else max(0, at - scene.width // 3)


def _stop_following(scene: Scene) -> None:
    place, window = scene.state.log, window_of(scene)
    if place.anchor is None and window and window.rows:
        place.anchor, place.cursor = window.rows[0].offset, len(window.rows) - 1
