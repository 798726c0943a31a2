"""Logs as pandas data frames."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from runtop.config_file import load_config
from runtop.model.kinds import Fact, State
from runtop.model.options import Options, UsageError
from runtop.model.view import View
from runtop.monitor.once import read_everything
from runtop.tables.points import joined, points_of
from runtop.tables.wide import widen


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """One training job, as `read` found it. The attributes are those of `runtop check --json`."""

    id: str
    name: str
    state: State
    step: int | None
    total_steps: int | None
    metrics: tuple[str, ...]
    """The names of its series, the most important first."""
    files: tuple[str, ...] = field(repr=False)
    facts: dict[str, Fact] = field(repr=False)
    alerts: tuple[dict[str, Any], ...] = field(repr=False)
    _points: pd.DataFrame = field(repr=False)

    def to_frame(self, *, wide: bool = False) -> pd.DataFrame:
        """Every point, as `runtop export` gives them.

        The columns are `run`, `metric` and `role` (strings), `step` (int64), and `time` (Unix seconds,
        NaN if unknown) and `value` (float64). With `wide` there is one row a step: `run`, `step`, `time`
        and a float64 column for each metric, NaN where it was not logged.
        """
        return widen(self._points, self._points["value"]) if wide else self._points.copy()


def read(path: str | os.PathLike[str], *, config: str | os.PathLike[str] | None = None) -> list[Run]:
    """The runs in a local file or folder.

    `config` names a configuration file; the user's own is the default. Raises OSError if `path` cannot be
    read and ValueError for a bad configuration, and warns of each file that had to be skipped.
    """
    try:
        settings = load_config(None if config is None else os.path.expanduser(config))
    except UsageError as error:
        raise ValueError(str(error)) from None
    os.stat(root := os.path.expanduser(path))
    try:
        with read_everything(Options((root,), follow=False, config=settings), exact=True) as monitor:
            snapshot = monitor.snapshot(View(all_details=True))
            points = {run.id: joined(points_of(run)) for run in monitor.runs}
    except UsageError as error:
        raise OSError(str(error)) from None
    for problem in snapshot.skipped:
        warnings.warn(f"{problem.path}: {problem.reason}", stacklevel=2)
    return [
        Run(
            id=summary.id,
            name=summary.name,
            state=summary.state,
            step=summary.step,
            total_steps=summary.total_steps,
            metrics=tuple(metric.name for metric in detail.metrics),
            files=detail.files,
            facts=detail.facts,
            alerts=tuple(alert.as_json() for alert in detail.alerts),
            _points=points[summary.id],
        )
        for summary, detail in zip(snapshot.runs, snapshot.details, strict=True)
    ]
