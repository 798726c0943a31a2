"""Decides which alerts leave runtop, and hands each to every destination once."""

import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence

from runtop.model.alert import AlertChange
from runtop.model.kinds import SEVERITY_RANK, Severity
from runtop.model.options import UsageError
from runtop.model.snapshot import Problem
from runtop.notify.courier import Courier, Pace
from runtop.notify.destination import Destination
from runtop.notify.hook import Hook

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]{0,31})://", re.IGNORECASE)
_MOST_REMEMBERED = 100_000


class Notifier:
    def __init__(
        self,
        urls: Sequence[str],
        commands: Sequence[str],
        threshold: Severity,
        on_problems: Callable[[Sequence[Problem]], None],
        pace: Pace | None = None,
    ) -> None:
        """`on_problems` gets all current failures whenever they change, on another thread."""
        destinations = [*map(_destination, dict.fromkeys(urls)), *map(Hook, dict.fromkeys(commands))]
        self._threshold = SEVERITY_RANK[threshold]
        self._on_problems = on_problems
        self._pace = pace or Pace()
        self._reporting = threading.Lock()
        self._remembering = threading.Lock()
        self._incidents: dict[tuple[str | None, str, int], None] = {}  # the oldest first
        self._couriers = [Courier(each, self._pace, self._report) for each in destinations]

    def send(self, change: AlertChange) -> None:
        alert = change.alert
        if not self._couriers or not alert.active or SEVERITY_RANK[alert.severity] < self._threshold:
            return
        if not alert.by_user and self._is_new(change) and not change.history:
            for courier in self._couriers:
                courier.send(change)

    def close(self) -> None:
        deadline = time.monotonic() + self._pace.closing
        for courier in self._couriers:
            courier.hurry()
        for courier in self._couriers:
            courier.wait(deadline)

    def _is_new(self, change: AlertChange) -> bool:
        incident = change.run, change.alert.key, change.occurrence
        with self._remembering:
            if incident in self._incidents:
                return False
            if len(self._incidents) >= _MOST_REMEMBERED:
                del self._incidents[next(iter(self._incidents))]
            self._incidents[incident] = None
        return True

    def _report(self) -> None:
        totals, seen = Counter(courier.label for courier in self._couriers), Counter[str]()
        with self._reporting:
            problems = []
            for courier in self._couriers:
                seen[courier.label] += 1
                number = f" #{seen[courier.label]}" if totals[courier.label] > 1 else ""
                if failure := courier.failure:
                    problems.append(Problem(courier.label + number, failure))
            self._on_problems(problems)


def _destination(url: str) -> Destination:
    """urllib and Apprise are imported only for those who use them."""
    if not (match := _SCHEME.match(url := url.strip())):
        raise UsageError("--notify needs a URL, such as https://HOST/PATH or ntfy://TOPIC")
    if (scheme := match[1].lower()) in ("http", "https"):
        from runtop.notify.webhook import Webhook

        return Webhook(url)
    from runtop.notify.service import Service

    return Service(url, scheme)
