"""The history of alerts whose causes come and go."""

from collections.abc import Iterable

from msgspec.structs import replace

from runtop.model.alert import Alert

_CLEARED_KEPT = 20


class Incidents:
    """A cause that stays is one alert, dated to its start. One that comes back is another."""

    def __init__(self) -> None:
        self.alerts: tuple[Alert, ...] = ()
        self._open: dict[str, Alert] = {}
        self._count = 0

    def update(self, holding: Iterable[Alert]) -> None:
        """`holding` are the alerts that are true now, each keyed by its cause."""
        earlier, self._open = self._open, {}
        for alert in holding:
            if first := earlier.pop(alert.key, None):
                self._open[alert.key] = replace(alert, key=first.key, time=first.time)
            else:
                self._count += 1
                self._open[alert.key] = replace(alert, key=f"{alert.key} {self._count}")
        cleared = [alert for alert in self.alerts if not alert.active]
        cleared += [replace(alert, active=False) for alert in earlier.values()]
        self.alerts = (*cleared[-_CLEARED_KEPT:], *self._open.values())
