"""What every rule is: it watches one series, and afterwards reports on a whole run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from runtop.alerts.incident import Incident
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Points
from runtop.model.kinds import Role

if TYPE_CHECKING:
    from runtop.alerts.case import Case

INCIDENTS_KEPT = 20  # by each rule, for each series


class Subject(Struct, frozen=True):
    """The series that a rule watches."""

    file: str
    metric: str
    key: str  # its `series_key`
    role: Role | None = None
    rank: int | None = None
    unit: str | None = None
    from_bar: bool = False


class History:
    """The first incident and the latest ones, of which only the last can be active."""

    def __init__(self, subject: Subject) -> None:
        self.incidents: list[Incident] = []
        self.raised = 0
        self._subject = subject

    @property
    def current(self) -> Incident | None:
        return self.incidents[-1] if self.incidents and self.incidents[-1].active else None

    def begin(self, incident: Incident) -> None:
        subject = self._subject
        self.incidents.append(replace(incident, metric=subject.metric, file=subject.file, number=self.raised))
        self.raised += 1
        if len(self.incidents) > INCIDENTS_KEPT:
            del self.incidents[1]

    def update(self, **changes: Any) -> None:
        self.incidents[-1] = replace(self.incidents[-1], **changes)

    def end(self, step: int | None) -> None:
        if self.current:
            self.update(active=False, until=step)


class Rule(ABC):
    """A rule's findings never depend on how the points were cut into batches, and its state is bounded."""

    most_metrics: ClassVar[int] = 64  # of those that one file offers it
    compares_levels: ClassVar[bool] = True  # and so starts afresh with each task or round

    def __init__(self, subject: Subject, settings: AlertSettings) -> None:
        self.subject = subject
        self.settings = settings
        self.history = History(subject)
        self.forget()

    @classmethod
    @abstractmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool: ...

    @classmethod
    def watching(cls, subject: Subject, settings: AlertSettings) -> list[Self]:
        return [cls(subject, settings)] if cls.applies_to(subject, settings) else []

    @abstractmethod
    def forget(self) -> None:
        """Start learning the series afresh."""

    @abstractmethod
    def observe(self, points: Points) -> None:
        """Take the next points of one attempt."""

    def restart(self, last_step: int) -> None:
        """The steps have gone back: what was wrong after the checkpoint has been undone."""
        self.history.end(last_step)
        self.forget()

    @classmethod
    def report(cls, case: Case) -> Iterable[Incident]:
        """What the rule makes of a run, once it can see all its files and series."""
        return (incident for rule in case.rules(cls) for incident in rule.history.incidents)
