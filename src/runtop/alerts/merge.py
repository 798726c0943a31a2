"""One event is one alert, however many files, ranks and metrics show it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from runtop.alerts.incident import Incident
from runtop.model.alert import Alert
from runtop.model.kinds import SEVERITY_RANK


def merged(incidents: Iterable[Incident]) -> Iterator[Alert]:
    """Of those that begin together, the first given speaks for the event."""
    alike: dict[str, list[Incident]] = defaultdict(list)
    for incident in incidents:
        name = " ".join(filter(None, (incident.kind, incident.topic, "info" * (incident.severity == "info"))))
        alike[name].append(incident)
    for name, group in alike.items():
        # Counted rather than dated, since a better source may arrive late and date it anew.
        number = -1
        for event in _events(group):
            number = max(number + 1, *(incident.number for incident in event))
            first = max(event, key=lambda incident: SEVERITY_RANK[incident.severity])
            active = any(incident.active for incident in event)
            yield replace(first, active=active).alert(f"{name} {number}")


def _events(group: list[Incident]) -> list[list[Incident]]:
    events: list[list[Incident]] = []
    reach = -math.inf
    for incident in sorted(group, key=_beginning):
        # One series never overlaps itself: such steps are those of a later attempt.
        if (
            not events
            or _beginning(incident) > reach
            or any(_same_rule(incident, each) for each in events[-1])
        ):
            events.append([])
            reach = -math.inf
        events[-1].append(incident)
        reach = max(reach, _end(incident))
    return sorted(events, key=lambda event: any(incident.active for incident in event))


def _beginning(incident: Incident) -> float:
    return 2.0**64 if incident.place.step is None else incident.place.step


def _end(incident: Incident) -> float:
    if incident.active:
        return math.inf
    return _beginning(incident) if incident.until is None else incident.until


def _same_rule(one: Incident, other: Incident) -> bool:
    same_series = (one.file, one.metric, one.place.rank) == (other.file, other.metric, other.place.rank)
    return (
        same_series
        and one.metric is not None
        and not (one.active and other.active)
        and one.number != other.number
    )
