"""Blocks of rows in, batches out."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct, field

from runtop.model.batch import Batch, Ints, Points
from runtop.parsers.closing import ClosingSummary
from runtop.parsers.limits import MAX_RUNS_PER_TABLE, MAX_STEP
from runtop.parsers.problems import Problems
from runtop.parsers.table.columns import Columns
from runtop.parsers.table.progress import Progress
from runtop.parsers.table.rows import Rows
from runtop.parsers.table.series import grouped, series_in, times_of

# Little is read ahead just after a fresh start, in case more of them follow.
_FIRST_ROWS = 1024


class _Run(Struct):
    label: str
    attempt: int = 1
    progress: Progress = field(default_factory=Progress)
    closing: ClosingSummary = field(default_factory=ClosingSummary)

    @property
    def key(self) -> str:
        return self.label if self.attempt == 1 else f"{self.label} {self.attempt}".lstrip()


class Stretch(Struct, frozen=True):
    """Consecutive rows of one run: what they say, and the line and step of each."""

    batch: Batch
    lines: Ints
    steps: Ints


class Table:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._runs: dict[str, _Run] = {}
        self._started = 0
        self.header_lines: set[int] = set()  # where the header has lately come again

    def read(self, columns: Columns, rows: Rows, units: Mapping[int, str]) -> list[Stretch]:
        if not len(rows):
            return []
        stretches = []
        for (label,), members in grouped(columns, rows, [columns.run]):
            rest = rows if members is None else rows[members]
            run = self._runs.get(label) or self._start(label)
            ahead = len(rest)
            while run and len(rest):
                part = rest[:ahead]
                stretch = self._read_run(run, columns, part, units)
                if len(stretch.steps):
                    stretches.append(stretch)
                rest, ahead = rest[len(stretch.steps) :], 4 * ahead
                if len(stretch.steps) < len(part):
                    run, ahead = self._start(label), _FIRST_ROWS
        return stretches

    @property
    def counts_steps(self) -> bool:
        """Whether any step so far is not the one that its row prints."""
        return any(run.progress.has_counted for run in self._runs.values())

    def start_afresh(self) -> None:
        """For tables in which no counter could show that a new run begins."""
        for label in self._runs:
            self._start(label)

    def _start(self, label: str) -> _Run | None:
        if self._started == MAX_RUNS_PER_TABLE:
            self._problems.report("runs", f"more than {MAX_RUNS_PER_TABLE:,} runs; later ones are left out")
            self._runs = {name: run for name, run in self._runs.items() if name != label}
            return None
        self._started += 1
        earlier = self._runs.get(label)
        self._runs[label] = (
            _Run(label, earlier.attempt + 1, Progress(earlier.progress)) if earlier else _Run(label)
        )
        return self._runs[label]

    def _read_run(self, run: _Run, columns: Columns, rows: Rows, units: Mapping[int, str]) -> Stretch:
        series = series_in(columns, rows)
        end, row_steps, series_steps = run.progress.advance(columns, rows, series, self.header_lines)
        times = times_of(columns, rows)
        batch = Batch(run.key)
        if run.label and columns.run is not None:
            batch.name = f"{columns.names[columns.run]} {run.key}" if run.label.isdecimal() else run.key
        for cells, steps in zip(series, series_steps, strict=True):
            if len(steps):
                held = slice(end) if len(steps) == end else cells.rows[: len(steps)]
                batch.points.append(
                    Points(
                        cells.key[0],
                        steps,
                        rows.values[cells.column, held],
                        None if times is None else times[held],
                        *rows.places(cells.column, held),
                        unit=units.get(cells.column),
                        rank=cells.key[1],
                        role=columns.company.implied(cells.key[0]),
                        derived_steps=columns.derives_steps,
                    )
                )
        if columns.total is not None and columns.step is not None:
            totals = rows.values[columns.total, :end]
            totals = totals[(totals > 0) & (totals < MAX_STEP)]
            before = run.progress.count_of_earlier_tasks if columns.epoch is None else 0
            batch.total_steps = int(totals[-1] + before) if len(totals) else None
        if end and columns.task is not None:
            batch.stages = np.atleast_2d(rows.offsets).min(axis=0)[run.progress.task_rows].tolist()
        run.closing.take_from(batch)
        return Stretch(batch, np.atleast_2d(rows.lines)[0, :end], row_steps)
