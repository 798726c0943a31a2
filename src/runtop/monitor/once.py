"""Reading what is there now, with no following."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from runtop.model.options import Options
from runtop.monitor.monitor import Monitor
from runtop.monitor.reading import Reading
from runtop.runs.archive import Archive
from runtop.runs.series import Storage

_POLL_SECONDS = 0.25
_LONGEST_SLEEP_SECONDS = 0.02


@contextmanager
def read_everything(
    options: Options,
    *,
    exact: bool = False,
    explain: bool = False,
    ends_only: bool = False,
    sample: bool = False,
) -> Iterator[Monitor]:
    """A monitor that has read all its files. With `exact` it keeps every point, in a temporary file."""
    storage = Storage(Archive() if exact else None)
    reading = Reading(options.config, follow=False, storage=storage, explain=explain, ends_only=ends_only)
    with closing(Monitor(options, reading, sample=sample)) as monitor:
        while not monitor.loaded:
            idle = monitor.poll(_POLL_SECONDS)
            if not monitor.loaded:
                time.sleep(min(idle, _LONGEST_SLEEP_SECONDS))
        if storage.archive:
            storage.archive.confirm()
        yield monitor
