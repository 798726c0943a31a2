"""Where a monitor runs, and how to start it there."""

import signal
import sys
from collections.abc import Callable

from msgspec import Struct

from runtop.model.formatting import inert
from runtop.model.options import Options

# -P: a msgspec.py or runtop/ in the user's current folder must not be imported.
LOCAL_RUNTOP = (sys.executable, "-P", "-m", "runtop")


class Failure(Struct, frozen=True):
    reason: str
    lasting: bool = False  # somebody has to act, so trying again soon would only be a nuisance
    refused: bool = False  # the monitor ran, and found fault with its options


def last_line(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").strip().splitlines()
    return inert(lines[-1].strip())[:300] if lines else ""


def describe_exit(status: int, stderr: bytes) -> Failure:
    if status < 0:
        return Failure(f"the monitor ended by signal {-status} ({signal.strsignal(-status)})")
    return Failure(f"the monitor stopped: {last_line(stderr) or f'exit status {status}'}")


class Target(Struct, frozen=True):
    label: str  # names it in an outage
    command: tuple[str, ...]
    options: Options
    host: str | None = None  # set for another machine, and then the prefix of its runs and files
    describe_exit: Callable[[int, bytes], Failure] = describe_exit
    first_retry: float = 0.5  # seconds
