"""Leaving the terminal as it was found, however runtop is made to go."""

import asyncio
import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable

from textual.drivers.linux_driver import LinuxDriver


class TitleKeepingDriver(LinuxDriver):
    """Gives the window its own title back on leaving, and while suspended."""

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write("\x1b[22;0t")

    def stop_application_mode(self) -> None:
        self.write("\x1b[23;0t")
        super().stop_application_mode()


def leave_when_told(leave: Callable[[], None]) -> None:
    """On a signal, or when the terminal goes away without one, as it does under nohup."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        loop.add_signal_handler(number, leave)

    def await_hang_up() -> None:
        poll = select.poll()
        poll.register(0, 0)  # a hang-up is reported unasked
        poll.poll()
        _replace_terminal()
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(leave)

    threading.Thread(target=await_hang_up, name="hang-up", daemon=True).start()


def suspend() -> None:
    """The whole job, as the terminal would: if `make` started runtop, the shell waits for `make`."""
    os.killpg(os.getpgrp(), signal.SIGTSTP)


def _replace_terminal() -> None:
    """Textual would spin on reading a dead terminal, and fail on writing to one."""
    silent, _never_written = os.pipe()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor, stand_in in enumerate((silent, nowhere, nowhere)):
        os.dup2(stand_in, descriptor)
