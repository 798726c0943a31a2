"""One destination's queue and thread, so that a slow one holds up nothing else."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from runtop.model.alert import AlertChange
from runtop.notify.destination import DeliveryError, Destination
from runtop.notify.message import Message


@dataclass(frozen=True, slots=True)
class Pace:
    """Times are in seconds."""

    timeout: float = 10.0
    hook_timeout: float = 60.0
    retry_waits: tuple[float, ...] = (1.0, 3.0, 10.0, 30.0, 120.0)
    longest_retry_after: float = 600.0
    burst: int = 5  # messages
    refill: float = 30.0  # for each further one
    closing: float = 10.0
    closing_retry_wait: float = 0.3
    most_queued: int = 1000  # alerts


class Courier:
    def __init__(self, destination: Destination, pace: Pace, on_change: Callable[[], None]) -> None:
        self.label = destination.label
        self.failure: str | None = None
        self._destination = destination
        self._pace = pace
        self._on_change = on_change
        self._changed = threading.Condition()
        self._queue: deque[AlertChange] = deque()
        self._left_out = 0
        self._in_flight = 0
        self._lost = 0
        self._closing = threading.Event()
        self._allowance, self._allowance_at = float(pace.burst), time.monotonic()
        self._thread = threading.Thread(target=self._run, name="notify", daemon=True)
        self._thread.start()

    def send(self, change: AlertChange) -> None:
        with self._changed:
            if len(self._queue) < self._pace.most_queued:
                self._queue.append(change)
            else:
                self._left_out += 1
            self._changed.notify()

    def hurry(self) -> None:
        """Send what is queued with no regard for the rate limit, then stop."""
        with self._changed:
            self._closing.set()
            self._changed.notify()

    def wait(self, deadline: float) -> None:
        self._thread.join(max(0.0, deadline - time.monotonic()))
        if self._thread.is_alive():
            with self._changed:
                unsent = self._in_flight + len(self._queue) + self._left_out
                self._queue.clear()
            self._report(f"unfinished at exit; {_alerts(unsent)} not confirmed")

    def _run(self) -> None:
        while message := self._next():
            self._in_flight = message.count
            self._deliver(message)
            self._in_flight = 0

    def _next(self) -> Message | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closing.is_set())
        sum_up = self._destination.is_read_by_people and (self._spend_allowance() < 1 or self._left_out > 0)
        with self._changed:
            if not self._queue:
                return None
            left_out, self._left_out = self._left_out, 0
            if not sum_up:
                self._lost += left_out
                return Message([self._queue.popleft()])
            changes, self._queue = self._queue, deque()
            return Message(list(changes), left_out)

    def _spend_allowance(self) -> float:
        """Wait until one more message is allowed, and return how many are after it."""
        pace = self._pace
        earned = (time.monotonic() - self._allowance_at) / pace.refill
        allowance = min(pace.burst, self._allowance + earned)
        if allowance < 1:
            self._closing.wait((1 - allowance) * pace.refill)
        self._allowance, self._allowance_at = max(0.0, allowance - 1), time.monotonic()
        return self._allowance

    def _deliver(self, message: Message) -> None:
        for wait in (*self._pace.retry_waits, None):
            error = self._attempt(message)
            if error is None:
                self._report(f"{_alerts(self._lost)} not delivered earlier" if self._lost else None)
                return
            if wait is None or not error.retry:
                self._lost += message.count
                self._report(f"{error}; {_alerts(self._lost)} not delivered")
                return
            self._report(f"{error}; trying again")
            if error.retry_after is not None:
                time.sleep(min(error.retry_after, self._pace.longest_retry_after))
            elif self._closing.wait(wait):
                time.sleep(min(wait, self._pace.closing_retry_wait))

    def _attempt(self, message: Message) -> DeliveryError | None:
        """On a thread of its own, since a socket's timeout covers neither DNS nor an answer that trickles."""
        timeout = self._pace.timeout if self._destination.is_read_by_people else self._pace.hook_timeout
        outcome: Future[DeliveryError | None] = Future()

        def deliver() -> None:
            try:
                self._destination.deliver(message, timeout)
            except DeliveryError as error:
                outcome.set_result(error)
            except Exception as error:  # its text may quote the URL
                outcome.set_result(DeliveryError(f"internal error ({type(error).__name__})"))
            else:
                outcome.set_result(None)

        threading.Thread(target=deliver, name="deliver", daemon=True).start()
        try:
            return outcome.result(timeout * 2 if self._destination.is_read_by_people else None)
        except TimeoutError:
            return DeliveryError("timed out", retry=True)

    def _report(self, failure: str | None) -> None:
        if failure != self.failure:
            self.failure = failure
            self._on_change()


def _alerts(count: int) -> str:
    return "1 alert" if count == 1 else f"{count:,} alerts"
