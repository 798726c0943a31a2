"""A frame as an SVG picture. Braille, blocks and rules are drawn as shapes, so no font can misalign them."""

from html import escape

from rich.cells import cell_len
from rich.style import Style

from runtop.tui.lines import Line

CELL_WIDTH, CELL_HEIGHT, MARGIN, CAPTION_HEIGHT = 9, 18, 14, 30
Theme = dict[str, str]  # a terminal's colours, by Rich's names
_COLOURS = {
    "background": ("14161b", "fbfbf8"),
    "foreground": ("d8dce4", "24292f"),
    "black": ("14161b", "000000"),
    "red": ("ea4d5a", "cf222e"),
    "green": ("7fcf8b", "1a7f37"),
    "yellow": ("e9c46a", "b8860b"),
    "bright_blue": ("6ea8fe", "0969da"),
    "magenta": ("cf8ef4", "8250df"),
    "cyan": ("56ccdb", "12808c"),
    "bright_white": ("ffffff", "ffffff"),
}
DARK = {name: dark for name, (dark, _) in _COLOURS.items()}
LIGHT = {name: light for name, (_, light) in _COLOURS.items()}
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # by bit
# Left, top, width and height, as shares of a cell.
ACROSS, DOWN, LOWER, UPPER = (
    (0, 0.47, 1, 0.06),
    (0.44, 0, 0.12, 1),
    (0.44, 0.5, 0.12, 0.5),
    (0.44, 0, 0.12, 0.5),
)
SHAPES: dict[str, list[tuple[float, float, float, float]]] = {
    "─": [ACROSS],
    "━": [(0, 0.4, 1, 0.2)],
    "╸": [(0, 0.4, 0.5, 0.2)],
    "│": [DOWN],
    "┊": [(0.44, top, 0.12, 0.14) for top in (0.05, 0.38, 0.71)],
    "┤": [DOWN, (0, 0.47, 0.5, 0.06)],
    "┬": [ACROSS, LOWER],
    "└": [UPPER, (0.44, 0.47, 0.56, 0.06)],
    "▌": [(0, 0, 0.45, 1)],
    **{glyph: [(0, 1 - eighths / 9, 1, eighths / 9)] for eighths, glyph in enumerate("▁▂▃▄▅▆▇█", 1)},
}


def paint(lines: list[Line], caption: str, theme: Theme = DARK) -> str:
    width = sum(span.width for span in lines[0]) * CELL_WIDTH + 2 * MARGIN
    height = len(lines) * CELL_HEIGHT + MARGIN + CAPTION_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="DejaVu Sans Mono, Menlo, monospace" font-size="15">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#{theme["background"]}"/>',
        f'<text x="{width / 2}" y="19" font-size="12" text-anchor="middle" fill="#79808f">',
        f"{escape(caption)}</text>",
    ]
    for row, line in enumerate(lines):
        x = MARGIN
        for span in line:
            parts.append(
                _span(span.text, Style.parse(span.style), x, CAPTION_HEIGHT + row * CELL_HEIGHT, theme)
            )
            x += span.width * CELL_WIDTH
    return "\n".join([*filter(None, parts), "</svg>"])


def _span(text: str, style: Style, x: int, y: int, theme: Theme) -> str:
    colour = theme[style.color.name if style.color else "foreground"]
    ground = theme[style.bgcolor.name if style.bgcolor else "background"]
    if style.reverse:
        colour, ground = ground, colour
    behind = ""
    if ground != theme["background"]:
        behind = _rectangle(x, y, cell_len(text) * CELL_WIDTH, CELL_HEIGHT, f' fill="#{ground}"')
    glyphs = ""
    for glyph in text:
        glyphs += _glyph(glyph, x, y)
        x += cell_len(glyph) * CELL_WIDTH
    looks = ' font-weight="bold"' * bool(style.bold) + ' fill-opacity="0.5"' * bool(style.dim)
    return behind + (glyphs and f'<g fill="#{colour}"{looks}>{glyphs}</g>')


def _glyph(glyph: str, x: int, y: int) -> str:
    if glyph in SHAPES:
        return "".join(
            _rectangle(x + left * CELL_WIDTH, y + top * CELL_HEIGHT, wide * CELL_WIDTH, tall * CELL_HEIGHT)
            for left, top, wide, tall in SHAPES[glyph]
        )
    if 0 <= (bits := ord(glyph) - 0x2800) <= 0xFF:
        return "".join(
            f'<circle cx="{x + (across + 0.5) * CELL_WIDTH / 2}"'
            f' cy="{y + (down + 0.5) * CELL_HEIGHT / 4}" r="1.4"/>'
            for bit, (across, down) in enumerate(BRAILLE_DOTS)
            if bits >> bit & 1
        )
    return (
        ""
        if glyph == " " or not glyph.isprintable()
        else f'<text x="{x}" y="{y + 14}">{escape(glyph)}</text>'
    )


def _rectangle(x: float, y: float, width: float, height: float, more: str = "") -> str:
    box = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
    return f'<rect {box} shape-rendering="crispEdges"{more}/>'
