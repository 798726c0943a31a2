"""Records that span several lines: rows under a header, and boxes of names and values."""

import collections
from functools import lru_cache

from msgspec.structs import replace

from runtop.model.roles import role_of
from runtop.model.words import is_validation, vocabulary
from runtop.parsers.counters import is_a_counter, step_rank
from runtop.parsers.text.limits import MAX_NUMBERS_IN_LINE
from runtop.parsers.text.reading.findings import Findings, Pair
from runtop.parsers.text.reading.meaning import template_of
from runtop.parsers.text.reading.naming import is_outcome, scope_in
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.table import SPLITS_ABOVE, SUBJECTS, WRAPPED, splits_heading
from runtop.parsers.text.reading.sketch import DECIMAL, INTEGER
from runtop.parsers.text.reading.units import unit_and_scale
from runtop.parsers.text.template import (
    BARE,
    BATCH,
    CONSTANTS,
    NUMBER,
    Cell,
    Counter,
    Field,
    Row,
    Template,
    Weight,
)

_HEADERS_KEPT = 2  # training and evaluation may take turns
_MOST_BARE_VALUES, _MOST_WRAPPED_VALUES, _MOST_UNCOUNTED_VALUES = 12, 8, 4
_STAMPS = vocabulary("time date timestamp datetime")
_PLAIN_UNITS = ("", "%", "s", "ms")
_MARKS = vocabulary("cp best saved note notes status")
_REMARKS = _MARKS | vocabulary("phase stage arch")


class Tables:
    def __init__(self, *, reads_bare_rows: bool) -> None:
        self._reads_bare_rows = reads_bare_rows
        self.box: list[Row] = []
        self._headers: list[Template] = []
        self._header_line = -1

    def take(self, row: Row) -> Row | None:
        """A table's line as an ordinary one, once it has a meaning."""
        template = row.template
        if template.kind == "box":
            if len(self.box) < MAX_NUMBERS_IN_LINE:
                self.box.append(row)
            return None
        if template.kind == "header":
            if row.line == self._header_line + 1:
                upper = self._headers[0]
                template = _under_splits(upper, template) or _joined(upper, template) or template
            self._header_line = row.line
            self._headers = [template, *(other for other in self._headers if other != template)]
            del self._headers[_HEADERS_KEPT:]
            return None
        is_a_row = len(template.cells) > 1
        if self._headers and _is_of_a_class(self._headers[0], template):
            return None
        for header in self._headers if is_a_row else ():
            if header.label != SPLITS_ABOVE and (meaning := _under(header, template)):
                return Row(meaning, row.values, row.offset, row.line)
        meaning = (_without_a_header(template) or _with_step_and_rate(template)) if is_a_row else None
        meaning = meaning or (_bare(template) if self._reads_bare_rows else None)
        return Row(meaning, row.values, row.offset, row.line) if meaning else None

    def close_box(self) -> Row:
        rows, self.box = self.box, []
        group = ""
        columns = []
        values: list[float] = []
        for row in rows:
            cell = row.template.cells[0]
            if cell.slot is None:
                group = cell.text if cell.text.endswith("/") else group
            else:
                name = group + cell.text if row.template.label == "indented" else cell.text
                value = row.values[cell.slot] if cell.slot >= 0 else CONSTANTS[cell.slot]
                is_a_count = value.is_integer() and step_rank(name) is not None  # as 1e+03 may be
                columns.append((name, Cell("", len(values), is_decimal=cell.is_decimal and not is_a_count)))
                values.append(value)
        return Row(_record("box", tuple(columns)), values, rows[0].offset, rows[0].line)


@lru_cache(maxsize=256)
def _under(header: Template, row: Template) -> Template | None:
    if len(splits := splits_heading([cell.text for cell in header.cells])) + 1 == len(row.cells):
        return _by_split(splits, row)
    if interjected := _in_place_of_training(header, row):
        return interjected
    words, phrases = [cell.text for cell in header.cells], [name for name, _ in header.settings]
    # Columns for a mark or for evaluation stay blank in most rows.
    unmarked = [name for name in phrases if name.lower() not in _MARKS]
    untested = [name for name in unmarked if not is_validation(name)]
    choices = [phrases, words, unmarked, untested]
    if any("/" in word for word in words):
        choices.append([name for word in words for name in _each_side(word)])
    if row.cells[1].terms:  # the later lists may be left blank
        choices.append(phrases[: len(row.cells)])
    if row.stamp:  # which has been taken out of the row
        choices.append([name for name in phrases if name.lower() not in _STAMPS])
    if scope_in(row.cells[0].text):  # its column may have no name
        choices.append(["", *phrases])
    names = next((names for names in choices if len(names) == len(row.cells)), None)
    if names is None:
        last = row.cells[-1]  # a time may have no heading
        is_a_time = last.text in ("min", "h") or (last.slot is None and not (last.text or last.terms))
        if is_a_time and len(row.cells) > 2:
            return _under(header, replace(row, cells=row.cells[:-1]))
        return _bay_by_bay(header, row)
    said = ((name, cell.text) for name, cell in zip(names, row.cells, strict=True) if cell.slot is None)
    subject = next(
        (text for name, text in said if text and (scope_in(text) or name.lower() not in _REMARKS)), ""
    )
    if subject and subject.lower() not in SUBJECTS and not scope_in(subject):
        return None  # one class or layer among many
    columns = tuple(
        ("step" if name == "#" else _unbracketed(name), cell)
        for name, cell in zip(names, row.cells, strict=True)
    )
    record = _record(
        "table", columns, "val" if header.is_evaluation or subject == "all" else subject or header.label
    )
    if record.weight is Weight.NONE or not (record.step or record.epoch or record.weight is Weight.STRONG):
        return None
    record = replace(record, stamp=row.stamp, rank=row.rank)
    if row.step:
        weight = Weight.STRONG if record.epoch else record.weight
        return replace(record, kind="bar", step=row.step, fields=record.fields + row.fields, weight=weight)
    return record


def _in_place_of_training(header: Template, row: Template) -> Template | None:
    """As `50  val 1.5  2s` is, under `iter  train_loss  tok/s`."""
    if not 3 <= len(row.cells) <= len(header.cells):
        return None
    (counter, column), (count, split, value) = header.cells[:2], row.cells[:3]
    is_in_its_place = split.slot is None and is_validation(split.text) and role_of(column.text) == "loss"
    if not (is_in_its_place and is_a_counter(counter.text) and count.slot is not None and value.is_decimal):
        return None
    record = _record("table", ((counter.text, count), (f"{split.text} loss", value)))
    return replace(record, stamp=row.stamp, rank=row.rank)


def _is_of_a_class(header: Template, row: Template) -> bool:
    """The rows of scikit-learn's report may be as wide as those of an earlier table."""
    is_a_report = header.cells[-1].text == "support" and len(row.cells) == len(header.cells) + 1
    return is_a_report and not row.cells[-1].is_decimal


def _bay_by_bay(header: Template, row: Template) -> Template | None:
    """Between upright bars, the groups of columns that fit can be read though others do not."""
    above, below = (collections.Counter(cell.bay for cell in line.cells) for line in (header, row))
    fitting = {bay for bay, count in above.items() if below[bay] == count}
    if len(fitting) < 2 or 0 not in fitting or max(below) > max(above):
        return None
    names, cells = (tuple(cell for cell in line.cells if cell.bay in fitting) for line in (header, row))
    return _under(_headed(header, names), replace(row, cells=cells))


def _under_splits(upper: Template, lower: Template) -> Template | None:
    """A name that stands once for each split in the line above gets them in their order."""
    splits = [scope_in(cell.text) for cell in upper.cells]
    counts = collections.Counter(cell.text for cell in lower.cells)
    if not all(splits) or len(splits) not in counts.values():
        return None
    turns = {name: iter(splits) for name, count in counts.items() if count == len(splits)}
    cells = (
        cell._replace(text=f"{next(turns[cell.text])} {cell.text}") if cell.text in turns else cell
        for cell in lower.cells
    )
    return _headed(lower, tuple(cells))


def _headed(header: Template, cells: tuple[Cell, ...]) -> Template:
    return replace(header, cells=cells, settings=tuple((cell.text, "") for cell in cells))


def _joined(upper: Template, lower: Template) -> Template | None:
    """A header of two lines, whose counters have nothing under them."""
    above, below = ([name for name, _ in header.settings] for header in (upper, lower))
    short = len(above) - len(below)
    if short <= 0 or not all(map(is_a_counter, above[:short])):
        return None
    names = above[:short] + [f"{top} {bottom}" for top, bottom in zip(above[short:], below, strict=True)]
    return _headed(upper, tuple(map(Cell, names)))


def _by_split(splits: list[str], row: Template) -> Template | None:
    """A row for each metric, and a column each for training and evaluation."""
    metric, *cells = row.cells
    if metric.slot is not None or not metric.text:
        return None
    columns = tuple(
        (f"{split.lower()} {metric.text}", cell) for split, cell in zip(splits, cells, strict=True)
    )
    return replace(_record("table", columns), stamp=row.stamp, rank=row.rank)


@lru_cache(maxsize=256)
def _without_a_header(row: Template) -> Template | None:
    """`train 50 1.25 64.5` says what it is about, and its batch, but not what its values are."""
    subject, count, *cells = row.cells
    if subject.slot is not None and not subject.is_decimal and scope_in(count.text):
        subject, count = count, subject
    if role_of(subject.text) and count.is_decimal:  # `loss | 1.5 | 1.75`
        # A second column is an average or a spread, but several of a score are of other models or data.
        further = enumerate(cells if role_of(subject.text) == "accuracy" and len(cells) > 1 else (), 2)
        scores = ((f"{subject.text} {n}", cell) for n, cell in further if cell.is_decimal)
        return replace(_record("table", ((subject.text, count), *scores)), stamp=row.stamp, rank=row.rank)
    if row.step or not scope_in(subject.text) or not all(cell.is_decimal for cell in cells):
        return None
    if count.is_decimal:
        others = ((f"{subject.text} {n}", cell) for n, cell in enumerate(cells, 2))
        return replace(_record("table", ((subject.text, count), *others)), stamp=row.stamp, rank=row.rank)
    columns = (("batch", count), *((f"value {n}", cell) for n, cell in enumerate(cells, 1)))
    record = _record("table", columns, subject.text)
    return replace(record, stamp=row.stamp, rank=row.rank, weight=Weight.STRONG) if record.step else None


@lru_cache(maxsize=256)
def _with_step_and_rate(row: Template) -> Template | None:
    """A logged list of losses that closes with the step and the learning rate, as in VITS and its heirs."""
    *losses, count, rate = row.cells
    are_bare = all(cell.is_decimal and not cell.text for cell in (*losses, rate))
    if not (row.stamp and are_bare and len(losses) > 2) or count.is_decimal or count.slot is None:
        return None
    values = (Field(f"value {number}", cell.slot or 0) for number, cell in enumerate(losses, 1))
    fields, step = (*values, Field("lr", rate.slot or 0)), Counter(NUMBER, count.slot)
    return Template("values", "table", fields, step, stamp=row.stamp, rank=row.rank, weight=Weight.WEAK)


@lru_cache(maxsize=256)
def _bare(row: Template) -> Template | None:
    """A few values, perhaps with counts before or after them, as `print(epoch, step, loss)` leaves."""
    # A dash or a time of day leaves a blank.
    row = replace(row, cells=tuple(c for c in row.cells if c.slot is not None or c.text or c.terms))
    counts = [cell for cell in row.cells if not cell.is_decimal]
    values = [cell for cell in row.cells if cell.is_decimal]
    if row.step or any(cell.text not in _PLAIN_UNITS or cell.slot is None for cell in row.cells):
        return None
    most_uncounted = _MOST_WRAPPED_VALUES if row.label == WRAPPED else _MOST_UNCOUNTED_VALUES
    if counts and counts[0] is row.cells[0] and values:
        counts = list(row.cells[: min(2, row.cells.index(values[0]))])
        values = list(row.cells[len(counts) :])
    elif len(values) > most_uncounted or counts not in ([], [row.cells[-1]]):
        return None
    if not 0 < len(values) <= _MOST_BARE_VALUES:
        return None
    fields = tuple(
        Field(f"value {n}" if n > 1 else "value", cell.slot or 0, cell.text or None)
        for n, cell in enumerate(values, 1)
    )
    bare = Template("values", BARE, fields, stamp=row.stamp, rank=row.rank, label=BARE, weight=Weight.WEAK)
    kinds = ((), (NUMBER,), ("epoch", BATCH))[len(counts)]
    counters = [Counter(kind, cell.slot or 0, cell.total) for kind, cell in zip(kinds, counts, strict=True)]
    return replace(bare, step=counters.pop() if counters else None, epoch=counters[0] if counters else None)


def _each_side(name: str) -> list[str]:
    """`valid_loss/acc` heads two columns."""
    first, *rest = name.split("/")
    stem = first[: first.rfind("_") + 1]
    return [first, *(stem + side for side in rest)] if all(map(is_outcome, [first, *rest])) else [name]


def _unbracketed(name: str) -> str:
    """A bracket may span several columns, as in `Box(P  R  mAP50)`."""
    return name if name.count("(") == name.count(")") else name.replace("(", " ").replace(")", "").strip()


@lru_cache(maxsize=256)
def _record(shape: str, columns: tuple[tuple[str, Cell], ...], scope: str = "") -> Template:
    found = Findings()
    for name, cell in columns:
        names = [f"{name} {n}" for n in range(1, len(cell.terms) + 1)] if len(cell.terms) > 1 else [name]
        found.pairs += [Pair(*term, is_explicit=True) for term in zip(names, cell.terms, strict=False)]
        if cell.slot is not None:
            unit, scale = unit_and_scale(name, cell.text)
            marker = DECIMAL if cell.is_decimal else INTEGER
            found.pairs.append(Pair(name, cell.slot, marker, unit, scale, cell.total, is_explicit=True))
    return template_of(shape, found, Prefix(logger=scope))
