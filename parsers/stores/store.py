"""Telling whose database it is."""

from runtop.model.batch import Batch, Format, NotALogError
from runtop.parsers.stores.cursor import Query, RewrittenError
from runtop.parsers.stores.mlflow import MlflowTables
from runtop.parsers.stores.trackio import TrackioTables

__all__ = ["Query", "Store"]

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
_COLUMNS = """
    SELECT tables.name || '.' || columns.name
    FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND tables.name IN ('metrics', 'runs', 'params', 'configs')
"""
# A tracker takes seconds to set up its tables, and begins with these.
_FIRST_TABLES = frozenset({"metrics", "runs", "experiments", "alembic_version"})


class Store:
    """Each `read` takes a bounded number of new rows. If a query raises, nothing is lost."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._tables: MlflowTables | TrackioTables | None = None
        self._runs: set[str] = set()
        self._outdated: set[str] = set()

    @property
    def format(self) -> Format:
        return self._tables.format if self._tables else Format.MLFLOW

    @property
    def caught_up(self) -> bool:
        return self._tables is None or self._tables.caught_up

    def read(self) -> list[Batch]:
        try:
            batches = self._read_tables()
        except RewrittenError:
            self._tables, self._outdated, self._runs = None, self._outdated | self._runs, set()
            batches = self._read_tables()
        for batch in batches:
            batch.replaces |= batch.run in self._outdated
            self._outdated.discard(batch.run)
            self._runs.add(batch.run)
        return batches

    def _read_tables(self) -> list[Batch]:
        self._tables = self._tables or self._recognise()
        return self._tables.read() if self._tables else []

    def _recognise(self) -> MlflowTables | TrackioTables | None:
        columns = {name for (name,) in self._query(_COLUMNS, ())}
        if MlflowTables.fits(columns):
            return MlflowTables(self._query)
        if TrackioTables.fits(columns):
            return TrackioTables(self._query, columns)
        tables = {name for (name,) in self._query(_TABLES, ())}
        if tables and tables.isdisjoint(_FIRST_TABLES):
            raise NotALogError("a database of neither MLflow nor trackio")
        return None
