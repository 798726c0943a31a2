"""What discovery hands to a tail, and what a tail hands on."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from runtop.watch.cursor import Cursor
    from runtop.watch.pipe import Pipe

# What came before is kept as an older part, is gone, or is about to be served again.
Restart = Literal["rotated", "replaced", "rewritten"]


@dataclass(frozen=True, slots=True)
class Found:
    """One logical file. Where only its rotated or gzipped parts are left, `path` itself does not exist."""

    path: str  # as the user would type it; for a pipe, its spool
    root: str  # the named path that it came from
    relative: str
    size: int = 0
    modified: float = 0.0
    pipe: Pipe | None = field(default=None, compare=False, repr=False)
    # The last few files read under this name, by which discovery tells a renamed file from a new one.
    trail: deque[Cursor] = field(default_factory=lambda: deque(maxlen=4), compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Block:
    """The next bytes of a stream. `data` is empty when a read was spent skipping; read again."""

    data: bytes
    path: str  # the part that it is from
    offset: int  # in that part's decoded bytes; jumps over a hole of NULs
    restart: Restart | None = None
    after_hole: bool = False  # one that began in the middle of a line
