"""A stall that only the clock saw leaves no trace in the log, so it is remembered here."""

from msgspec.structs import replace

from runtop.model.alert import Alert

_KEPT = 20


class PastStalls:
    """One for each run."""

    def __init__(self) -> None:
        self._seen: dict[str, Alert] = {}

    def added_to(self, alerts: tuple[Alert, ...]) -> tuple[Alert, ...]:
        for alert in alerts:
            if alert.kind == "stall" and alert.active:
                self._seen[alert.key] = replace(alert, active=False)
        if len(self._seen) > _KEPT:
            del self._seen[next(iter(self._seen))]
        present = {alert.key for alert in alerts}
        return (*(stall for key, stall in self._seen.items() if key not in present), *alerts)
