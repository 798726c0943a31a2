"""Turns placed lines into points, under names that keep different streams apart."""

from collections import defaultdict
from itertools import chain, count
from typing import NamedTuple

from runtop.model.batch import Points
from runtop.model.kinds import Role
from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_validation, words_of
from runtop.parsers.text.following.columns import (
    TURN_BITS,
    Merger,
    Stretch,
    stretch_of_rows,
    stretches_of_spans,
)
from runtop.parsers.text.following.implied_roles import ImpliedRoles
from runtop.parsers.text.following.lane import Lane
from runtop.parsers.text.following.stream import Key, Stream
from runtop.parsers.text.reading.naming import is_outcome
from runtop.parsers.text.reading.units import is_reciprocal
from runtop.parsers.text.template import Field, Row, Template

_MOST_SERIES = 5001  # one more than a run keeps, so that the excess is reported
_TIME_OF_A_PASS = regex(
    r"(?:(?:epoch|round) time|(?:time|secs?) (?:per )?epoch|time cost|cost time)(?: s| sec)?"
)
_BLANKS = ("none", "null", "n/a")


class Series(NamedTuple):
    name: str
    unit: str | None
    role: Role | None  # only where the name would mislead

    def __deepcopy__(self, memo: object) -> "Series":
        return self


class Recorder:
    def __init__(self) -> None:
        self._series: dict[Key, dict[str, Series]] = {}  # the same for every rank
        self.names: set[str] = set()
        self._only_step: dict[Key, int | None] = {}  # of the evaluations that have had a single line
        self._with_blanks: list[Key] = []
        self.roles = ImpliedRoles()
        self._rows: dict[tuple[Stream, Template], list[tuple[Row, int, int]]] = {}
        self._turn = 0
        self._spans: dict[tuple[Stream, Lane], list[tuple[int, int, float]]] = {}

    def add(self, stream: Stream, row: Row, step: int) -> None:
        waiting = self._rows.get((stream, row.template))
        if waiting is None:
            self._carry_on_from_the_opening(stream.key, row.template, step)
            self._named(stream.key, row.template)
            waiting = self._rows[stream, row.template] = []
        if stream.key.is_evaluation:
            self._only_step[stream.key] = None if stream.key in self._only_step else step
        self._turn = max(self._turn + 1, row.offset << TURN_BITS)
        waiting.append((row, step, self._turn))

    def add_span(self, stream: Stream, lane: Lane, start: int, stop: int, steps_before: float) -> None:
        if start < stop:
            self._turn = max(self._turn, lane.offset(stop - 1) << TURN_BITS)
        self._spans.setdefault((stream, lane), []).append((start, stop, stream.odometer.base + steps_before))

    def series_of(self, key: Key) -> dict[str, Series]:
        return self._series.get(key._replace(rank=None), {})

    def drain(self, *, steps_are_derived: bool) -> list[Points]:
        """`steps_are_derived` speaks of the run's own count, which lines with no counter take."""
        points = []
        mergers: dict[tuple[Stretch, ...], Merger] = {}
        for (series, rank), (stream, fields) in self._take_fields().items():
            stretches = tuple(fields)
            merger = mergers[stretches] = mergers.get(stretches) or Merger(stretches)
            values = merger.merged([stretch.values(field, series.unit) for stretch, field in fields.items()])
            is_counted = stream.key.counter and not stream.is_local
            derived = stream.odometer.base > 0 if is_counted else steps_are_derived
            columns = merger.steps, values, merger.times, merger.offsets, merger.lines
            points.append(
                Points(series.name, *columns, series.unit, rank, series.role, derived, stream.is_bar)
            )
        return points

    def _take_fields(self) -> dict[tuple[Series, int | None], tuple[Stream, dict[Stretch, Field]]]:
        """For each series and rank, where its new values are."""
        stretches: dict[Stream, list[Stretch]] = defaultdict(list)
        for (stream, template), waiting in self._rows.items():
            stretches[stream].append(stretch_of_rows(template, waiting))
        for (stream, lane), spans in self._spans.items():
            stretches[stream] += stretches_of_spans(lane, spans)
        self._rows, self._spans = {}, {}
        fields: dict[tuple[Series, int | None], tuple[Stream, dict[Stretch, Field]]] = {}
        for stream, own in stretches.items():
            for stretch in own:
                known = self._named(stream.key, stretch.template)
                for field in stretch.template.fields:
                    if series := known.get(field.name):
                        fields.setdefault((series, stream.key.rank or None), (stream, {}))[1][stretch] = field
        return fields

    def _named(self, key: Key, template: Template) -> dict[str, Series]:
        key = key._replace(rank=None)
        if (known := self._series.get(key)) is None:
            known = self._series[key] = self._inherited(key, template)
        for field in template.fields:
            if field.name not in known and len(self.names) < _MOST_SERIES:
                known[field.name] = series = self._new_series(key, template, field)
                self.names.add(series.name)
        return known

    def _carry_on_from_the_opening(self, key: Key, template: Template, step: int) -> None:
        """An evaluation before any training has a line of its own, and later ones may share training's."""
        if key.is_evaluation or key.rank or key in self._series:
            return
        for other, only in self._only_step.items():
            is_alike = (other.counter, other.has_epoch) == (key.counter, key.has_epoch)
            series = self._series.get(other, {})
            outcomes = {name for name in series if is_outcome(name)}
            if is_alike and only == 0 < step and outcomes and outcomes < {f.name for f in template.fields}:
                self._series[key] = dict(series)

    def _inherited(self, key: Key, template: Template) -> dict[str, Series]:
        """A line whose blanks have been filled in carries on the series that it began with them blank."""
        names = {field.name for field in template.fields}
        for other in self._with_blanks:
            if (other.label, other.counter) == (key.label, key.counter) and self._series[
                other
            ].keys() < names:
                return self._series[other]
        if any(value.lower() in _BLANKS for _, value in template.settings):
            self._with_blanks.append(key)
        return {}

    def _new_series(self, key: Key, template: Template, field: Field) -> Series:
        name = field.name
        unit = name if is_reciprocal(field.unit, name) else field.unit
        if key.is_evaluation and key.total is not None and not is_validation(name):
            name = f"val_{name}"
        role = self.roles.role_of(name, unit, key, template, is_first=not self.names)
        has_steps = any(other.counter and not other.counter.startswith("round") for other in self._series)
        if role == "step_time" and name.lower() == "time" and key.has_epoch and not key.counter and has_steps:
            name, role = f"{name} (epoch)", None
        elif not (role or has_steps) and _TIME_OF_A_PASS.fullmatch(" ".join(words_of(name))):
            role = "step_time"
        if key.after:
            name = f"{name} (after {key.after})"
        if key.place:
            first = self.series_of(key._replace(place=0)).get(field.name)
            name = f"{first.name if first else name} ({key.place + 1})"
        if name in self.names:
            kind = "bar" if key.kind.endswith("bar") else "step" if key.counter else "epoch" * key.has_epoch
            label = " ".join(key.label.split()[:3])
            words = chain((template.title, "val" * key.is_evaluation, label, kind), map(str, count(2)))
            names = (f"{name} ({word})" for word in words if word and not role_of(word))
            name = next(new for new in names if new not in self.names)
        return Series(name, unit, None if role == role_of(name, unit) else role)
