"""What a reader could not read, said once and not without end."""

from collections.abc import Hashable

from runtop.model.batch import Batch
from runtop.parsers.limits import MAX_PROBLEMS


class Problems:
    def __init__(self) -> None:
        self._causes: set[Hashable] = set()
        self._unsaid: list[str] = []

    def report(self, cause: Hashable, message: str) -> None:
        if cause not in self._causes and len(self._causes) < MAX_PROBLEMS:
            self._causes.add(cause)
            self._unsaid.append(message)

    def added_to(self, batches: list[Batch], run: str = "") -> list[Batch]:
        if self._unsaid:
            batches = batches or [Batch(run)]
            # A new list, since a copy of the batch may share the old one.
            batches[-1].problems = batches[-1].problems + self._unsaid
            self._unsaid = []
        return batches
