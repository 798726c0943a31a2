"""Which alerts were raised or cleared since the last look, and which were already there."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from runtop.model.alert import Alert, AlertChange
from runtop.model.kinds import SEVERITY_RANK
from runtop.model.snapshot import RunSummary

_log = logging.getLogger(__name__)
_MOST_UNCOLLECTED = 10_000
# Wider than any difference of time zones: a log's own stamps may be in another.
_LONG_AGO_SECONDS = 2 * 86400.0
# An alert that is back sooner than this, at its old step, was only missing while a file was rewritten.
_BLINK_SECONDS = 3.0


class _Known(Struct, frozen=True):
    alert: Alert
    occurrence: int = 0
    gone_at: float | None = None  # monotonic; when it left the run's history, as in an overwritten log

    def is_over_by(self, alert: Alert) -> bool:
        """Whether `alert` is another incident that happens to have this one's key."""
        if self.gone_at is None:
            return False
        return alert.step != self.alert.step or time.monotonic() - self.gone_at > _BLINK_SECONDS


class News:
    def __init__(self) -> None:
        self._started = time.time()
        self._known: dict[str | None, dict[str, _Known]] = {}
        self._changes: deque[AlertChange] = deque(maxlen=_MOST_UNCOLLECTED)

    def inherit(self, run_id: str, predecessors: Iterable[str]) -> None:
        """A run that has got another id must not raise its alerts a second time."""
        for predecessor in predecessors:
            if predecessor != run_id and predecessor in self._known:
                known = self._known.setdefault(run_id, {})
                for key, theirs in self._known[predecessor].items():
                    if key not in known:
                        known[key] = theirs
                    elif theirs.alert.active and not known[key].alert.active:
                        known[key] = _Known(theirs.alert, known[key].occurrence + 1)

    def note(self, run: RunSummary | None, alerts: Iterable[Alert], is_old: Callable[[Alert], bool]) -> None:
        """`is_old` says whether an alert that is seen for the first time was there before runtop was."""
        first_look = (run.id if run else None) not in self._known
        known = self._known.setdefault(run.id if run else None, {})
        current = {alert.key: alert for alert in alerts if alert.severity != "info"}
        for key, alert in current.items():
            earlier = known.get(key)
            known[key] = _Known(alert, earlier.occurrence + earlier.is_over_by(alert) if earlier else 0)
            history = earlier is None and (is_old(alert) or (first_look and self._is_long_ago(alert)))
            if _is_news(earlier.alert if earlier else None, alert) and (alert.active or not history):
                self._tell(run, known[key], history=history)
        for key, earlier in known.items():
            if key not in current and earlier.gone_at is None:
                known[key] = _Known(
                    replace(earlier.alert, active=False), earlier.occurrence, time.monotonic()
                )
                if earlier.alert.active:
                    self._tell(run, known[key], history=False)

    def collect(self) -> tuple[AlertChange, ...]:
        changes = tuple(self._changes)
        for change in changes:
            _log.info("%s", change)
        self._changes.clear()
        return changes

    def _is_long_ago(self, alert: Alert) -> bool:
        return alert.time is not None and alert.time < self._started - _LONG_AGO_SECONDS

    def _tell(self, run: RunSummary | None, known: _Known, *, history: bool) -> None:
        run_id, name = (run.id, run.name) if run else (None, None)
        job = run.job.id if run and run.job else None
        self._changes.append(AlertChange(known.alert, run_id, name, history, job, known.occurrence))


def _is_news(earlier: Alert | None, alert: Alert) -> bool:
    if earlier is None or earlier.active != alert.active:
        return True
    return alert.active and SEVERITY_RANK[alert.severity] > SEVERITY_RANK[earlier.severity]
