"""Send only the parts of a snapshot that changed, and put it together again."""

from msgspec.structs import replace

from runtop.link.messages import Update
from runtop.link.wire import WireError, frame
from runtop.model.snapshot import Snapshot

_LISTS = ("runs", "details", "curves", "hosts", "skipped")


class Differ:
    """Remembers what the other end has. It compares encodings, since NaN is not equal to itself."""

    def __init__(self) -> None:
        self._lists: dict[str, list[bytes]] = {name: [] for name in _LISTS}
        self._items: dict[str, tuple[object, ...]] = dict.fromkeys(_LISTS, ())
        self._log = b""
        self._rest = b""

    def update(self, snapshot: Snapshot) -> Update | None:
        """None if the other end already has all of it."""
        fresh: dict[str, tuple[object, ...]] = dict.fromkeys(_LISTS, ())
        rest = frame(replace(snapshot, log=None, news=(), **fresh))
        origins: dict[str, list[int | None]] = {}
        for name in _LISTS:
            items = getattr(snapshot, name)
            encoded = self._encoded(name, items)
            if encoded != self._lists[name]:
                places = {item: place for place, item in enumerate(self._lists[name])}
                origins[name] = [places.get(item) for item in encoded]
                fresh[name] = tuple(item for item, at in zip(items, origins[name], strict=True) if at is None)
                self._lists[name] = encoded
        log = frame(snapshot.log)
        same_log = log == self._log
        if same_log and rest == self._rest and not origins and not snapshot.news:
            return None
        self._log, self._rest = log, rest
        return Update(replace(snapshot, log=None if same_log else snapshot.log, **fresh), origins, same_log)

    def _encoded(self, name: str, items: tuple[object, ...]) -> list[bytes]:
        """Of a thousand runs nearly all are the very objects of last time, in the same places."""
        earlier, self._items[name] = self._items[name], items
        if len(earlier) != len(items):
            return [frame(item) for item in items]
        known = zip(items, earlier, self._lists[name], strict=True)
        return [encoding if item is old else frame(item) for item, old, encoding in known]


def apply_update(previous: Snapshot, update: Update) -> Snapshot:
    """Unchanged items stay the same objects, so a reader can cache by identity."""
    lists = {name: getattr(previous, name) for name in _LISTS}
    try:
        for name, origins in update.origins.items():
            old, new = lists[name], iter(getattr(update.fresh, name))
            lists[name] = tuple([next(new) if at is None else old[at] for at in origins])
    except (LookupError, StopIteration) as error:
        raise WireError("an update does not fit the snapshot before it") from error
    return replace(update.fresh, log=previous.log if update.same_log else update.fresh.log, **lists)
