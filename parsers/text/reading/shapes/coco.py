"""The summary that COCO's evaluator prints, with each score's conditions in brackets before it."""

from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import Sketch, pattern
from runtop.parsers.text.template import Field, Template, Weight

_LINE = pattern(
    r"\((?P<score>A[PR])\) @\[ IoU=(?P<overlap><n>(?::<n>)?) *\| area= *(?P<area>\w{1,9}) \| "
    r"maxDets= *(?P<most><i>) \] = (?P<value><n>)"
)


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    line = _LINE.search(sketch.original)
    if not line:
        return []
    overlap, most = (sketch.excerpt(*line.span(group)) for group in ("overlap", "most"))
    name = f"val_{line['score']}@{overlap} {line['area']} {most}"
    fields = (Field(name, sketch.slot(line.start("value"))),)
    return [Template("values", "coco", fields, stamp=prefix.stamp, weight=Weight.STRONG, is_evaluation=True)]


SHAPE = Shape(
    "coco",
    read,
    {
        " Average Recall  (AR) @[ IoU=0.50:0.95 | area= small | maxDets= 10 ] = 0.125": {
            "val_AR@0.50:0.95 small 10": 0.125
        }
    },
)
