"""Leaving the terminal as it was found, however runtop is made to go."""

import asyncio
import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_PARTING_SECONDS = 5.0  # a frozen terminal takes no output, so an orderly exit may never finish


class Lifeline:
    """Calls `leave` with an exit status on a signal, or when the terminal goes away without one."""

    def __init__(self) -> None:
        self.leaving = False
        self._handlers = {number: signal.getsignal(number) for number in _ENDING_SIGNALS}
        self._released = threading.Event()

    def hold(self, leave: Callable[[int], None]) -> None:
        self._loop, self._leave = asyncio.get_running_loop(), leave
        for number in _ENDING_SIGNALS:
            self._loop.add_signal_handler(number, lambda: None)  # wakes the loop, whichever thread is hit
            # Not through the loop: `kill %1` sends SIGCONT too, whose handler must know at once.
            signal.signal(number, self._on_signal)
        threading.Thread(target=self._await_hang_up, name="hang-up", daemon=True).start()

    def release(self) -> None:
        self._released.set()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _on_signal(self, number: int, _frame: FrameType | None = None) -> None:
        if self.leaving:
            return
        self.leaving = True
        threading.Thread(target=self._await_release, args=(128 + number,), daemon=True).start()
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._leave, 128 + number)

    def _await_release(self, status: int) -> None:
        if not self._released.wait(_PARTING_SECONDS):
            os._exit(status)

    def _await_hang_up(self) -> None:
        poll = select.poll()
        poll.register(0, 0)  # a hang-up is reported unasked
        poll.poll()
        _replace_terminal()
        self._on_signal(signal.SIGHUP)


@contextlib.contextmanager
def whole_terminal() -> Iterator[None]:
    """Textual draws on standard error, wherever that leads, and believes an exported COLUMNS."""
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    errors = os.dup(2)
    os.dup2(1, 2)
    try:
        yield
    finally:
        os.dup2(errors, 2)
        os.close(errors)


def _replace_terminal() -> None:
    """Textual would fail on writing to a dead terminal."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
