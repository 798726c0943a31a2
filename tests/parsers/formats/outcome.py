"""What a parser's batches come to, in a form that can be compared."""

import random
from dataclasses import dataclass, field, replace

import numpy as np

from runtop.model.config import Config
from runtop.parsers.detect import AutoParser


@dataclass
class Run:
    name: str | None = None
    points: dict = field(default_factory=dict)  # by metric: step, then value, time, offset and line as text
    facts: dict = field(default_factory=dict)
    notices: list = field(default_factory=list)
    total_steps: int | None = None
    console: bytes = b""

    def series(self, metric):
        return [(step, value if value == "nan" else float(value)) for step, value, *_ in self.points[metric]]

    def column(self, metric, name):
        return [float(point[("time", "offset", "line").index(name) + 2]) for point in self.points[metric]]

    @property
    def all_series(self):
        return {metric: self.series(metric) for metric in self.points}


@dataclass
class Outcome:
    runs: dict = field(default_factory=dict)
    problems: list = field(default_factory=list)

    @property
    def run(self):
        (only,) = self.runs.values()
        return only

    def add(self, batches):
        for batch in batches:
            if batch.replaces:
                self.runs.pop(batch.run, None)
            run = self.runs.setdefault(batch.run, Run())
            if batch.purge_from is not None:
                for points in run.points.values():
                    points[:] = [point for point in points if point[0] < batch.purge_from]
            assert len({(points.metric, points.rank) for points in batch.points}) == len(batch.points)
            for points in batch.points:
                assert len(points)
                assert points.steps.dtype == np.int64
                columns = (points.values, points.times, points.offsets, points.lines)
                texts = [["nan"] * len(points) if c is None else map(repr, c.tolist()) for c in columns]
                metric = f"{points.metric}@{points.rank}" if points.rank else points.metric
                run.points.setdefault(metric, []).extend(zip(points.steps.tolist(), *texts, strict=True))
            run.name = batch.name or run.name
            run.facts |= batch.facts
            run.notices = sorted(run.notices + batch.notices, key=lambda notice: notice.place.offset)
            if batch.total_steps is not None:
                run.total_steps = batch.total_steps or None
            run.console += batch.console
            self.problems += batch.problems
        return self

    def comparable(self):
        """Without what says nothing, and with NaN equal to itself."""
        runs = {}
        for key, run in self.runs.items():
            points = {metric: series for metric, series in run.points.items() if series}
            facts = {name: repr(value) for name, value in run.facts.items()}
            if (said := replace(run, points=points, facts=facts)) != Run():
                runs[key] = said
        return runs, sorted(self.problems)


def read(path, *pieces, ended=True):
    parser, outcome = AutoParser(path, Config()), Outcome()
    for piece in pieces:
        outcome.add(parser.feed(piece.encode() if isinstance(piece, str) else piece))
        parser.pending(ended=True)  # must change nothing
    return outcome.add(parser.pending(ended=ended))


def cut(data, seed):
    """Pieces of one byte, a few, or most of the whole."""
    chance, pieces = random.Random(seed), []
    while data:
        size = chance.randint(1, chance.choice([1, 9, 1 + len(data) // 20, 1 + len(data) // 2]))
        pieces.append(data[:size])
        data = data[size:]
    return pieces


def assert_any_split_agrees(path, data, seeds=range(4)):
    whole = read(path, data)
    assert any(run.points for run in whole.runs.values())
    for seed in seeds:
        assert read(path, *cut(data, seed)) == whole
    return whole
