"""MLflow's `mlflow.db`."""

import math
import sys

from runtop.model.batch import Batch, Format, Place
from runtop.parsers.facts import fact_from_text
from runtop.parsers.mlflow.status import SYSTEM_PREFIX, ending_of
from runtop.parsers.recording import Recording
from runtop.parsers.stores.cursor import Cursor, Query, Row

ROWS_PER_READ = 10_000
# The casts make a value of the wrong type harmless.
_RUNS = (
    "SELECT run_uuid, CAST(name AS TEXT), status, lifecycle_stage, end_time / 1000.0 FROM runs ORDER BY rowid"
)
_METRICS = (
    "run_uuid, CAST(key AS TEXT), CAST(step AS INTEGER), CAST(value AS REAL), timestamp / 1000.0, is_nan"
)


class MlflowTables:
    format = Format.MLFLOW

    def __init__(self, query: Query) -> None:
        self._query = query
        self._metrics = Cursor(query, "metrics", _METRICS, ROWS_PER_READ)
        self._parameters = Cursor(query, "params", "run_uuid, key, CAST(value AS TEXT)", ROWS_PER_READ)
        self._recordings: dict[str, Recording] = {}
        self._names: dict[str, str] = {}
        self._statuses: dict[str, str] = {}
        self._last_points: dict[str, tuple[int, int]] = {}  # rowid and step

    @staticmethod
    def fits(columns: set[str]) -> bool:
        return {"metrics.run_uuid", "metrics.is_nan", "metrics.step", "runs.status", "params.key"} <= columns

    @property
    def caught_up(self) -> bool:
        return self._metrics.caught_up and self._parameters.caught_up

    def read(self) -> list[Batch]:
        # Runs come first, so that an ending is never seen before the points that led up to it.
        runs = self._query(_RUNS, ())
        metrics, parameters = self._metrics.peek(), self._parameters.peek()
        self._metrics.advance(metrics)
        self._parameters.advance(parameters)

        deleted = {run for run, _, _, stage, _ in runs if stage == "deleted"}
        touched = self._add_points(metrics, deleted)
        for _, run, name, value in parameters:
            if run not in deleted:
                self._recording(run).add_facts({str(name): fact_from_text(value or "")})
                touched[run] = None
        for run, name, status, _, ended in runs:
            if run not in deleted and self._note(run, name, status, ended):
                touched[run] = None
        return [batch for run in touched for batch in self._recordings[run].take()]

    def _recording(self, run: str) -> Recording:
        if run not in self._recordings:
            self._recordings[run] = Recording(str(run))
        return self._recordings[run]

    def _add_points(self, rows: list[Row], deleted: set[str]) -> dict[str, None]:
        last_points = {}
        for rowid, run, name, step, value, time, is_nan in rows:
            if run in deleted or None in (name, step, value) or name.startswith(SYSTEM_PREFIX):
                continue
            # The column has no NaN and no infinity.
            if is_nan or abs(value) == sys.float_info.max:
                value = math.nan if is_nan else math.copysign(math.inf, value)
            self._recording(run).add_point(name, step, value, time or math.nan, rowid)
            last_points[run] = rowid, step
        self._last_points |= last_points
        return dict.fromkeys(last_points)

    def _note(self, run: str, name: str, status: str, ended: float | None) -> bool:
        """Returns whether the run's name or status is news."""
        renamed = self._names.get(run) != name
        changed = self.caught_up and self._statuses.get(run) != status
        if renamed:
            self._recording(run).batch.name = self._names[run] = name
        if changed:
            self._statuses[run] = status
            rowid, step = self._last_points.get(run, (0, None))
            self._recording(run).batch.notices += ending_of(status, Place(rowid + 1, None, step, ended))
        return renamed or changed
