"""Join the parts of a text where rotation or a hole has fallen in the middle of a line."""

import re

_KEPT = 4 << 10
_NUMBER = re.compile(rb"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_PADDING = re.compile(rb"[ #\x80-\xff]+")  # and the blocks of a progress bar
_LINE_END = re.compile(rb"[\r\n]")


class Seam:
    """Holds an unfinished line back, so that it can be dropped if its rest is lost.

    A buffered writer is nearly always in mid-line when its file is rotated, and so is a killed one.
    The first goes on in the next part and the second does not. The shapes of the recent lines tell which.
    """

    def __init__(self) -> None:
        self.held = b""
        self._recent = b""  # `held` included
        self._skipping = False

    def whole_lines(self, data: bytes) -> bytes:
        """Holds back no first line, giant line or progress bar."""
        self._recent = (self._recent + data[-_KEPT:])[-_KEPT:]
        earlier = self.held
        _, newline, fragment = self._recent.rpartition(b"\n")
        can_wait = newline and len(fragment) <= len(earlier) + len(data) and b"\r" not in fragment
        self.held = fragment if can_wait else b""
        if len(self.held) > len(data):
            return earlier[: len(earlier) + len(data) - len(self.held)]
        if not earlier and not self.held:
            return data
        return earlier + memoryview(data)[: len(data) - len(self.held)]  # one copy of a large block, not two

    def release(self) -> bytes:
        held, self.held = self.held, b""
        return held

    def is_completed_by(self, start: bytes) -> bool:
        """Whether a part with this start holds the rest of the unfinished line."""
        shapes, fragment = self._shapes()
        if not fragment:
            return False
        rest, *more = _LINE_END.split(start[:_KEPT], 1)
        joined = _shape(fragment + rest)
        return joined in shapes if more else any(shape.startswith(joined) for shape in shapes)

    def end_part(self) -> bytes:
        """Nothing more will come of the last line. It is dropped if it is the mere start of a usual one."""
        shapes, fragment = self._shapes()
        shape, self._skipping = _shape(fragment), False
        if shape not in shapes and any(whole.startswith(shape.rstrip(b"eE+-")) for whole in shapes):
            self.held = b""
        return b"" if self._recent.endswith(b"\n") or not self._recent else self.whole_lines(b"\n")

    def past_hole(self, data: bytes, *, at_hole: bool) -> bytes:
        """Drop both halves of a line with a hole in it, which may belong to different lines."""
        if at_hole:
            self.held, self._skipping = b"", True
        if not self._skipping:
            return data
        end = _LINE_END.search(data)
        self._skipping = end is None
        return data[end.start() :] if end else b""

    def _shapes(self) -> tuple[set[bytes], bytes]:
        *lines, fragment = _LINE_END.split(self._recent)
        return set(map(_shape, lines)), fragment


def _shape(line: bytes) -> bytes:
    return _PADDING.sub(b"", _NUMBER.sub(b"0", line))
