"""Turns placed lines into columns of points, under names that keep different streams apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from runtop.model.batch import Floats, Ints, Points
from runtop.model.kinds import Role
from runtop.model.roles import is_validation, role_of, words_of
from runtop.parsers.text.following.lane import Lane
from runtop.parsers.text.following.stream import Key, Stream
from runtop.parsers.text.reading.units import conversion, is_reciprocal
from runtop.parsers.text.stamps import times_of
from runtop.parsers.text.template import CONSTANTS, Field, Row, Template

_MOST_SERIES = 5001  # one more than a run keeps, so that the excess is reported


class Series(NamedTuple):
    name: str
    unit: str | None
    role: Role | None

    def __deepcopy__(self, memo: object) -> "Series":
        return self


@dataclass(slots=True)
class Stretch:
    """Lines of one template, as a table with a row for each slot."""

    stream: Stream
    template: Template
    table: Floats
    steps: Ints
    offsets: Ints
    lines: Ints


class Recorder:
    def __init__(self) -> None:
        self._series: dict[Key, dict[str, Series]] = {}  # the same for every rank
        self._names: set[str] = set()
        self._rows: dict[tuple[Stream, Template], tuple[list[Row], list[int]]] = {}
        self._spans: dict[tuple[Stream, Lane], list[tuple[int, int, float]]] = {}

    @property
    def has_series(self) -> bool:
        return bool(self._names)

    def add(self, stream: Stream, row: Row, step: int) -> None:
        waiting = self._rows.get((stream, row.template))
        if waiting is None:
            self._name_fields(stream.key, row.template)
            waiting = self._rows[stream, row.template] = [], []
        waiting[0].append(row)
        waiting[1].append(step)

    def add_span(self, stream: Stream, lane: Lane, start: int, stop: int) -> None:
        self._spans.setdefault((stream, lane), []).append((start, stop, stream.odometer.base))

    def series_of(self, key: Key) -> dict[str, Series]:
        return self._series.get(key._replace(rank=None), {})

    def drain(self, *, steps_are_derived: bool) -> list[Points]:
        """`steps_are_derived` speaks of the run's own count, which lines with no counter take."""
        stretches = [_from_rows(*owner, *waiting) for owner, waiting in self._rows.items()]
        stretches += [each for owner, spans in self._spans.items() for each in _from_spans(*owner, spans)]
        self._rows, self._spans = {}, {}
        pieces: dict[tuple[str, int | None], list[Points]] = defaultdict(list)
        for stretch in stretches:
            stream, stamp = stretch.stream, stretch.template.stamp
            times = times_of(stamp, [stretch.table[slot] for slot in stamp.slots]) if stamp else None
            is_counted = stream.key.counter and not stream.is_local
            derived = stream.odometer.base > 0 if is_counted else steps_are_derived
            self._name_fields(stream.key, stretch.template)
            known = self.series_of(stream.key)
            for field in stretch.template.fields:
                if series := known.get(field.name):
                    values = _values(stretch.table, field, series.unit)
                    rank = stream.key.rank or None
                    points = Points(
                        series.name, stretch.steps, values, times, stretch.offsets, stretch.lines,
                        series.unit, rank, series.role, derived, stream.is_bar,
                    )  # fmt: skip
                    pieces[series.name, rank].append(points)
        return [_in_order(parts) for parts in pieces.values()]

    def _name_fields(self, key: Key, template: Template) -> None:
        known = self._series.setdefault(key._replace(rank=None), {})
        for field in template.fields:
            if field.name not in known and len(self._names) < _MOST_SERIES:
                known[field.name] = series = self._new_series(key, field)
                self._names.add(series.name)

    def _new_series(self, key: Key, field: Field) -> Series:
        name = field.name
        unit = name if is_reciprocal(field.unit, name) else field.unit
        if key.is_evaluation and key.total is not None and not is_validation(name):
            name = f"val_{name}"
        role = role_of(name, unit)
        if key.counter.startswith("episode") and "score" in words_of(name) and role is None:
            return (
                Series(name, unit, "reward")
                if name not in self._names
                else Series(f"{name} (episode)", unit, "reward")
            )
        if key.after:
            name = f"{name} (after {key.after})"
        if name in self._names:
            kind = "bar" if key.kind.endswith("bar") else "step" if key.counter else "epoch" * key.has_epoch
            label = " ".join(key.label.split()[:3])
            qualifiers = ("val" * key.is_evaluation, label, kind, *map(str, range(2, len(self._names) + 3)))
            names = (f"{name} ({word})" for word in qualifiers if word and not role_of(word))
            name = next(new for new in names if new not in self._names)
        return Series(name, unit, None if name == field.name else role)


def _from_rows(stream: Stream, template: Template, rows: list[Row], steps: list[int]) -> Stretch:
    width = min(len(row.values) for row in rows)  # lines may differ in numbers that mean nothing
    table = np.array([row.values[:width] for row in rows]).reshape(len(rows), width).T
    offsets, lines = np.array([row.offset for row in rows]), np.array([row.line for row in rows])
    return Stretch(stream, template, table, np.array(steps, np.int64), offsets, lines)


def _from_spans(stream: Stream, lane: Lane, spans: list[tuple[int, int, float]]) -> Iterator[Stretch]:
    bases = np.full(len(lane.counts), np.nan)
    for start, stop, base in spans:
        bases[start:stop] = base
    taken = ~np.isnan(bases)
    if stream.is_bar:
        taken[:-1] &= lane.counts[1:] > lane.counts[:-1]  # the last redraw of each count
    lines = lane.lines
    for kind, template in enumerate(lane.templates):
        own = np.flatnonzero(taken & (lane.kinds == kind))
        if len(own):
            indices = lane.indices[own]
            firsts = lines.firsts[indices]
            table = lines.values.take(firsts + np.arange((lines.stops[indices] - firsts).min())[:, None])
            steps = (bases[own] + lane.counts[own]).astype(np.int64)
            yield Stretch(
                stream, template, table, steps, lines.starts[indices] + lines.base, lines.numbers[indices]
            )


def _values(table: Floats, field: Field, unit: str | None) -> Floats:
    values: Floats = table[field.slot] if field.slot >= 0 else np.full(table.shape[1], CONSTANTS[field.slot])
    with np.errstate(all="ignore"):
        if is_reciprocal(field.unit, unit):
            return np.where(values == 0, 0, 1 / (values * field.scale))
        return values * (field.scale * conversion(field.unit, unit))


def _in_order(parts: list[Points]) -> Points:
    first = parts[0]
    if len(parts) == 1:
        return first
    offsets = np.concatenate([part.offsets for part in parts if part.offsets is not None])
    order = np.argsort(offsets, kind="stable")
    times = None
    if any(part.times is not None for part in parts):
        times = np.concatenate([np.full(len(p), np.nan) if p.times is None else p.times for p in parts])[
            order
        ]
    return replace(
        first,
        steps=np.concatenate([part.steps for part in parts])[order],
        values=np.concatenate([part.values for part in parts])[order],
        times=times,
        offsets=offsets[order],
        lines=np.concatenate([part.lines for part in parts if part.lines is not None])[order],
    )
