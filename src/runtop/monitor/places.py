"""From a place in the stream that a parser was fed to a place in one of the files behind it."""

from bisect import bisect_right

from msgspec import Struct
from msgspec.structs import replace

from runtop.model.alert import Alert

_MOST_PARTS = 10_000


class _Part(Struct, frozen=True):
    """Where a rotated part, or what follows a hole in one, begins within the stream."""

    position: int
    lines: int  # before its file
    path: str
    offset: int  # in that file


class Places:
    def __init__(self) -> None:
        self._parts: list[_Part] = []

    def note(self, position: int, lines: int, path: str, offset: int, *, is_new_file: bool) -> None:
        """The stream's next bytes, after so many `lines`, are from this `offset` in `path`."""
        if is_new_file or not self._parts:
            self._parts.append(_Part(position, lines, path, offset))
            return
        last = self._parts[-1]
        if offset - last.offset != position - last.position and len(self._parts) < _MOST_PARTS:
            self._parts.append(_Part(position, last.lines, last.path, offset))

    def locate(self, alert: Alert) -> Alert:
        if alert.offset is None or not self._parts:
            return alert
        part = self._parts[
            max(0, bisect_right(self._parts, alert.offset, key=lambda part: part.position) - 1)
        ]
        line = alert.line and alert.line - part.lines
        return replace(alert, file=part.path, offset=alert.offset - part.position + part.offset, line=line)


def from_the_end_alone(alert: Alert) -> Alert:
    """A preview knows no line numbers, nor when trouble began that was there from its first point."""
    is_open = (
        alert.message.endswith(f"since step {alert.step}") and alert.evidence.get("last_good_step") is None
    )
    return replace(alert, line=None, offset=None, message=alert.message + " or earlier" * is_open)
