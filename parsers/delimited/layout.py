"""Finding a table's header, and reading its lines one at a time."""

import re
from collections.abc import Sequence

from runtop.model.batch import UnreadableError
from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.parsers.counters import step_rank
from runtop.parsers.dates import AmbiguousDateError, unix_time
from runtop.parsers.delimited.cells import (
    ABSENT,
    AmbiguousNumberError,
    decimal_mark_of,
    is_number,
    number_in,
    split,
    unit_of,
)
from runtop.parsers.limits import MAX_COLUMNS
from runtop.parsers.table.columns import TOO_MANY_LABELS, Columns

Row = list[float | None]
Complaint = tuple[str, str]  # a cause, which is reported once, and a message

_DELIMITERS = ",;\t|"
_NAME_AND_VALUE = regex(r"[=:]\s*[-+.\d]")
_NOT_A_NAME = regex(r"^\W*\d+\W\d+\W\d|[\x00-\x08\x0e-\x1f]|^[{\[]|(?:\S+ +){8}")
_SUMMARY = regex(r"(?:grand |sub)?totals?|sum|mean|average|avg|median|min|max|std|best", re.IGNORECASE)
_SPOILT_NUMBER = regex(r"#[A-Z].*|[^\d\[({]*\b\d[\d.]*+\D*")  # a spreadsheet's error, or "about 2.5"
_A_SPLIT = regex(r"train(?:ing)?|val(?:id|idation)?|eval|dev|test", re.IGNORECASE)
_DIGITS = regex(r"\d+")
_MOST_PADDING = 8  # times a short row's own length
_COUNT = regex(r"(?:(?:epoch|step|iter\w*|episode|round)[ _:]{0,2})?\[?(\d+)(?: ?/ ?\d+)?\]?", re.IGNORECASE)
_A_MARK = regex(r"[A-Za-z *!]{0,20}")  # such as "best", after the last column


def names_in(line: str, delimiter: str) -> list[str] | None:
    """The names, if the line could be a header."""
    names = [cell.strip() for cell in split(line.removeprefix("#"), delimiter)]
    while names and not names[-1]:
        names.pop()
    if not names or any(len(name) > 256 or _NOT_A_NAME.search(name) for name in names):
        return None
    # "loss=2" is a line of a log, but "recall@k=5" beside a bare "step" is a name.
    if any(map(_NAME_AND_VALUE.search, names)) and not any(map(_heads_a_log, names)):
        return None
    worded = sum(name.lower() not in ABSENT and not is_number(name) for name in names)
    # Columns may be named for cutoffs or classes, after those that any log has.
    is_a_logs = worded > 2 and _heads_a_log(names[0]) and any(map(role_of, names[1:worded]))
    is_a_logs = is_a_logs and all(map(is_number, names[worded:]))
    return names if is_a_logs or 2 * worded > len(names) - (not names[0]) else None


def _heads_a_log(name: str) -> bool:
    return name.replace("_", "").isalpha() and (
        step_rank(name) is not None or name.lower() in ("epoch", "loss")
    )


def layouts_for(header: str, row: str) -> list["Layout"]:
    """The ways in which `row` could be the first under `header`, those with the most columns first."""
    layouts = []
    for delimiter in _DELIMITERS:
        names = names_in(header, delimiter)
        cells = split(row, delimiter)
        if names and any(map(is_number, names)) and any(map(_is_a_line_of_a_log, names, cells)):
            continue  # each line has its own names between its values
        if names and (len(cells) > 1 or len(names) == 1) and any(map(is_number, cells)):
            if len(names) > MAX_COLUMNS:
                raise UnreadableError(f"{len(names):,} columns; the limit is {MAX_COLUMNS:,}")
            layout = Layout(names, delimiter, cells)
            if layout.read(row, []) is not None:
                layouts.append(layout)
    return sorted(layouts, key=lambda layout: -layout.width)


def spaced_layouts_for(header: str, row: str) -> list["Layout"]:
    """Where the header, the rows or both have only spaces between their cells."""
    above, below = ("," if "," in line else " " for line in (header, row))
    names, cells = names_in(header, above) or [], split(row, below)
    fits = " " in (above, below) and len(cells) == len(names) > 1 and all(map(is_number, cells))
    return [Layout(names, below, cells)] if fits else []


def _doubled_tabs_in(row: Sequence[str], delimiter: str, width: int) -> list[int]:
    """Where the empty cells are, if the row fits its header only without them."""
    empty = [at for at, cell in enumerate(row) if not cell.strip()]
    return empty if delimiter == "\t" and len(row) - len(empty) == width else []


def _is_a_line_of_a_log(name: str, cell: str) -> bool:
    """It names a metric, and the next line has the same words in its place."""
    return _DIGITS.sub("", name) == _DIGITS.sub("", cell.strip()) and role_of(name) is not None


class Layout:
    """A header, and what the first row under it shows of how numbers are written."""

    def __init__(
        self,
        names: Sequence[str],
        delimiter: str,
        first_row: Sequence[str] = (),
        known_split: int | None = None,
    ) -> None:
        self.header = list(names)
        # Where a missing value is written `_`, an empty cell is none.
        self._doubled_tabs = _doubled_tabs_in(first_row, delimiter, len(names)) if "_" in first_row else []
        first_row = [cell for at, cell in enumerate(first_row) if at not in self._doubled_tabs]
        self._names = frozenset(names) - {""}
        splits = (i for i, cell in enumerate(first_row[: len(names)]) if _A_SPLIT.fullmatch(cell.strip()))
        self.columns = Columns(names, next(splits, known_split), first_row[: len(names)])
        self.delimiter = delimiter
        self.width = len(names)
        marks = {decimal_mark_of(cell) for cell in first_row}
        self.decimal = "," if "," in marks else "." if "." in marks else None
        numeric = [i for i, cell in enumerate(first_row[: self.width]) if is_number(cell)]
        self.units = {i: unit for i in numeric if (unit := unit_of(first_row[i]))}
        self._numeric = frozenset(numeric)

    @property
    def is_plain(self) -> bool:
        """Whether whatever Python's `float` takes means what `float` makes of it."""
        return self.decimal != ","

    def read(self, line: str, complaints: list[Complaint]) -> Row | None:
        """The line's cells, None standing for an absent one; None if it is not a row."""
        cells = split(line, self.delimiter)
        if self._doubled_tabs and _doubled_tabs_in(cells, self.delimiter, self.width) == self._doubled_tabs:
            cells = [cell for cell in cells if cell.strip()]
        if len(cells) != self.width and not self._fit(cells, complaints):
            return None
        if self.is_plain and not self.columns.labels and "_" not in line:
            try:
                row = [float(cell) if cell else None for cell in cells]
                return row if any(cells) else None
            except ValueError:
                pass
        if self.marks_a_summary(0, cells[0]):
            return None
        own: list[Complaint] = []
        row = [self.convert(column, cell, own) for column, cell in enumerate(cells)]
        if any(row[i] is None and cells[i].strip().lower() not in ABSENT for i in self.columns.counters):
            return None
        if not self._holds_numbers(row) and not any(cause == "comma" for cause, _ in own):
            return None
        complaints += own
        return None if any(row[i] is None for i in self.columns.labels) else row

    def marks_a_summary(self, column: int, cell: str) -> bool:
        """As "Total" does, under the last row's time or number."""
        holds_no_words = column == self.columns.time or column in self._numeric
        return not column and holds_no_words and _SUMMARY.fullmatch(cell.strip(" :")) is not None

    def _holds_numbers(self, row: Row) -> bool:
        return any(value is not None and i not in self.columns.labels for i, value in enumerate(row))

    def convert(self, column: int, cell: str, complaints: list[Complaint]) -> float | None:
        text = cell.strip()
        if column in self.columns.labels:
            code = self.columns.code_of(text)
            if code is None:
                complaints.append(("labels", TOO_MANY_LABELS))
            return code
        if text.lower() in ABSENT:
            return None
        name = self.columns.names[column]
        try:
            value = self._value(column, text)
        except AmbiguousNumberError:
            complaints.append(
                ("comma", f"{name} is {text}, whose comma may or may not be a decimal one; left out")
            )
            return None
        except AmbiguousDateError:
            complaints.append(("date", f"{text} may have its day or its month first; times are left out"))
            return None
        if value is None and (column in self._numeric or (_SPOILT_NUMBER.fullmatch(text) and role_of(name))):
            complaints.append((f"number in {name}", f"{name} is {text[:40]!r}, not a number; left out"))
        return value

    def is_header(self, line: str) -> bool:
        """Whether a line among the rows is this table's header again, perhaps with other columns."""
        names = [cell.strip() for cell in split(line, self.delimiter)]
        shared = self._names.intersection(names)
        counted = any(self.header[i] in shared for i in self.columns.counters)
        return (2 * len(shared) > self.width or (counted and len(shared) > 1)) and len(names) <= MAX_COLUMNS

    def renamed(self, names: Sequence[str]) -> "Layout":
        """The layout under a later header."""
        name = None if self.columns.split is None else self.header[self.columns.split]
        layout = Layout(
            names, self.delimiter, known_split=names.index(name) if name and name in names else None
        )
        layout.decimal = self.decimal
        units = {self.header[i]: unit for i, unit in self.units.items()}
        layout.units = {i: units[name] for i, name in enumerate(names) if name in units}
        return layout

    def _value(self, column: int, text: str) -> float | None:
        if column in self.columns.counters:
            if count := _COUNT.fullmatch(text):
                return float(count[1])
            return number_in(text, self.decimal or ".")
        if column == self.columns.time and (":" in text or (len(text) > 8 and not is_number(text))):
            return unix_time(text)
        if self.decimal is None and self.delimiter == ";" and "," in text:
            return number_in(text, ",", self.units.get(column))
        return number_in(text, self.decimal, self.units.get(column))

    def _is_a_mark(self, extra: str, cells: list[str]) -> bool:
        follows_numbers = all(map(is_number, cells[: self.width])) and "." in "".join(cells)
        return follows_numbers and _A_MARK.fullmatch(extra) is not None and not is_number(extra)

    def _fit(self, cells: list[str], complaints: list[Complaint]) -> bool:
        """Pad or trim a row that only differs in empty cells at its end."""
        if len(cells) == 1:
            return False
        filled = [cell for cell in cells if cell.strip()]
        extra = "".join(cells[self.width :]).strip()
        if len(cells) > self.width and (not extra or self._is_a_mark(extra, cells)):
            del cells[self.width :]
            return True
        if not is_number(filled[0] if filled else ""):
            return False
        numbers = sum(map(is_number, filled))
        if len(cells) < self.width <= _MOST_PADDING * len(cells) and numbers == len(filled):
            cells += [""] * (self.width - len(cells))
            return True
        if 2 * numbers > len(filled):
            complaints.append(
                ("width", f"{len(cells)} cells under {self.width} names; such rows are left out")
            )
        return False
