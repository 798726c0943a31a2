"""The command line that started a job, as shells and launchers echo it."""

from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import Sketch, pattern
from runtop.parsers.text.template import Template

_COMMAND = pattern(
    r"[\s\x00]*+(?:[^>$\s]{0,200}[>$] ?|\++ |(?i:command(?: line)?|cmd|running|executing) ?[:=] ?)?"
    r"(?P<command>(?:[A-Z_]{1,60}=\S{0,200} +){0,12}(?:\S{0,200}/)?"
    r"(?:python<x>?|torchrun|deepspeed|accelerate launch|srun|mpirun|fairseq-train) +"
    r"(?:-\w|--\w|\S{1,200}\.py\b))"
)
_CLUES = ("python", "run ", "deepspeed ", "accelerate ", "fairseq-")


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    if not any(clue in sketch.original for clue in _CLUES):
        return []
    start = len(sketch.text) - len(sketch.text.lstrip("\x00 ")) if prefix.is_logged else 0
    found = _COMMAND.match(sketch.original, start) or _COMMAND.match(
        sketch.original, len(sketch.text) - len(sketch.text.lstrip(" "))
    )
    if not found:
        return []
    command = sketch.excerpt(found.start("command"), len(sketch.original)).strip()
    return [Template("command", "command", settings=(("command", command),))]


SHAPE = Shape(
    "command",
    read,
    {
        "CUDA_VISIBLE_DEVICES=1 python fit.py --lr 0.01 --steps 50": {},
        "+ torchrun --nproc-per-node 4 fit.py": {},
    },
)
