"""The files in a run's folder under `mlruns`: one for each metric and parameter, and `meta.yaml`."""

import copy

from runtop.model.batch import Batch, Format, Place
from runtop.parsers.facts import fact_from_text
from runtop.parsers.limits import MAX_ROW_BYTES
from runtop.parsers.mlflow.status import ending_of
from runtop.parsers.problems import Problems
from runtop.parsers.reader import Reader
from runtop.parsers.recording import Recording
from runtop.parsers.settings import SmallFileParser, yaml_settings


def parser_for(part: str) -> Reader:
    """`part` is the file's path within the run's folder."""
    kind, _, name = part.partition("/")
    if kind == "metrics":
        return MetricParser(name)
    if kind == "params":
        return SmallFileParser(Format.MLFLOW, lambda text: Batch(facts={name: fact_from_text(text)}))
    return SmallFileParser(Format.MLFLOW, _read_meta)


def _read_meta(text: str) -> Batch:
    meta = yaml_settings(text)
    name, ended = meta.get("run_name"), meta.get("end_time")
    place = Place(time=ended / 1000 if isinstance(ended, int) else None)
    return Batch(name=str(name) if name else None, notices=ending_of(str(meta.get("status")), place))


class MetricParser:
    """Lines of milliseconds, value and step."""

    format = Format.MLFLOW

    def __init__(self, metric: str) -> None:
        self.metric = metric
        self._recording = Recording()
        self._problems = Problems()
        self._rest = b""
        self._offset = 0  # of `_rest`
        self._dropped = 0  # bytes of an overlong `_rest`

    def feed(self, data: bytes) -> list[Batch]:
        *lines, rest = (self._rest + data).split(b"\n")
        for line in lines:
            self._read(line)
            self._offset += len(line) + self._dropped + 1
            self._dropped = 0
        self._rest = rest[:MAX_ROW_BYTES]
        self._dropped += len(rest) - len(self._rest)
        return self._problems.added_to(self._recording.take())

    def pending(self, *, ended: bool) -> list[Batch]:
        return copy.deepcopy(self).feed(b"\n") if ended and len(self._rest.split()) > 2 else []

    def explain(self) -> list[str]:
        return [f"MLflow's file of the metric {self.metric}"]

    def _read(self, line: bytes) -> None:
        if not (fields := line.split()):
            return
        try:
            step = int(fields[2]) if len(fields) > 2 else 0
            self._recording.add_point(
                self.metric, step, float(fields[1]), float(fields[0]) / 1000, self._offset
            )
        except (ValueError, IndexError):
            self._problems.report(
                "line", f"the line at offset {self._offset} is not a time, a value and a step"
            )
