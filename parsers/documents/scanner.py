"""Finds where a JSON document ends, and where its numbers are, without parsing it."""

from enum import Enum, auto

import numpy as np

from runtop.model.batch import Ints
from runtop.parsers.byte_sets import among
from runtop.parsers.limits import MAX_NESTING

# A bar counts as space, for documents that were copied out of a web page's table.
_BEFORE_VALUE = b" \t\r\n|[:,"
_IS_BEFORE_VALUE = among(_BEFORE_VALUE)
_IS_JSON = among(_BEFORE_VALUE + b'{}]"0123456789+-.eEtruefalsenullNaNInfinity')
_STARTS_NUMBER = among(b"0123456789-NI")
_LEADS_TO_VALUE = among(b",[{")
_DEPTH_CHANGE = among(b"{[").astype(np.int8) - among(b"}]")


class Outcome(Enum):
    OPEN = auto()
    CLOSED = auto()
    NOT_JSON = auto()
    TOO_DEEP = auto()


class Scanner:
    def __init__(self, start: int) -> None:
        self.end = start  # of what has been scanned
        self.outcome = Outcome.OPEN
        self.values = 0  # about as many as the parsed document will have objects
        self._depth = 0
        self._in_string = False
        self._numbers: list[Ints] = []

    @property
    def number_offsets(self) -> Ints:
        return np.concatenate(self._numbers)

    def scan(self, data: bytearray, stop: int) -> None:
        """Go on through `data`, up to `stop`, the document's end or the first byte that JSON cannot have."""
        piece = data[self.end : stop].replace(b"\\\\", b"__").replace(b'\\"', b"__").removesuffix(b"\\")
        if not piece:
            return
        codes = np.frombuffer(piece, np.uint8)
        in_string = np.logical_xor.accumulate(codes == ord('"')) ^ self._in_string
        depth = np.cumsum(_DEPTH_CHANGE[codes] * ~in_string) + self._depth
        invalid = np.where(in_string, codes == ord("\n"), ~_IS_JSON[codes])
        stops = np.flatnonzero(invalid | (depth == 0) | (depth > MAX_NESTING))
        length = int(stops[0]) + 1 if len(stops) else len(codes)

        numbers = np.flatnonzero((_STARTS_NUMBER[codes] & ~in_string)[:length])
        before = np.concatenate([[data[self.end - 1]], codes])[numbers]
        self._numbers.append(numbers[_IS_BEFORE_VALUE[before]] + self.end)
        self.values += int(np.count_nonzero((_LEADS_TO_VALUE[codes] & ~in_string)[:length]))
        self._depth, self._in_string = int(depth[length - 1]), bool(in_string[length - 1])
        self.end += length
        if invalid[length - 1]:
            self.outcome = Outcome.NOT_JSON
        elif len(stops):
            self.outcome = Outcome.TOO_DEEP if self._depth else Outcome.CLOSED
