"""The step of each row of one run, and the row at which a new run begins."""

import math
from collections import Counter
from collections.abc import Container

import numpy as np

from runtop.model.batch import Floats, Ints
from runtop.model.roles import role_of
from runtop.parsers.limits import MAX_STEP
from runtop.parsers.table.columns import Columns
from runtop.parsers.table.rows import Rows
from runtop.parsers.table.series import Cells, SeriesKey
from runtop.parsers.table.tasks import Tasks

Position = tuple[float, float]  # epoch and step as printed; NaN, which compares false, where there is none
_NOWHERE: Position = (math.nan, math.nan)
_ALIKE = 0.1
_MOST_LONE_ROWS = 2  # in a row; after that the table has rather changed its habit


class Progress:
    """A counter that goes back means one of three things, told apart by the series of that row.

    Back to the run's beginning, it is a new run. In a later epoch, it counts batches within epochs.
    Anything else is a resume, or a series with a counter of its own, and stays as printed.
    """

    def __init__(self, earlier: "Progress | None" = None) -> None:
        """`earlier` is of the run before, in the same table."""
        self._stood_still = False  # two rows in a row had the same counters
        self._lone_rows_left: int = earlier._lone_rows_to_follow if earlier else 0
        self._first = _NOWHERE
        self._previous = _NOWHERE
        self._latest: dict[SeriesKey, Position] = {}
        self._values: dict[SeriesKey, float] = {}  # the latest
        self._highest = 0.0  # printed step
        self._base = 0.0  # steps in the epochs before this one
        self._bases: dict[float, float] = {}
        self._rows = 0
        self._tasks = Tasks()
        self.task_rows: Ints = np.empty(0, np.int64)  # those of the last advance that began a task
        self._repeats: Counter[SeriesKey] = Counter()

    @property
    def has_counted(self) -> bool:
        return bool(self._base or self._tasks.before or self._repeats.total())

    @property
    def _lone_rows_to_follow(self) -> int:
        """How many launches of one row to believe in next, since this one had one row for each count."""
        if self._stood_still:
            return 0
        return _MOST_LONE_ROWS if self._rows > 2 else max(0, self._lone_rows_left - 1)

    @property
    def count_of_earlier_tasks(self) -> float:
        return self._tasks.before

    def advance(
        self, columns: Columns, rows: Rows, series: list[Cells], header_lines: Container[int]
    ) -> tuple[int, Ints, list[Ints]]:
        """How many of the rows belong to this run, their steps, and the steps of each series among them."""
        printed_epochs, printed_steps = _counter(rows, columns.epoch), _counter(rows, columns.step)
        counts = printed_steps if columns.epoch is None else printed_epochs
        if columns.task is not None:
            of_earlier_tasks = self._tasks.counts_before(rows.values[columns.task], counts)
            counts += of_earlier_tasks
        epochs, steps = _filled(printed_epochs, self._previous[0]), _filled(printed_steps, self._previous[1])
        if not self._rows:
            self._first = epochs[0], steps[0]
        steps = self._with_closing_rows_last(rows, series, (epochs, steps), printed_steps)
        bases = np.full(len(rows), self._base)
        highest = np.fmax.accumulate(np.concatenate([[self._highest], steps]))
        end = self._end_of_a_lone_row(columns, rows, series, (epochs, steps), header_lines)
        turns = [row for row in self._turns(epochs, steps, highest[:-1]) if row < end]
        for row, leader in zip(turns, _leaders(series, turns, len(rows)), strict=True):
            before = self._before(row, leader, epochs, steps)
            here = printed_epochs[row], steps[row]
            if self._starts_afresh(before, here):
                end = row
                break
            base = self._base_at(before, here, highest[row])
            if base != self._base:
                bases[row:] = self._base = base

        if columns.counters:
            counted = steps + bases if columns.step is not None else epochs
        else:
            counted = np.arange(self._rows + 1.0, self._rows + 1.0 + len(rows))
        row_steps = np.nan_to_num(counted[:end]).clip(-MAX_STEP, MAX_STEP).astype(np.int64)
        series_steps = []
        for cells in series:
            held = cells.rows[: cells.rows.searchsorted(end)]
            own = row_steps if len(held) == end else row_steps[held]
            if len(held):
                if columns.step is None and columns.epoch is not None:
                    own = self._spread(cells.key, own)
                self._latest[cells.key] = epochs[held[-1]], steps[held[-1]]
                self._values[cells.key] = rows.values[cells.column, held[-1]]
            series_steps.append(own)
        if end:
            self._stood_still = self._stood_still or self._stands_still(epochs[:end], steps[:end])
            self._previous, self._highest = (epochs[end - 1], steps[end - 1]), highest[end]
            self._rows += end
            if columns.task is not None:
                self._note_tasks(rows.values[columns.task, :end], counts[:end], of_earlier_tasks[:end])
        return end, row_steps, series_steps

    def _with_closing_rows_last(
        self, rows: Rows, series: list[Cells], counts: tuple[Floats, Floats], printed: Floats
    ) -> Floats:
        """A last evaluation may be logged at step 0, and then takes the step of the row before."""
        epochs, steps = counts
        is_back = (steps == 0) & (np.fmax.accumulate(np.append(self._previous[1], steps))[:-1] > 0)
        candidates, dated = np.flatnonzero(is_back).tolist(), steps.copy()
        for row, leader in zip(candidates, _leaders(series, candidates, len(rows)), strict=True):
            reached = dated[row - 1] if row else self._previous[1]
            if math.isnan(printed[row]):
                dated[row] = reached
            elif reached > 0 and leader and self._is_like_the_last_validation(rows, row, leader):
                is_on_the_runs_clock = 2 * self._before(row, leader, epochs, dated)[1] > reached
                dated[row] = reached if is_on_the_runs_clock and not _trains_in(row, series) else 0
        return dated

    def _is_like_the_last_validation(self, rows: Rows, row: int, cells: Cells) -> bool:
        """That of a new launch is far from it."""
        values, index = rows.values[cells.column], cells.rows.searchsorted(row)
        before = values[cells.rows[index - 1]] if index else self._values.get(cells.key, math.nan)
        return role_of(cells.key[0]) == "val_loss" and math.isclose(values[row], before, rel_tol=_ALIKE)

    def _end_of_a_lone_row(
        self,
        columns: Columns,
        rows: Rows,
        series: list[Cells],
        counts: tuple[Floats, Floats],
        header_lines: Container[int],
    ) -> int:
        """Where the first count comes again after one row, under the header or against the table's habit."""
        second = 1 - self._rows
        if not (0 <= second < len(rows) and columns.counters) or columns.labels:
            return len(rows)
        is_headed = int(np.atleast_2d(rows.lines)[0, second]) - 1 in header_lines
        is_the_first_again = np.array_equal([each[second] for each in counts], self._first, equal_nan=True)
        (leader,) = _leaders(series, [second], len(rows))
        repeats_a_series = not np.isnan(self._before(second, leader, *counts)).all()
        is_unusual = self._lone_rows_left and repeats_a_series
        return second if (is_headed or is_unusual) and is_the_first_again else len(rows)

    def _changes(self, epochs: Floats, steps: Floats) -> tuple[Floats, Floats]:
        return np.diff(epochs, prepend=self._previous[0]), np.diff(steps, prepend=self._previous[1])

    def _stands_still(self, epochs: Floats, steps: Floats) -> bool:
        epoch_change, step_change = self._changes(epochs, steps)
        moved = (np.abs(epoch_change) > 0) | (np.abs(step_change) > 0)
        return not moved[0 if self._rows else 1 :].all()

    def _note_tasks(self, tasks: Floats, counts: Floats, before: Floats) -> None:
        self.task_rows = np.flatnonzero(np.diff(before, prepend=self._tasks.before) > 0)
        self._tasks.note_the_last(tasks[-1], counts[-1] - before[-1], before[-1])

    def _turns(self, epochs: Floats, steps: Floats, highest: Floats) -> list[int]:
        """The few rows at which counting does not simply go on."""
        epoch_change, step_change = self._changes(epochs, steps)
        turns = (step_change < 0) | (epoch_change < 0) | ((epoch_change > 0) & (steps <= highest))
        return np.flatnonzero(turns).tolist()

    def _before(self, row: int, cells: Cells | None, epochs: Floats, steps: Floats) -> Position:
        """Where a series that has a point in this row last stood."""
        if cells is None:
            return _NOWHERE
        index = cells.rows.searchsorted(row)
        if not index:
            return self._latest.get(cells.key, _NOWHERE)
        return epochs[cells.rows[index - 1]], steps[cells.rows[index - 1]]

    def _starts_afresh(self, before: Position, here: Position) -> bool:
        had_moved_on = before[0] > self._first[0] or before[1] > self._first[1]
        went_back = here[0] < before[0] or (here[1] < before[1] and not here[0] > before[0])
        return had_moved_on and went_back and not (here[0] > self._first[0] or here[1] > self._first[1])

    def _base_at(self, before: Position, here: Position, highest: float) -> float:
        epoch, step = here
        if epoch not in self._bases and epoch > before[0] and step <= before[1]:
            self._bases.setdefault(before[0], self._base)
            self._bases[epoch] = self._base + highest + (step == 0)
        return self._bases.get(epoch, self._base)

    def _spread(self, key: SeriesKey, epochs: Ints) -> Ints:
        """Epochs as steps, moved up wherever a series has several points in one epoch."""
        previous = np.nan_to_num(self._latest[key][0]) if key in self._latest else math.nan
        repeats: Ints = np.cumsum(np.diff(epochs, prepend=previous) == 0) + self._repeats[key]
        self._repeats[key] = int(repeats[-1])
        return epochs + repeats


def _leaders(series: list[Cells], rows: list[int], count: int) -> list[Cells | None]:
    """For each of these rows, out of `count`, the series in its first filled column."""
    if not rows:
        return []
    leaders = np.full(count, -1)
    for index in sorted(range(len(series)), key=lambda index: -series[index].column):
        leaders[series[index].rows] = index
    return [None if index < 0 else series[index] for index in leaders[rows].tolist()]


def _trains_in(row: int, series: list[Cells]) -> bool:
    losses = (cells.rows for cells in series if role_of(cells.key[0]) == "loss")
    return any(own.searchsorted(row) < own.searchsorted(row, side="right") for own in losses)


def _counter(rows: Rows, column: int | None) -> Floats:
    if column is None:
        return np.full(len(rows), np.nan)
    values = np.floor(rows.values[column])
    return np.where(np.abs(values) < MAX_STEP, values, np.nan)


def _filled(values: Floats, previous: float) -> Floats:
    """Each NaN replaced by the value before it."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    source = np.maximum.accumulate(np.where(missing, 0, np.arange(1, len(values) + 1)))
    return np.concatenate([[previous], values])[source]
