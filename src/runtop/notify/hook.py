"""An --on-alert command. The alert reaches it as data, never as part of the command."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from typing import IO

from runtop.model.formatting import inert
from runtop.notify.destination import DeliveryError
from runtop.notify.message import Message

_VARIABLES = (
    *("run", "run_name", "job", "kind", "severity", "metric", "step"),
    *("message", "detail", "file", "line", "rank", "time"),
)
_LONGEST_VALUE = 4096
_URL = re.compile(r"://\S+")


class Hook:
    is_read_by_people = False

    def __init__(self, command: str) -> None:
        self.label = "--on-alert"  # the command may hold a token
        self._command = command

    def deliver(self, message: Message, timeout: float) -> None:
        """Never retried, since it may have done half its work."""
        alert = message.as_json()
        variables = {
            f"RUNTOP_{name.upper()}": "" if alert[name] is None else inert(str(alert[name]))[:_LONGEST_VALUE]
            for name in _VARIABLES
        }
        try:
            # Files, not pipes: it need not read its input, and may outlive runtop.
            with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
                given.write(json.dumps(alert).encode() + b"\n")
                given.seek(0)
                status = self._run(given, complaints, variables, timeout)
                if status:
                    ending = f"exit status {status}" if status > 0 else f"ended by signal {-status}"
                    raise DeliveryError(": ".join([ending, *_last_line(complaints)]))
        except OSError as error:
            raise DeliveryError(f"could not be started: {(error.strerror or '').lower()}") from None

    def _run(self, given: IO[bytes], complaints: IO[bytes], variables: dict[str, str], timeout: float) -> int:
        process = subprocess.Popen(
            ["sh", "-c", self._command],
            stdin=given,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            env=os.environ | variables,
            start_new_session=True,  # away from the terminal and its Ctrl-C
        )
        try:
            return process.wait(timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise DeliveryError(f"killed after {timeout:g} s") from None


def _last_line(file: IO[bytes]) -> list[str]:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_VALUE))
    lines = file.read(_LONGEST_VALUE).decode(errors="replace").strip().splitlines()
    return [_URL.sub("://...", inert(line))[:160] for line in lines[-1:]]
