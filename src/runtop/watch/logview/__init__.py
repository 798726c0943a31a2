"""The log pane's rows, read by offset from a file of any size."""

from runtop.watch.logview.reader import LogReader

__all__ = ["LogReader"]
