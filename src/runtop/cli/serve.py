"""`runtop _serve`: the monitor process that a screen starts, here or through ssh or srun."""

from argparse import Namespace

from runtop.cli import debug_log
from runtop.cli.imports import quick_imports
from runtop.link.server import MonitorLike, serve
from runtop.model.options import Options


def run(_arguments: Namespace) -> int:
    return serve(_monitor)


def _monitor(options: Options) -> MonitorLike:
    # Imported after the greeting, which tells the other end that runtop is here.
    with quick_imports():
        from runtop.monitor.monitor import Monitor

    debug_log.start(options.debug_file)
    return Monitor(options)
