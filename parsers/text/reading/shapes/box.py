"""A line of a box with one name and one value in each. `following.tables` makes one record of the box."""

from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import DECIMAL, Sketch, pattern
from runtop.parsers.text.template import Cell, Template

_LINE = pattern(
    r"[\s\x00]*[|│] (?P<indent> *+)(?P<name>(?:[%#] ?)?[^\W\d][^|│]{0,80}+)[|│] *+"
    r"(?:(?P<number><n>)|(?P<word>[^|│\x01-\x04]{0,40}+)) *+[|│]\s*"
)


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    line = _LINE.fullmatch(sketch.text)
    if not line or (line["word"] and "loss" in line["word"].lower()):
        return []
    name = sketch.excerpt(*line.span("name")).strip()
    slot = sketch.slot(line.start("number")) if line["number"] else None
    cell = Cell(name, slot, is_decimal=line["number"] == DECIMAL)
    return [
        Template("box", "box", cells=(cell,), label="indented" if line["indent"] else "", stamp=prefix.stamp)
    ]


SHAPE = Shape("box", read, {"| rollout/           |          |": {}, "|    ep_rew_mean     | 21.5     |": {}})
