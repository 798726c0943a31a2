"""Textual's driver, made to keep the window's title and to bear job control."""

import os
import signal
from collections.abc import Callable

from textual.drivers.linux_driver import LinuxDriver

from runtop.tui.terminal.keyboard import Keyboard

_FOREGROUND_POLL_SECONDS = 0.25
_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_CLICKS_WITHOUT_MOTION = "\x1b[?1003l\x1b[?1000h"  # nothing reacts to hovering, and each move costs CPU


class Driver(LinuxDriver):
    """Textual enters on every SIGCONT, and a second entry would save raw mode as the one to restore."""

    is_leaving: Callable[[], bool] = bool
    _entered = False
    _keyboard: Keyboard | None = None

    def start_application_mode(self) -> None:
        if self._entered or self.is_leaving():
            return
        if _is_in_background():
            # Alerts are still delivered after `bg`. A shell's `fg` sends no signal to a running job.
            again = _FOREGROUND_POLL_SECONDS, self.start_application_mode
            self._loop.call_soon_threadsafe(self._loop.call_later, *again)
            return
        self._entered = True
        self._keyboard = Keyboard(self.fileno, self.exit_event)
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_PUSH_TITLE + _CLICKS_WITHOUT_MOTION)

    def stop_application_mode(self) -> None:
        if self._entered:
            self.write(_POP_TITLE)
            super().stop_application_mode()
            self._entered = False

    def disable_input(self) -> None:
        if keyboard := self._keyboard:  # from the background, touching the terminal would stop the process
            self._keyboard = None
            keyboard.wake()
            super().disable_input()
            keyboard.close()

    def write(self, data: str) -> None:
        if self._entered:
            super().write(data)

    def run_input_thread(self) -> None:
        if keyboard := self._keyboard:
            for message in keyboard.messages():
                self.process_message(message)

    def suspend_job(self) -> bool:
        """The whole job, as the terminal would. False under `ssh -t`, where no shell could resume it."""
        if os.getpgrp() == os.getsid(0):
            return False
        self.suspend_application_mode()  # first: if `make` started runtop, the shell is back when it stops
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        return True


def _is_in_background() -> bool:
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return False
