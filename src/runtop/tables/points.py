"""A run's points as data frames of one row a point."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from runtop.runs.columns import Columns
from runtop.runs.merged import MergedSeries
from runtop.runs.run import Run

TYPES = {
    "run": "string",
    "metric": "string",
    "role": "string",
    "step": "int64",
    "time": "float64",
    "value": "float64",
}
_ROWS_IN_A_FRAME = 100_000


def points_of(run: Run, *, ranks: bool = False) -> Iterator[pd.DataFrame]:
    """Each series in the order logged, a piece at a time. `ranks` adds the other ranks, and a column."""
    charted: list[tuple[int | None, MergedSeries]] = [(None, series) for series in run.metrics.values()]
    for rank, series in run.of_every_rank() if ranks else charted:
        for piece in _pieces(series):
            columns = (run.id, series.name, series.role, piece.steps, piece.times, piece.values)
            frame = pd.DataFrame(dict(zip(TYPES, columns, strict=True))).astype(TYPES)
            yield frame.assign(rank=rank) if ranks else frame


def points_in(lines: Iterable[bytes], run_prefix: str) -> Iterator[pd.DataFrame]:
    """Read back what another runtop exported as JSON Lines."""
    # A login shell may print something of its own first.
    rows = (json.loads(line) for line in lines if line.startswith(b'{"run":'))
    while some := list(islice(rows, _ROWS_IN_A_FRAME)):
        frame = pd.DataFrame(some).astype(TYPES)
        yield frame.assign(run=run_prefix + frame["run"])


def joined(frames: Iterable[pd.DataFrame], *, ranks: bool = False) -> pd.DataFrame:
    return pd.concat(list(frames) or [no_points(ranks=ranks)], ignore_index=True)


def no_points(*, ranks: bool = False) -> pd.DataFrame:
    types = TYPES | {"rank": "int64"} if ranks else TYPES
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in types.items()})


def _pieces(series: MergedSeries) -> Iterator[Columns]:
    gathered: list[Columns] = []
    rows = 0
    for columns in series.exact():
        gathered.append(columns)
        rows += len(columns)
        if rows >= _ROWS_IN_A_FRAME:
            yield Columns.joined(gathered)
            gathered, rows = [], 0
    if rows:
        yield Columns.joined(gathered)
