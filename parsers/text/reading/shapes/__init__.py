"""The line shapes. To add one, write a module like these and list it here."""

from runtop.parsers.text.reading.shapes import bars, box, coco, commands, mappings, pairs, remarks, table

# The first that takes a line has it.
SHAPES = (
    commands.SHAPE,
    bars.SHAPE,
    mappings.SHAPE,
    coco.SHAPE,
    box.SHAPE,
    table.SHAPE,
    remarks.SHAPE,
    pairs.SHAPE,
)
