"""What a parser makes of a block of bytes."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, Protocol, TypeAlias

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from runtop.model.kinds import Fact, Role

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

NoticeKind = Literal[
    # Trouble, named as the alert that it may become.
    "oom",
    "comm_error",
    "device_error",
    "disk_full",
    "killed",
    "crash",
    "nonfinite",
    "overflow",
    "custom",
    # What the job says that it is doing.
    "evaluating",
    "checkpoint",
    "resumed",
    "finished",
]


class Format(IntEnum):
    """Kinds of source, the most exact first: the rank that settles who supplies a shared series."""

    JSON = 1
    CSV = 2
    WANDB = 3
    MLFLOW = 4
    TRACKIO = 5
    TENSORBOARD = 6
    TEXT = 7


class Points(Struct, frozen=True):
    """New points of one series, in the order logged. The arrays are equally long and not empty.

    Steps that go back mean a resume. Offsets and lines count from the first byte that the parser was fed.
    """

    metric: str
    steps: Ints
    values: Floats
    times: Floats | None = None  # Unix seconds; NaN where a point has none
    offsets: Ints | None = None  # of the start of each point's line or record
    lines: Ints | None = None  # from 1, counting "\n" only
    unit: str | None = None
    rank: int | None = None  # None is taken as rank 0
    role: Role | None = None  # a parser sets it only where the name alone would mislead
    derived_steps: bool = False  # counted by the parser, so not comparable with another file's
    from_bar: bool = False  # a progress bar's smoothed rate or postfix

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice) -> Points:
        return Points(
            self.metric,
            self.steps[part],
            self.values[part],
            None if self.times is None else self.times[part],
            None if self.offsets is None else self.offsets[part],
            None if self.lines is None else self.lines[part],
            self.unit,
            self.rank,
            self.role,
            self.derived_steps,
            self.from_bar,
        )

    def with_values(self, values: Floats) -> Points:
        """Only the columns and the rank carry over, since the rest described the old values."""
        return Points(self.metric, self.steps, values, self.times, self.offsets, self.lines, rank=self.rank)


class Place(Struct, frozen=True):
    """Where in a log something was said, and how far the run had come by then."""

    offset: int = 0
    line: int | None = None
    step: int | None = None
    time: float | None = None
    rank: int | None = None


class Notice(Struct, frozen=True):
    """A line that tells of trouble, or of what the job is doing."""

    kind: NoticeKind
    text: str
    place: Place = Place()
    detail: str = ""  # tells notices of one kind apart: a custom rule's name, a signal, "host" for an OOM
    fatal: bool = False  # a process is known to have died of it
    echo: bool = False  # most likely the effect of an earlier failure: a launcher's report, a lost peer
    custom: str = ""  # the name of a custom rule that the line matches as well


class Batch(Struct):
    """What one stretch of a source says about one run. `purge_from` applies before the rest."""

    run: str = ""  # tells apart the runs of one source; never changes as the source grows
    name: str | None = None  # what the source calls this run; the latest wins
    points: list[Points] = field(default_factory=list)  # at most one per metric and rank
    notices: list[Notice] = field(default_factory=list)
    facts: dict[str, Fact] = field(default_factory=dict)
    step: int | None = None  # how far the run is, where a counter or bar is ahead of the points
    total_steps: int | None = None  # 0 takes back an earlier total
    eta_seconds: float | None = None  # where the log prints one for the whole run; 0 takes it back
    purge_from: int | None = None  # forget earlier-read points at or past this step
    replaces: bool = False  # a fresh reading of a rewritten document: forget all earlier batches of this run
    console: bytes = b""  # console output captured inside a binary source
    problems: list[str] = field(default_factory=list)  # what could not be read, and why; each said once
    stages: list[int] = field(default_factory=list)  # the offsets at which another task or round begins


class Parser(Protocol):
    """Reads one stream. How the bytes are cut into blocks never changes the result."""

    @property
    def format(self) -> Format: ...

    def feed(self, data: bytes) -> list[Batch]:
        """Take the next bytes and return what is now certain."""

    def pending(self, *, ended: bool) -> list[Batch]:
        """What is still held back, such as a bar's last redraw. Changes nothing.

        With `ended`, no more bytes are expected, so a last line without a newline counts if it looks whole.
        """


class UnreadableError(Exception):
    """The rest of a source cannot be read. The message gives the cause; the caller adds the path."""


class NotALogError(UnreadableError):
    """Weights, images, source code and the like: passed over without complaint."""
