"""A subscriber that tests can wait on."""

from tests.support import eventually


class Listener:
    def __init__(self, hub):
        self.snapshots = []
        hub.subscribe(self.snapshots.append)

    @property
    def news(self):
        return [change for snapshot in self.snapshots for change in snapshot.news]

    def latest(self, wanted=lambda snapshot: snapshot.runs):
        """The newest snapshot, once it is as wanted."""
        return eventually(lambda: next(filter(wanted, self.snapshots[-1:]), None))

    def any(self, wanted):
        """The first such snapshot, however briefly it stood."""
        return eventually(lambda: next(filter(wanted, self.snapshots), None))
