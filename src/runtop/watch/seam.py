"""Join the parts of a text where rotation or a hole has fallen in the middle of a line."""

import re

from runtop.watch.found import Block

_KEPT = 4 << 10
_NUMBER = re.compile(rb"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_PADDING = re.compile(rb"[ #\x80-\xff]+")  # and the blocks of a progress bar
_LINE_END = re.compile(rb"[\r\n]")
# Ends a line whose rest is lost, so that its last digits do not pass for a whole number.
_CUT_OFF = b"_cut_off\n"


class Seam:
    """A buffered writer is nearly always in mid-line when its file is rotated, and so is a killed one.

    The first goes on in the next part and the second does not. The shapes of the recent lines tell which.
    """

    def __init__(self) -> None:
        self._recent = b""
        self._skipping = False

    def saw(self, data: bytes) -> None:
        self._recent = (self._recent + data[-_KEPT:])[-_KEPT:]

    def is_completed_by(self, start: bytes) -> bool:
        """Whether a part with this start holds the rest of an unfinished line."""
        shapes, fragment = self._shapes()
        rest, *more = _LINE_END.split(start[:_KEPT], 1)
        if not fragment:
            return False
        joined = _shape(fragment + rest)
        return joined in shapes if more else any(shape.startswith(joined) for shape in shapes)

    def ending(self) -> bytes:
        """What closes the last line, if nothing more of it will come."""
        shapes, fragment = self._shapes()
        if not fragment:
            return b"\n" if self._recent.endswith(b"\r") else b""
        shape = _shape(fragment)
        is_cut = shape not in shapes and any(whole.startswith(shape) for whole in shapes)
        return _CUT_OFF if is_cut else b"\n"

    def bridge(self, block: Block) -> tuple[bytes, bytes]:
        """What to put before the block and what to keep of it, since neither half of a holed line counts."""
        self._skipping = block.after_hole or (self._skipping and not block.restart)
        if not self._skipping:
            return b"", block.data
        end = _LINE_END.search(block.data)
        self._skipping = end is None
        return _CUT_OFF if block.after_hole else b"", block.data[end.end() :] if end else b""

    def _shapes(self) -> tuple[set[bytes], bytes]:
        *lines, fragment = _LINE_END.split(self._recent)
        return set(map(_shape, lines)), fragment


def _shape(line: bytes) -> bytes:
    return _PADDING.sub(b"", _NUMBER.sub(b"0", line))
