"""What a courier needs of a place that alerts go to."""

from typing import Protocol

from runtop.notify.message import Message


class DeliveryError(Exception):
    """Its text is shown, so it never holds a part of the URL."""

    def __init__(self, reason: str, *, retry: bool = False, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry = retry
        self.retry_after = retry_after  # seconds, as the server asked


class Destination(Protocol):
    @property
    def label(self) -> str:
        """Names it without a secret."""

    @property
    def is_read_by_people(self) -> bool:
        """Then a flood is summed up. A hook gets every alert, since each may have a job to end."""

    def deliver(self, message: Message, timeout: float) -> None: ...
