"""How often a run writes."""

from msgspec import Struct

from runtop.alerts.arrays import median_of
from runtop.alerts.case import Case
from runtop.alerts.rules.gaps import Gaps
from runtop.model.roles import SECONDS_IN

_FEWEST_GAPS = 4
_LONGEST_BELIEVED_SECONDS = 1800.0  # past this, a printed step time is more likely a total


class Pace(Struct, frozen=True):
    usual: float | None  # seconds between writes
    longest: float

    @property
    def patience(self) -> float:
        """How long the next line may take before its absence means anything."""
        return min(max(2 * (self.usual or 0), 2.0), 60.0)


def pace_of(case: Case) -> Pace:
    """The slower of what the stamps say and what was seen: a buffered log arrives in bursts."""
    seen, stamps = case.context.arrival_gaps, Gaps.leading(case)
    usual = [median_of(seen)] if len(seen) >= _FEWEST_GAPS else []
    if stamps and stamps.usual is not None:
        usual.append(stamps.usual)
    elif (printed := _printed_interval(case)) is not None:
        usual.append(printed)
    stalls = [each.evidence["seconds"] for each in Gaps.report(case)]
    pauses = [pause for pause in stamps.pauses if pause not in stalls] if stamps else []
    return Pace(max(usual, default=None), max((*seen, *pauses), default=0.0))


def _printed_interval(case: Case) -> float | None:
    for judge in case.judges:
        for subject, position in judge.positions():
            if subject.role == "step_time" and subject.unit in SECONDS_IN and position.count >= _FEWEST_GAPS:
                seconds = position.value * SECONDS_IN[subject.unit]
                if 0 < seconds * position.stride < _LONGEST_BELIEVED_SECONDS:
                    return seconds * position.stride
    return None
