"""The training histories in a document: lists of records, and dicts of lists."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from runtop.model.batch import Floats, UnreadableError
from runtop.model.regex import regex
from runtop.model.roles import OUTCOMES, role_of
from runtop.model.words import is_validation
from runtop.parsers.dates import AmbiguousDateError, unix_time
from runtop.parsers.delimited.cells import number_in
from runtop.parsers.documents.records import records_by_counter, records_of_series, records_with_a_legend
from runtop.parsers.documents.tree import Tree, is_number
from runtop.parsers.facts import encodable, leaves
from runtop.parsers.limits import MAX_COLUMNS, MAX_DOCUMENT_CELLS
from runtop.parsers.names import stem_of
from runtop.parsers.problems import Problems
from runtop.parsers.table.columns import TOO_MANY_LABELS, Columns
from runtop.parsers.table.rows import Rows

_HISTORY_KEY = regex(r"hist|log|metric|record|stat|train|curve|progress", re.IGNORECASE)
_DECIMAL = regex(r"-?(?:\d+\.\d+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_DEEPEST = 3


class History(Struct, frozen=True):
    keys: tuple[str, ...]  # that lead to it from the root
    columns: Columns
    cells: list[dict[int, Any]]  # for each column, by row
    length: int

    def rows(self, tree: Tree, numbers: Floats, problems: Problems) -> Rows:
        shape = len(self.cells), self.length
        indices = np.full(shape, -1)
        spelled: list[tuple[int, int, float]] = []
        for column, cells in enumerate(self.cells):
            if column not in self.columns.labels:
                numeric = {row: node for row, node in cells.items() if type(node) is int}
                indices[column, list(numeric)] = list(numeric.values())
                if len(numeric) == len(cells):
                    continue
            for row, node in cells.items():
                if (value := self._spelled(tree, column, node, problems)) is not None:
                    spelled.append((column, row, value))
        present = indices >= 0
        values = np.where(present, numbers[indices], np.nan)
        # A value written as a string is placed with a number of its row.
        indices = np.where(present, indices, indices.max(axis=0).clip(0))
        for column, row, value in spelled:
            values[column, row], present[column, row] = value, True
        for column in self.columns.labels:
            if unnamed := [row for row in self.cells[column] if not present[column, row]]:
                problems.report("labels", TOO_MANY_LABELS)
                present[:, unnamed] = False
        return Rows(values, present, tree.offsets[indices], tree.lines[indices])

    def _spelled(self, tree: Tree, column: int, node: Any, problems: Problems) -> float | None:
        if column in self.columns.labels:
            return self.columns.code_of(encodable(str(tree.resolved(node))))
        if not isinstance(node, str):
            return None
        value = number_in(node, ".")
        try:
            return unix_time(node) if value is None and column == self.columns.time else value
        except AmbiguousDateError:
            problems.report(
                "date", f"{encodable(node)} may have its day or its month first; times are left out"
            )
            return None


def histories_in(node: Any, tree: Tree, path: str, keys: tuple[str, ...] = ()) -> Iterator[History]:
    """Settings have lists too, so a history has to measure something or be named as one."""
    if isinstance(node, list):
        if node and all(isinstance(item, dict) for item in node):
            history = _history(keys, _by_name(node), len(node))
            named = not keys or _HISTORY_KEY.search(keys[-1])
            if history.columns.are_of_a_log(path) and (named or _measures(history)):
                yield _within_limits(history)
        elif not keys and role_of(name := stem_of(path)) in OUTCOMES - {"accuracy"} and len(node) > 2:
            yield from _side_by_side({name: node}, keys)  # `losses.json` needs no key
    elif isinstance(node, dict):
        yield from _side_by_side(node, keys)
        if records := records_by_counter(node) or records_with_a_legend(node):
            history = _history(keys, _by_name(records), len(records))
            if _tracks_training(history):
                yield _within_limits(history)
                return
        own = _with_own_steps(node, tree, keys)
        yield from own.values()
        if len(keys) < _DEEPEST:
            for key, child in node.items():
                if key not in own:
                    yield from histories_in(child, tree, path, (*keys, encodable(key)))


def _with_own_steps(node: dict[str, Any], tree: Tree, keys: tuple[str, ...]) -> dict[str, History]:
    histories = {}
    for name, child in node.items():
        records = records_of_series(name, child, tree)
        if records and role_of(name) and not _numbers_in(child):
            history = _history((*keys, encodable(name)), _by_name(records), len(records))
            histories[name] = _within_limits(history)
    return histories if any(map(_tracks_training, histories.values())) else {}


def _by_name(records: list[dict[str, Any]]) -> dict[str, dict[int, Any]]:
    cells: dict[str, dict[int, Any]] = {}
    for row, record in enumerate(records):
        for name, node in leaves(record):
            if name in cells:
                cells[name][row] = node
            elif len(cells) <= MAX_COLUMNS:
                cells[name] = {row: node}
    return cells


def _side_by_side(node: dict[str, Any], keys: tuple[str, ...]) -> Iterator[History]:
    """Lists of one length share their rows, and so a counter if one of them is one."""
    by_length: dict[int, dict[str, dict[int, Any]]] = {}
    for name, child in node.items():
        if items := _numbers_in(child):
            by_length.setdefault(len(items), {})[name] = dict(enumerate(items))
    histories = [_history(keys, cells, length) for length, cells in by_length.items()]
    if any(map(_measures, histories)):
        for history in histories:
            if history.columns.counters or any(map(role_of, history.columns.names)):
                yield _within_limits(history)


def _numbers_in(node: Any) -> list[Any] | None:
    """A list of numbers, or the dict by row number that pandas writes for one."""
    if isinstance(node, dict) and all(key == str(row) for row, key in enumerate(node)):
        node = list(node.values())
    if not isinstance(node, list) or not (any(map(is_number, node)) or _are_quoted_decimals(node)):
        return None
    return node if all(item is None or type(item) in (int, str) for item in node) else None


def _are_quoted_decimals(items: list[Any]) -> bool:
    return len(items) > 2 and all(isinstance(item, str) and _DECIMAL.fullmatch(item) for item in items)


def _history(keys: tuple[str, ...], cells: dict[str, dict[int, Any]], length: int) -> History:
    # As in {"train": {"loss": [...]}, "val": {"loss": [...]}}.
    split = next((key for key in keys if is_validation(key)), None)
    columns = Columns([encodable(name) for name in cells])
    for column in columns.metrics:
        if split and not is_validation(columns.names[column]):
            columns.names[column] = f"{split} {columns.names[column]}"
    return History(keys, columns, list(cells.values()), length)


def _measures(history: History) -> bool:
    return any(role_of(history.columns.names[i]) in OUTCOMES for i in history.columns.metrics)


def _tracks_training(history: History) -> bool:
    """Stricter than `_measures`, since accuracies are also listed by class or by k."""
    return any(
        role_of(history.columns.names[i]) in OUTCOMES - {"accuracy"}
        and any(map(is_number, history.cells[i].values()))
        for i in history.columns.metrics
    )


def _within_limits(history: History) -> History:
    if len(history.cells) > MAX_COLUMNS:
        raise UnreadableError(f"its history has more than {MAX_COLUMNS:,} metrics")
    if len(history.cells) * history.length > MAX_DOCUMENT_CELLS:
        raise UnreadableError(f"its history has more than {MAX_DOCUMENT_CELLS:,} cells")
    return history
