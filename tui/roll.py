"""What the screen works out from all runs. With a thousand, most snapshots leave all of it as it was."""

from collections import Counter
from itertools import compress, count
from operator import is_not

from runtop.model.kinds import LIVE_STATES
from runtop.model.snapshot import RunSummary
from runtop.tui import theme
from runtop.tui.order import ORDERS, listed
from runtop.tui.state import Order


def state_of(run: RunSummary) -> theme.ShownState:
    """A run that was live when its monitor was last heard may be anything by now."""
    return "stale" if run.stale and run.state in LIVE_STATES else run.state


class Roll:
    def __init__(self, runs: tuple[RunSummary, ...], order: Order, pattern: str) -> None:
        self.listed = listed(runs, order, pattern)
        self.names = frozenset(run.name for run in runs)
        self.states = Counter(map(state_of, runs))
        self._runs, self._order, self._pattern = runs, order, pattern
        self._rows = {run.id: row for row, run in enumerate(self.listed)}

    def row_of(self, run_id: str | None) -> int:
        """The top one stands in for a run that is not listed."""
        return self._rows.get(run_id or "", 0)

    def updated(self, runs: tuple[RunSummary, ...], order: Order, pattern: str) -> "Roll":
        earlier = self._runs
        if (len(runs), order, pattern) != (len(earlier), self._order, self._pattern):
            return Roll(runs, order, pattern)
        changed = [] if runs is earlier else list(compress(count(), map(is_not, runs, earlier)))
        if any(self._standing(runs[at]) != self._standing(earlier[at]) for at in changed):
            return Roll(runs, order, pattern)
        self._runs, self.listed = runs, self.listed.copy() if changed else self.listed
        for run in (runs[at] for at in changed if runs[at].id in self._rows):
            self.listed[self._rows[run.id]] = run
        return self

    def _standing(self, run: RunSummary) -> tuple[object, ...]:
        """All that says whether a run is listed, where, and how it is counted."""
        return run.id, run.name, run.state, run.stale, ORDERS[self._order](run)
