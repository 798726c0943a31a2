"""What every kind of source has in common: feeds, a polling pace, and failing alone."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable

from runtop.model.alert import Alert
from runtop.model.batch import NotALogError, UnreadableError
from runtop.model.formatting import reason_for
from runtop.monitor.activity import Activity
from runtop.monitor.feed import Feed, Feeds
from runtop.runs.origin import Origin
from runtop.watch.found import Found

_log = logging.getLogger(__name__)
_LIVELY_SECONDS = 900.0
_LIVELY_INTERVAL, _QUIET_INTERVAL = 0.5, 5.0


def internal_error(error: Exception) -> str:
    return f"internal error ({type(error).__name__}: {error}); please report it"


class Source(ABC):
    def __init__(self, found: Found, origin: Origin, activity: Activity, feeds: Feeds) -> None:
        self.found = found
        self.origin = origin
        self.activity = activity
        self.loading = True  # what was there at the start has not all been read
        self.is_unchanged = False  # its last turn found nothing, and is known to have had no effect
        self.abandoned = False
        self.is_log = True
        self.is_spare = False  # its run has a later checkpoint's state
        self.was_there = False  # before runtop was
        self._old_runs: set[str] | None = None  # keys of those in the first reading that are not yet judged
        self._feeds = feeds
        self._failure: str | None = None

    @property
    def feeds(self) -> Iterable[Feed]:
        return self._feeds.by_key.values() if self.is_log else ()

    @property
    def files(self) -> tuple[str, ...]:
        return (self.origin.path,)

    @property
    def texts(self) -> dict[str, str]:
        """For each of `files`, the newest first, where the log pane finds its text."""
        return (
            {self.origin.path: self.found.path}
            if self.found.pipe
            else {file: file for file in reversed(self.files)}
        )

    @property
    def problems(self) -> list[str]:
        return [*self._feeds.problems, *filter(None, [self._failure])]

    @property
    def backlog(self) -> int:
        """Bytes that are known to be unread."""
        return 0

    @property
    def may_have_changed(self) -> bool:
        """Since it was found."""
        return True

    @property
    def interval(self) -> float:
        """Seconds between looks, which is all there is on a mount without file events."""
        return _LIVELY_INTERVAL if self.activity.silent_for < _LIVELY_SECONDS else _QUIET_INTERVAL

    def read(self) -> bool:
        """Read a bounded amount, and say whether there may be more. A fault costs this source only."""
        self.is_unchanged = False
        try:
            more = self._read()
        except OSError as error:
            self._fail(reason_for(error), for_good=False)
        except NotALogError as error:
            self.is_log = False
            self._fail(str(error) if self.origin.named else None, for_good=True)
        except UnreadableError as error:
            self._fail(str(error), for_good=True)
        except Exception as error:
            _log.exception("reading %s", self.origin.path)
            self._fail(internal_error(error), for_good=True)
        else:
            if not self.abandoned:
                self._failure = None
            self._note_old_runs()
            return more
        return False

    def locate(self, alert: Alert) -> Alert:
        """Turn an alert's place in the stream into a place in a file."""
        return alert

    def is_first_verdict_on_old(self, key: str) -> bool:
        """True once for each run that this source held before runtop started."""
        is_old = self._old_runs is not None and key in self._old_runs
        if self._old_runs:
            self._old_runs.discard(key)
        return is_old

    def has_gained(self, alert: Alert) -> bool:
        """Whether a located alert's line is known to have been appended since the source was found."""
        return False

    def explain(self) -> list[str]:
        return []

    def close(self) -> None:
        self._feeds.close()

    @abstractmethod
    def _read(self) -> bool: ...

    def _fail(self, reason: str | None, *, for_good: bool) -> None:
        if reason != self._failure:
            _log.warning("%s: %s", self.origin.path, reason)
        self._failure, self.loading = reason, False
        self.abandoned |= for_good
        if for_good:
            self._note_old_runs()

    def _note_old_runs(self) -> None:
        if self.was_there and self._old_runs is None and not self.loading:
            self._old_runs = {feed.track.key for feed in self.feeds}
