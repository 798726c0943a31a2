"""`runtop _serve`: the monitor process that a screen starts, here or through ssh or srun."""

import gc
from argparse import Namespace

from runtop.cli import debug_log
from runtop.link.server import MonitorLike, serve
from runtop.model.options import Options


def run(_arguments: Namespace) -> int:
    return serve(_monitor)


def _monitor(options: Options) -> MonitorLike:
    # Imported after the greeting, which tells the other end that runtop is here.
    gc.disable()  # imports make no garbage, and looking for it slows them by a tenth
    from runtop.monitor.monitor import Monitor

    gc.freeze()
    gc.enable()
    debug_log.start(options.debug_file)
    return Monitor(options)
