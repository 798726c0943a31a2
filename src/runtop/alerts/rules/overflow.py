"""An fp16 loss scale that keeps falling. Falling now and then, and at the start, is how it works."""

import re

import numpy as np

from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Rule, Subject
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Notice, Place, Points
from runtop.model.formatting import format_value

_SCALE = re.compile(r"\b(?:loss|grad|amp|fp 16) scal(?:e|er|ing)$")
_SETTLED_STEPS = 100  # at one scale
# Halvings with no rise between them: from a settled scale, and from the start down to 1 or less.
_FROM_SETTLED, _FROM_START = 9, 14
_GROWTH_STEPS = 50  # no scaler doubles its scale sooner


class ReducedScale:
    """The series that lines about skipped steps make. They tell of each halving, but of no doubling."""

    metric = "reduced loss scale"

    def __init__(self) -> None:
        self._step = 0

    def points_of(self, notice: Notice) -> Points | None:
        try:
            scale = float(notice.detail.rstrip("."))
        except ValueError:
            return None
        place, step = notice.place, notice.place.step or 0
        values = np.array([2 * scale, scale] if step - self._step >= _GROWTH_STEPS else [scale])
        self._step = step
        steps, offsets, lines = (np.full(len(values), each or 0) for each in (step, place.offset, place.line))
        return Points(self.metric, steps, values, None, offsets, lines)


class LossScale(Rule):
    compares_levels = False

    most_metrics = 4

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return _SCALE.search(subject.key) is not None

    def forget(self) -> None:
        self._power: float | None = None
        self._changed_at = 0
        self._top = 0.0  # the power of two from which the present fall began
        self._fall_began = Place()
        self._settled = False

    def observe(self, points: Points) -> None:
        sound = np.flatnonzero((points.values > 0) & (points.values < np.inf))
        if not len(sound):
            return
        powers = np.round(np.log2(points.values[sound]))
        if self._power is None:
            self._power = self._top = float(powers[0])
            self._changed_at = int(points.steps[sound[0]])
        for change in np.flatnonzero(np.diff(powers, prepend=self._power)):
            self._change(self._power, float(powers[change]), place_of(points, int(sound[change])))

    def _change(self, before: float, power: float, place: Place) -> None:
        step = place.step or 0
        self._power, held, self._changed_at = power, step - self._changed_at, step
        if power > before:
            if not self.history.current or power >= self._top - _FROM_SETTLED / 2:
                self.history.end(step)
                self._top, self._settled = power, True
            return
        if not self._settled and held >= _SETTLED_STEPS and self._top - before < _FROM_START and power > 0:
            self._top, self._settled = before, before - power < _FROM_SETTLED
        if before == self._top:
            self._fall_began = place
        fallen = self._top - power
        if fallen >= _FROM_SETTLED if self._settled else fallen >= _FROM_START and power <= 0:
            if not self.history.current:
                message = f"loss scale falling since step {self._fall_began.step}"
                self.history.begin(Incident("overflow", "warning", self._fall_began, message))
            top, now = float(np.exp2(self._top)), float(np.exp2(power))
            detail = f"from {format_value(top)} to {format_value(now)}"
            self.history.update(detail=detail, evidence={"before": top, "after": now})
