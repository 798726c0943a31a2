"""Which alerts were raised or cleared since the last look, and which were already there."""

import logging
import time
from collections import deque
from collections.abc import Iterable

from msgspec.structs import replace

from runtop.model.alert import Alert, AlertChange
from runtop.model.kinds import SEVERITY_RANK
from runtop.model.snapshot import RunSummary

_log = logging.getLogger(__name__)
_MOST_UNCOLLECTED = 10_000
# Wider than any difference of time zones: a log's own stamps may be in another.
_LONG_AGO_SECONDS = 2 * 86400.0


class News:
    def __init__(self) -> None:
        self._started = time.time()
        self._known: dict[str | None, dict[str, Alert]] = {}
        self._changes: deque[AlertChange] = deque(maxlen=_MOST_UNCOLLECTED)

    def inherit(self, run_id: str, predecessors: Iterable[str]) -> None:
        """A run that has got another id must not raise its alerts a second time."""
        for predecessor in predecessors:
            if predecessor != run_id and predecessor in self._known:
                self._known[run_id] = self._known[predecessor] | self._known.get(run_id, {})

    def note(
        self, run: RunSummary | None, alerts: Iterable[Alert], *, written_before_start: bool = False
    ) -> None:
        """`written_before_start` says that what has just been read was there before runtop was."""
        run_id = run.id if run else None
        first_look = run_id not in self._known
        known = self._known.setdefault(run_id, {})
        current = {alert.key: alert for alert in alerts if alert.severity != "info"}
        for key, alert in current.items():
            earlier = known.get(key)
            long_ago = (
                first_look and alert.time is not None and alert.time < self._started - _LONG_AGO_SECONDS
            )
            history = earlier is None and (written_before_start or long_ago)
            if _is_news(earlier, alert) and (alert.active or not history):
                job = run.job.id if run and run.job else None
                self._changes.append(AlertChange(alert, run_id, run.name if run else None, history, job))
        for key in known.keys() - current.keys():
            if known[key].active:
                known[key] = replace(known[key], active=False)
                self._changes.append(AlertChange(known[key], run_id, run.name if run else None))
        known.update(current)

    def collect(self) -> tuple[AlertChange, ...]:
        changes = tuple(self._changes)
        for change in changes:
            _log.info("%s", change)
        self._changes.clear()
        return changes


def _is_news(earlier: Alert | None, alert: Alert) -> bool:
    if earlier is None or earlier.active != alert.active:
        return True
    return alert.active and SEVERITY_RANK[alert.severity] > SEVERITY_RANK[earlier.severity]
