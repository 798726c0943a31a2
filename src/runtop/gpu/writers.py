"""Follow the writers of the logs, searching /proc as seldom as will do."""

import os
import time
from collections.abc import Collection, Container, Sequence

from msgspec import Struct

from runtop.gpu.attribution import Family
from runtop.gpu.holders import Hold, Survey, openers
from runtop.gpu.procfs import Process
from runtop.model.machine import Gpu

_FIRST_RETRY = 2.0  # seconds before looking again for the writer of a growing file
_LAST_RETRY = 120.0  # it may be on another host for good
_ROUTINE_SHARE = 0.001  # of a core, for searches that have failed before
_URGENT_SHARE = 0.02  # for a new file, or one whose writers just left


class Writer(Struct, frozen=True):
    alive: bool
    gpus: tuple[str, ...] = ()  # UUIDs


class _Log:
    def __init__(self, path: str) -> None:
        self.path = path
        self.urgent = True  # a search is owed before anything more can be said
        self.is_dormant = False  # sought in vain, and no writer is known
        self._holds: list[Hold] = []
        self._family: Family | None = None
        self._former: set[Process] = set()  # those that held it when it last changed
        self._openers: set[Process] = set()
        self._stamp: tuple[int, int] | None = None
        self._grew = False
        self._retry = _FIRST_RETRY
        self._search_due = 0.0
        self._stat_due = 0.0

    def wants_search(self, now: float) -> bool:
        if self._holds:
            while self._holds and not self._holds[-1].lasts:  # one that lasts is proof enough
                self._holds.pop()
            self.urgent = not self._holds
        elif not (self.urgent or self._grew) and (self._former or now >= self._stat_due):
            self._stat_due = now + min(self._retry, 10.0)
            if _stamp(self.path) != self._stamp:  # somebody unknown wrote it
                self.urgent = bool(self._former)
                self._grew = True
                self._former, self._openers = set(), set()
        return self.urgent or (self._grew and now >= self._search_due)

    def learn(self, survey: Survey, now: float) -> None:
        holds = survey.holds(self.path)
        self._openers |= openers(holds)
        self._holds = [hold for hold in holds if hold.process not in self._openers]
        self._stamp = _stamp(self.path)
        self.urgent = self._grew = False
        self.is_dormant = not self._holds and not self._former
        if self._holds:
            self._former = {hold.process for hold in self._holds}
            self._family = Family.of(self._former)
            self._retry = _FIRST_RETRY
        else:
            self._search_due = now + self._retry
            self._retry = min(2 * self._retry, _LAST_RETRY)

    def writer(self, gpus: Sequence[Gpu]) -> Writer | None:
        if self._holds and self._family:
            return Writer(True, self._family.gpus(gpus))
        # One that closed the file and lives may open it again.
        if self._former and not self.urgent and not any(process.alive for process in self._former):
            return Writer(False)
        return None


class Writers:
    def __init__(self) -> None:
        self._logs: dict[str, _Log] = {}
        self._searched = 0.0
        self._cost = 0.0  # CPU seconds of the last search

    @property
    def owes_search(self) -> bool:
        return any(log.urgent for log in self._logs.values())

    def update(
        self,
        paths: Collection[str],
        gpus: Sequence[Gpu],
        now: float,
        *,
        hurry: bool = False,
        changed: Container[str] | None = None,
    ) -> dict[str, Writer]:
        """The writers that are known. `now` is monotonic; `hurry` lifts the limit on the cost.

        A caller that watches the files anyway says which have `changed`, and so spares the others a `stat`.
        """
        if self._logs.keys() != paths:
            self._logs = {path: self._logs.get(path) or _Log(path) for path in paths}
        lively = [
            log
            for path, log in self._logs.items()
            if not log.is_dormant or changed is None or path in changed
        ]
        wanted = [log for log in lively if log.wants_search(now)]
        share = _URGENT_SHARE if any(log.urgent for log in wanted) else _ROUTINE_SHARE
        if wanted and (hurry or now >= self._searched + self._cost / share):
            began = time.thread_time()
            survey = Survey([log.path for log in wanted])
            for log in wanted:
                log.learn(survey, now)
            self._searched, self._cost = now, time.thread_time() - began
        return {log.path: writer for log in lively if (writer := log.writer(gpus))}


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
