"""A run that has become slower, by the best measure of speed that its logs offer."""

from collections.abc import Iterator

from msgspec.structs import replace

from runtop.alerts.case import Case
from runtop.alerts.incident import Incident
from runtop.alerts.rule import Rule, Subject
from runtop.alerts.rules.slowdown import Slowdown
from runtop.alerts.rules.speeds import ENOUGH_POINTS, TICK_SECONDS, Differenced, PrintedSpeed
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Points
from runtop.model.formatting import format_value
from runtop.model.roles import SECONDS_IN

ARRIVAL = "(arrival)"  # the series of when runtop saw each step, for a log without timestamps
_COARSE_TICK_SECONDS = 8.0  # for stamps in whole seconds


class ClockSpeed(Rule):
    """Steps a second, from the timestamps."""

    most_metrics = 3

    def __init__(self, subject: Subject, settings: AlertSettings) -> None:
        super().__init__(subject, settings)
        self.clock = Differenced(replace(subject, from_bar=False), settings)
        if subject.metric == ARRIVAL:  # each of its points already stands for seconds of steps
            self.clock.slowdown.fewest_points = 4

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.role in ("loss", "reward") or subject.metric == ARRIVAL

    def forget(self) -> None:
        self._tick = 0.0

    def restart(self, last_step: int) -> None:
        self.clock.restart(last_step)

    def observe(self, points: Points) -> None:
        if points.times is not None:
            self._tick = self._tick or (_COARSE_TICK_SECONDS if points.times[0] % 1 == 0 else TICK_SECONDS)
            self.clock.observe(points, points.times, self._tick)

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        """One measure speaks for the run: several would tell of one slowdown several times."""
        measures: list[tuple[int, Slowdown, bool]] = []
        for printed in case.rules(PrintedSpeed):
            if reading := printed.reading:
                subject = printed.subject
                preference = (
                    4 if subject.from_bar else 2 if printed.is_total else subject.role != "throughput"
                )
                measures.append((preference, reading, not printed.is_total))
        measures += [
            (5 if rule.subject.metric == ARRIVAL else 3, rule.clock.slowdown, False)
            for rule in case.rules(cls)
        ]
        if not measures:
            return
        longest = max(reading.count for _, reading, _ in measures)
        enough = min(ENOUGH_POINTS, longest)
        _, best, as_printed = min(
            measures, key=lambda each: (each[1].count < enough, each[1].subject.rank or 0, each[0])
        )
        yield from (_worded(incident, best.subject, as_printed) for incident in best.history.incidents)


def _worded(incident: Incident, subject: Subject, as_printed: bool) -> Incident:
    before, after = incident.evidence["before"], incident.evidence["after"]
    assert isinstance(before, float) and isinstance(after, float)
    percent = min(round(100 * (1 - before / after)), 99)
    name = subject.metric if as_printed else "steps/s"
    if not as_printed:
        unit = SECONDS_IN.get(subject.unit or "s", 1.0) if subject.role in ("step_time", None) else 1.0
        before, after = 1 / (before * unit), 1 / (after * unit)
    elif subject.role == "throughput":
        before, after = 1 / before, 1 / after
    return replace(
        incident,
        metric=name,
        message=f"throughput down {percent}% at step {incident.place.step}",
        detail=f"{name} {format_value(before)} to {format_value(after)}",
        evidence=incident.evidence | {"before": before, "after": after, "percent": percent},
    )
