"""What the monitor has told the screen, kept so that nothing blinks while the next answer is on its way."""

from typing import TypeVar

from runtop.model.snapshot import Curve, LogWindow, RunDetail, Snapshot
from runtop.model.view import CurveRequest
from runtop.tui.roll import Roll
from runtop.tui.state import Order

_K = TypeVar("_K")
_V = TypeVar("_V")
_MOST_CURVES = 400
_MOST_DETAILS = 40


def remember(cache: dict[_K, _V], key: _K, value: _V, most: int) -> None:
    """The entry that was stored longest ago makes room."""
    cache.pop(key, None)
    cache[key] = value
    if len(cache) > most:
        del cache[next(iter(cache))]


class Store:
    def __init__(self) -> None:
        self.heard = False
        self.latest = Snapshot()  # banners come from this one, so a pause hides no trouble
        self.shown = self.latest
        self.details: dict[str, RunDetail] = {}
        self.log: LogWindow | None = None
        self._curves: dict[tuple[str, str, int, str], Curve] = {}
        self._roll = Roll((), "status", "")

    def take(self, snapshot: Snapshot, *, paused: bool) -> None:
        """In a pause, only the answers to new questions get in."""
        self.latest = snapshot
        if not paused or not self.heard:
            self.shown, self.heard = snapshot, True
        for detail in snapshot.details:
            if not paused or detail.id not in self.details:
                remember(self.details, detail.id, detail, _MOST_DETAILS)
        for curve in snapshot.curves:
            held = self.curve(curve.request)
            if not paused or held is None or held.request != curve.request:
                remember(self._curves, _slot(curve.request), curve, _MOST_CURVES)
        log, held_log = snapshot.log, self.log
        if log and (not paused or held_log is None or held_log.searching or held_log.request != log.request):
            self.log = log

    def curve(self, request: CurveRequest) -> Curve | None:
        """It may still have the previous zoom or smoothing."""
        return self._curves.get(_slot(request))

    def roll(self, order: Order, pattern: str) -> Roll:
        self._roll = self._roll.updated(self.shown.runs, order, pattern)
        return self._roll


def _slot(request: CurveRequest) -> tuple[str, str, int, str]:
    return request.run, request.metric, request.bins, request.axis
