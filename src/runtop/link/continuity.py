"""What one life of a monitor knew, carried over to the next."""

from msgspec.structs import replace

from runtop.model.alert import AlertChange
from runtop.model.snapshot import Snapshot


class Continuity:
    """A restarted monitor calls everything history, even a crash that came while it was away."""

    def __init__(self) -> None:
        self._active: dict[tuple[str | None, str], AlertChange] = {}  # as last told
        self._watched_live: set[str | None] = set()  # runs, in earlier lives or between them
        self._has_loaded = False
        self._restarted = False
        self._catching_up = False

    def begin_life(self, last: Snapshot | None) -> None:
        self._restarted = self._catching_up = self._has_loaded
        self._watched_live.update(run.id for run in (last.runs if last else ()) if run.watched_live)

    def carry_on(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot as a monitor that had never been away would have sent it."""
        news = [told for change in snapshot.news if (told := self._untold(change))]
        if snapshot.loading is None:
            if self._catching_up:
                news += self._cleared_meanwhile(snapshot)
            self._has_loaded, self._catching_up = True, False
        runs = snapshot.runs
        if self._watched_live:  # only these get a banner
            runs = tuple(
                replace(run, watched_live=True)
                if run.id in self._watched_live and not run.watched_live
                else run
                for run in runs
            )
        return replace(snapshot, runs=runs, news=tuple(news))

    def _untold(self, change: AlertChange) -> AlertChange | None:
        incident = (change.run, change.alert.key)
        was_active = self._active.pop(incident, None) is not None
        if change.alert.active:
            self._active[incident] = change
        if change.history and was_active == change.alert.active:
            return None
        if change.history and self._restarted:
            self._watched_live.add(change.run)
            return replace(change, history=False)
        return change

    def _cleared_meanwhile(self, snapshot: Snapshot) -> list[AlertChange]:
        holding: set[tuple[str | None, str]] = {(None, each.key) for each in snapshot.alerts if each.active}
        holding.update((run.id, alert.key) for run in snapshot.runs for alert in run.alerts)
        cleared = [self._active.pop(incident) for incident in list(self._active) if incident not in holding]
        return [replace(each, alert=replace(each.alert, active=False), history=False) for each in cleared]
