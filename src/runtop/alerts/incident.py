"""What one rule has seen in one file. Incidents that are the same event become one alert."""

import math

from msgspec import Struct

from runtop.model.alert import Alert
from runtop.model.batch import Place, Points
from runtop.model.kinds import AlertKind, Fact, Severity


class Incident(Struct, frozen=True):
    kind: AlertKind
    severity: Severity
    place: Place  # where it began
    message: str
    detail: str = ""
    evidence: dict[str, Fact] = {}
    metric: str | None = None
    file: str | None = None
    active: bool = True
    until: int | None = None  # the step at which it ended
    number: int = 0  # how many its rule had raised before it
    topic: str = ""  # incidents of one kind are the same event only if this agrees too
    by_user: bool = False

    def alert(self, key: str) -> Alert:
        place = self.place
        return Alert(
            key,
            self.kind,
            self.severity,
            self.active,
            self.message,
            metric=self.metric,
            step=place.step,
            time=place.time,
            file=self.file,
            line=place.line,
            offset=place.offset if place.offset or place.line else None,
            rank=place.rank,
            detail=self.detail,
            evidence=self.evidence,
            by_user=self.by_user,
        )


def place_of(points: Points, index: int) -> Place:
    time = math.nan if points.times is None else float(points.times[index])
    return Place(
        0 if points.offsets is None else int(points.offsets[index]),
        None if points.lines is None else int(points.lines[index]) or None,
        int(points.steps[index]),
        None if math.isnan(time) else time,
        points.rank,
    )


def at_step(step: int | None) -> str:
    return "" if step is None else f" at step {step}"
