"""`--debug FILE`: what a bug report needs. The screen and its monitor append to the same file."""

import logging
import os
import sys

from runtop.model.formatting import inert, reason_for
from runtop.model.options import UsageError

_PACKAGES = ("runtop-monitor", "textual", "plotext", "watchdog", "pandas", "numpy", "nvidia-ml-py", "psutil")
_TERMINAL_VARIABLES = ("TERM", "COLORTERM", "TERM_PROGRAM", "LANG", "LC_ALL", "NO_COLOR")
_MOST_BYTES = 16 << 20


class _InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(inert, super().format(record).split("\n")))


def start(path: str | None) -> None:
    logger = logging.getLogger("runtop")
    if logger.handlers:
        return
    if path is None:
        logger.addHandler(logging.NullHandler())  # or tracebacks would be printed across the screen
        return
    try:
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise UsageError(f"{path}: {reason_for(error)}") from None
    handler.setFormatter(_InertFormatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    handler.addFilter(lambda _record: handler.stream is not None and handler.stream.tell() < _MOST_BYTES)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    _describe_setting(logger)


def _describe_setting(logger: logging.Logger) -> None:
    """The command line stays out, since a notification URL is a secret."""
    import platform
    from importlib.metadata import version

    logger.info("Python %s on %s", sys.version.split()[0], platform.platform())
    logger.info(", ".join(f"{package} {version(package)}" for package in _PACKAGES))
    logger.info("%s", {name: os.environ[name] for name in _TERMINAL_VARIABLES if name in os.environ})
