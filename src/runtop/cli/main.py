"""The `runtop` command: choose what to run, and turn its ending into an exit status."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from runtop.cli.arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    # numpy would start a thread for each core of a GPU node, and runtop does no linear algebra.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        try:
            return _run(sys.argv[1:] if argv is None else list(argv))
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's own last flush would complain
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _run(argv: list[str]) -> int:
    command, arguments = parse(argv)

    from runtop.cli.output import complain, make_lenient
    from runtop.model.options import UsageError

    make_lenient()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, _unwind)
    try:
        # Only the chosen command's imports are paid for.
        status: int = import_module(f"runtop.cli.{command}").run(arguments)
    except UsageError as error:
        complain(str(error))
        return 2
    return status


def _unwind(number: int, _frame: FrameType | None) -> None:
    raise SystemExit(128 + number)
