"""Send only the parts of a snapshot that changed, and put it together again."""

from itertools import compress, count
from operator import is_not

from msgspec.structs import replace

from runtop.link.messages import Update
from runtop.link.wire import WireError, frame
from runtop.model.snapshot import Snapshot

_LISTS = ("runs", "details", "curves", "hosts", "skipped")
_Change = tuple[list[int | None], tuple[object, ...]]  # where each item comes from, and the new ones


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
            if change := self._change_of(name, items):
                origins[name], fresh[name] = change
        log = frame(snapshot.log)
        same_log = log == self._log
        if same_log and rest == self._rest and not origins and not snapshot.news:
            return None
        self._log, self._rest = log, rest
        return Update(replace(snapshot, log=None if same_log else snapshot.log, **fresh), origins, same_log)

    def _change_of(self, name: str, items: tuple[object, ...]) -> _Change | None:
        """Of a thousand runs nearly all are the very objects of last time, in the same places."""
        earlier, self._items[name] = self._items[name], items
        known = self._lists[name]
        if len(earlier) == len(items):
            suspects, encoded = list(compress(count(), map(is_not, items, earlier))), known.copy()
        else:
            suspects, encoded = list(range(len(items))), [b""] * len(items)
        for place in suspects:
            encoded[place] = frame(items[place])
        if encoded == known:
            return None
        self._lists[name] = encoded
        places = {
            known[place]: place for place in (suspects if len(known) == len(items) else range(len(known)))
        }
        origins: list[int | None] = list(range(len(items)))
        for place in suspects:
            origins[place] = places.get(encoded[place])
        return origins, tuple(items[place] for place in suspects if origins[place] is None)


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
