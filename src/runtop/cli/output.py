"""Printing. All text from logs passes through here, and leaves inert."""

import io
import json
import sys
import unicodedata
from collections.abc import Container, Iterable, Sequence

from runtop.model.formatting import inert
from runtop.model.snapshot import Problem

NO_RUNS = 3


def make_lenient() -> None:
    """A name that the locale cannot spell must not cost the rest of the output."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(inert(line).rstrip())


def print_json(document: object, *, indent: int | None = 2) -> None:
    # Escaping all but ASCII keeps controls and bidi marks from the terminal.
    print(json.dumps(document, indent=indent, allow_nan=False))


def complain(message: str) -> None:
    print(f"runtop: {inert(message)}", file=sys.stderr, flush=True)


def complain_of(problems: Iterable[Problem]) -> None:
    for problem in problems:
        complain(f"{problem.path}: {problem.reason}")


def no_runs(paths: Sequence[str]) -> int:
    complain(f"no run found in {', '.join(paths) or 'your Slurm jobs'}")
    return NO_RUNS


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """Rows as lines of columns. `right` holds the columns that are numbers."""
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return padding + cell if column in right else cell + padding

    return ["  ".join(padded(column, cell) for column, cell in enumerate(row)).rstrip() for row in cells]


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
