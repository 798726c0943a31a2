"""The `runtop` command: choose what to run, and turn its ending into an exit status."""

import errno
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from runtop.cli.arguments import parse
from runtop.cli.imports import quick_imports


def main(argv: Sequence[str] | None = None) -> int:
    # numpy would start a thread for each core of a GPU node, and runtop does no linear algebra.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _fill_closed_streams()
    try:
        try:
            return _run(sys.argv[1:] if argv is None else list(argv))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        return 128 + signal.SIGPIPE
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
        # Python's own status, 1, would pass for an alert.
        _discard_output()
        print(f"runtop: standard output: {os.strerror(error.errno).lower()}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _fill_closed_streams() -> None:
    """Started with `>&-`, runtop would take the first file that it opens for its output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _discard_output() -> None:
    """Or Python's own last flush would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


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
        with quick_imports():
            module = import_module(f"runtop.cli.{command}")
        status: int = module.run(arguments)
    except UsageError as error:
        complain(str(error))
        return 2
    return status


def _unwind(number: int, _frame: FrameType | None) -> None:
    raise SystemExit(128 + number)
