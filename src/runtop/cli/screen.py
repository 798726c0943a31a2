"""`runtop [PATH...]`"""

import os
from argparse import Namespace

from msgspec.structs import replace

from runtop.cli.following import following
from runtop.cli.imports import quick_imports
from runtop.cli.options import options_from
from runtop.model.options import UsageError


def run(arguments: Namespace, *, simulated: bool = False) -> int:
    if not os.isatty(1) or os.environ.get("TERM") == "dumb":
        from runtop.cli import check

        return check.run(Namespace(**vars(arguments), json=False, explain=False, fail_on="critical"))
    options = options_from(arguments, follow=True)
    if "-" in options.paths:
        if os.isatty(0):
            raise UsageError("-: standard input is the keyboard; pipe a job into `runtop -`")
        options = replace(options, stdin_fd=os.dup(0))
    _take_keyboard()
    with following(options, arguments) as hub:
        # The monitor is starting on another core meanwhile.
        with quick_imports():
            from runtop.tui.app import run_screen

        watching = " ".join(options.paths) or "your Slurm jobs"
        run_screen(hub, watching=watching, ascii_only=arguments.ascii, simulated=simulated)
    return 0


def _take_keyboard() -> None:
    """Textual reads keys from descriptor 0, which may be a job's pipe."""
    if os.isatty(0):
        return
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        terminal = os.dup(1)
    os.dup2(terminal, 0)
    os.close(terminal)
