"""What the two ends of a link say to each other."""

from msgspec import Struct

from runtop.model.options import Options
from runtop.model.snapshot import Snapshot
from runtop.model.view import View

HEARTBEAT_SECONDS = 2.0


class Start(Struct, frozen=True, tag=True):
    """The first request."""

    options: Options
    view: View
    expand_home: bool = False  # no shell has seen the paths, so `~` is still in them


class Show(Struct, frozen=True, tag=True):
    view: View


class Refusal(Struct, frozen=True, tag=True):
    """The options were wrong; the monitor leaves."""

    reason: str


class Heartbeat(Struct, frozen=True, tag=True):
    """The monitor's loop is turning, with nothing new to tell."""


class Update(Struct, frozen=True, tag=True, omit_defaults=True):
    """A snapshot, less whatever the previous one already held."""

    fresh: Snapshot
    # For each list that changed, where every item comes from: its place in the previous list, or
    # None for the next item of `fresh`.
    origins: dict[str, list[int | None]] = {}
    same_log: bool = False


Request = Start | Show
Reply = Refusal | Heartbeat | Update
