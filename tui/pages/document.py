"""A page that is just text to scroll through."""

from collections.abc import Sequence

from runtop.tui import theme
from runtop.tui.lines import Line, gap, indented, put, widest, wrapped
from runtop.tui.panes.parts import position, titled
from runtop.tui.scene import Scene


def document(scene: Scene, title: str, lines: Sequence[Line], height: int) -> list[Line]:
    shown = scene.visible("page", len(lines), height - 1)
    return [titled(title, scene.width, position(shown, len(lines))), *lines[shown.start : shown.stop]]


def section(title: str, lines: Sequence[Line]) -> list[Line]:
    return [[], [put(f" {title}", theme.CHOSEN)], *lines] if lines else []


def entries(pairs: Sequence[tuple[str, str]], width: int, name_style: str = theme.FAINT) -> list[Line]:
    """Names with their values, which wrap. A long name has a line to itself."""
    names = min(widest(name for name, _ in pairs), width // 3)
    lines: list[Line] = []
    for name, value in pairs:
        rows = indented(wrapped(value, "", width - names - 4), names + 3) or [[gap()]]
        if widest([name]) > names:
            lines += indented(wrapped(name, name_style, width - 2))
        else:
            rows[0] = [gap(), put(name, name_style, names + 2), *rows[0][1:]]
        lines += rows
    return lines
