"""The keys, as the bindings describe themselves, and the glyphs."""

from runtop.tui import theme
from runtop.tui.bindings import GROUPS
from runtop.tui.lines import Line, beside, flowed, gap, indented, put
from runtop.tui.pages.document import document, entries, section
from runtop.tui.scene import Scene

_COLUMN_WIDTH = 50


def help_page(scene: Scene, height: int) -> list[Line]:
    count = max(1, min(3, scene.width // _COLUMN_WIDTH))
    width = scene.width // count
    sections = [
        section(
            title, entries([(binding.label, binding.meaning) for binding in bindings], width, theme.STRONG)
        )
        for title, bindings in GROUPS.items()
    ]
    glyphs: list[tuple[str, str, str]] = [
        (glyph, style, state) for state, (glyph, style) in theme.STATES.items()
    ]
    glyphs += [(*theme.SEVERITIES[severity], severity) for severity in ("critical", "warning")]
    glyphs += [
        ("×", theme.BAD, "NaN or Inf"),
        (*theme.RESTART, "restart"),
        ("↑", "", "off the chart"),
        ("◆", "", "marked"),
    ]
    key = flowed(
        ([put(glyph, style), put(f" {meaning}")] for glyph, style, meaning in glyphs), gap(2), width - 2
    )
    columns: list[list[Line]] = [[] for _ in range(count)]
    for lines in (*sections, section("Glyphs", indented(key))):
        min(columns, key=len).extend(lines)
    return document(
        scene, "help", beside([(column, width) for column in columns], max(map(len, columns)))[1:], height
    )
