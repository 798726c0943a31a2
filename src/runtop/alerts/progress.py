"""How far the training in one file has come, and when it was busy with something else."""

from collections import deque

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from runtop.alerts.arrays import any_true
from runtop.alerts.incident import place_of
from runtop.model.batch import Notice, Place, Points

_BUSY_STEPS_KEPT = 1024
_POINTS_BETWEEN_RESTARTS = 8


class Position(Struct, frozen=True):
    """The newest point of a series."""

    file: str
    place: Place
    value: float
    count: int
    stride: int  # steps between its last two points


class Cursor:
    """Follows one series, and finds where its steps go back."""

    def __init__(self, file: str) -> None:
        self.position: Position | None = None
        self.went_back: tuple[Place, int] | None = None  # where it last did, and from which step
        self._file = file
        self._since_going_back = 1 << 40

    def stages_in(self, points: Points, stages: list[int]) -> list[tuple[int, int]]:
        """Like `restarts_in`, and to be called before it, for the stages that begin at these offsets."""
        if points.offsets is None:
            return []
        last = self.position.place if self.position else place_of(points, 0)
        passed = np.searchsorted(stages, np.concatenate(([last.offset], points.offsets)), "right")
        firsts = np.flatnonzero(np.diff(passed) > 0).tolist()
        return [(at, int(points.steps[at - 1]) if at else last.step or 0) for at in firsts]

    def restarts_in(self, points: Points) -> list[tuple[int, int]]:
        """The index of each first point of a new attempt, and the step that the old one had reached."""
        steps, last = points.steps, self.position
        previous = int(steps[0]) if last is None else last.place.step or 0
        found = []
        if steps[0] < previous or (len(steps) > 1 and any_true(steps[1:] < steps[:-1])):
            before = np.concatenate(([previous], steps[:-1]))
            backs = np.flatnonzero(steps < before)
            # Steps that keep going back are jumbled lines, not restarts.
            restarts = backs[np.diff(backs, prepend=-self._since_going_back) >= _POINTS_BETWEEN_RESTARTS]
            found = [(int(index), int(before[index])) for index in restarts]
            self.went_back = place_of(points, int(backs[-1])), int(before[backs[-1]])
            self._since_going_back = -int(backs[-1])
        self._since_going_back += len(steps)
        stride = int(steps[-1]) - (int(steps[-2]) if len(steps) > 1 else previous)
        count = len(steps) + (last.count if last else 0)
        self.position = Position(
            self._file, place_of(points, -1), float(points.values[-1]), count, max(stride, 1)
        )
        return found


class Steps:
    """The latest steps at which something happened."""

    def __init__(self) -> None:
        self.count = 0
        self._steps: deque[int] = deque(maxlen=_BUSY_STEPS_KEPT)

    def add(self, steps: list[int]) -> None:
        for step in steps:
            if not self._steps or step != self._steps[-1]:
                self._steps.append(step)
                self.count += 1

    def add_points(self, points: Points) -> None:
        steps = points.steps
        distinct = steps[
            np.concatenate(([not self._steps or steps[0] != self._steps[-1]], steps[1:] != steps[:-1]))
        ]
        self.count += len(distinct)
        self._steps.extend(distinct[-_BUSY_STEPS_KEPT:].tolist())

    def any_within(self, first: int, last: int) -> bool:
        """True also for steps too old to be remembered."""
        forgotten = self.count > len(self._steps) and last < self._steps[0]
        return forgotten or any(first <= step <= last for step in self._steps)


class Doings:
    """What the job last said that it was doing."""

    def __init__(self) -> None:
        self.busy = Steps()  # evaluating or saving
        self.interrupted = Steps()  # failing or resuming
        self.last_busy: Place | None = None
        self.finished: Place | None = None
        self.resumed: Place | None = None

    def note(self, notice: Notice) -> None:
        place = replace(notice.place, rank=None)
        steps = [] if place.step is None else [place.step]
        if notice.kind in ("evaluating", "checkpoint"):
            self.last_busy = place
            self.busy.add(steps)
        elif notice.kind == "finished":
            self.finished = place
        elif notice.kind == "resumed":
            self.resumed, self.finished = place, None
        if notice.kind == "resumed" or notice.fatal:
            self.interrupted.add(steps)
