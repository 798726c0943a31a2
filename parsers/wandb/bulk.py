"""Many history messages at once, for those that hold only known keys and plain numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints
from runtop.parsers.numerals import read_numerals

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

ITEM = 0x0A  # field 1, delimited
JSON_FOLLOWS = b"\x82\x01"  # field 16, delimited
_STEP, _NUMBER = 0x12, 0x08  # field 2, delimited, and its field 1
_WIDEST_STEP = 8
_LONGEST_ITEM = 128  # a longer one's size takes two bytes
_LONGEST_NUMBER = 31


class Table(NamedTuple):
    is_plain: Flags  # for each message; the rest holds only for those that are
    steps: Ints
    edges: Ints  # where each message's cells begin, and where the last one's end
    codes: NDArray[np.int16]
    values: Floats


class Keys:
    """The bytes of each known item up to its value's length, to be looked up many at a time."""

    def __init__(self, code_by_key: dict[bytes, int]) -> None:
        self.count = len(code_by_key)
        self._width = -(-max(map(len, code_by_key)) // 8) * 8
        padded = b"".join(key.ljust(self._width, b"\0") for key in code_by_key)
        words = np.frombuffer(padded, np.uint64).reshape(self.count, -1)
        self._weights = np.cumprod(np.full(words.shape[1], 0x9E3779B97F4A7C15, np.uint64))
        order = np.argsort(words @ self._weights)
        self._words, self._hashes = words[order], words[order] @ self._weights
        self._codes = np.array(list(code_by_key.values()), np.int16)[order]
        self._masks = (np.tri(self._width + 1, self._width, -1, np.uint8) * np.uint8(255)).view(np.uint64)

    def find(self, data: Bytes, starts: Ints, lengths: Ints) -> tuple[NDArray[np.int16], Flags]:
        """The code of each key, and whether it is known."""
        words = _windows(data, starts, self._width).view(np.uint64)
        words &= self._masks.take(lengths, axis=0, mode="clip")
        guesses = self._hashes.searchsorted(words @ self._weights).clip(max=self.count - 1)
        is_known = lengths <= self._width
        for ours, theirs in zip(words.T, self._words.take(guesses, axis=0).T, strict=True):
            is_known &= ours == theirs
        return self._codes.take(guesses), is_known


def read_table(messages: list[bytes], keys: Keys) -> Table:
    data = np.frombuffer(b"".join([*messages, bytes(2 * _LONGEST_ITEM)]), np.uint8)
    sizes = np.fromiter(map(len, messages), np.int64, len(messages))
    ends = sizes.cumsum()
    items, counts, rest = _items_of(data, ends - sizes, ends)
    steps, is_plain = _steps_at(data, rest, ends)
    edges = np.concatenate(([0], counts.cumsum()))

    (marks,) = (data == JSON_FOLLOWS[0]).nonzero()
    marks = np.append(marks[data[marks + 1] == JSON_FOLLOWS[1]], ends[-1])
    length_at = marks.take(marks.searchsorted(items + 2), mode="clip") + 2
    lengths = data[length_at].astype(np.int64)
    codes, is_usual = keys.find(data, items + 2, length_at - items - 2)
    is_usual &= length_at + 1 + lengths == items + 2 + data[items + 1]
    is_usual &= (lengths > 0) & (lengths <= _LONGEST_NUMBER)
    values, others = _numbers(data, length_at + 1, lengths * is_usual)
    is_usual[others] = False
    is_plain[edges.searchsorted((~is_usual).nonzero()[0], side="right") - 1] = False
    return Table(is_plain, steps, edges, codes, values)


def _items_of(data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """Walk all messages in step: where their opening items are, how many each has, and where those end."""
    rest, counts = starts.copy(), np.zeros(len(starts), np.int64)
    walking, rounds = np.arange(len(starts)), []
    while True:
        at = rest[walking]
        sizes = data[at + 1]
        after = at + 2 + sizes
        goes_on = (data[at] == ITEM) & (sizes < _LONGEST_ITEM) & (after <= ends[walking])
        walking = walking[goes_on]
        # A few long messages among short ones are quicker one by one, and will not count as plain.
        if 16 * len(walking) < len(starts):
            break
        rounds.append((walking, at[goes_on]))
        rest[walking] = after[goes_on]
        counts[walking] = len(rounds)
    items, firsts = np.empty(counts.sum(), np.int64), counts.cumsum() - counts
    for index, (walking, at) in enumerate(rounds):
        items[firsts[walking] + index] = at
    return items, counts, rest


def _steps_at(data: Bytes, at: Ints, ends: Ints) -> tuple[Ints, Flags]:
    """The step that follows each message's items, and whether it is written there in the usual way."""
    widths = data[at + 1].astype(np.int64) - 1
    is_usual = (data[at] == _STEP) & (data[at + 2] == _NUMBER) & (at + 3 + widths <= ends)
    is_usual &= (widths > 0) & (widths <= _WIDEST_STEP)
    steps = np.zeros(len(at), np.int64)
    for index in range(widths[is_usual].max(initial=0)):
        byte, is_inside = data[at + 3 + index].astype(np.int64), index < widths
        is_usual &= ~is_inside | ((byte < 128) == (index == widths - 1))
        steps |= (byte & 127) * is_inside << 7 * index
    return steps, is_usual


def _numbers(data: Bytes, starts: Ints, lengths: Ints) -> tuple[Floats, Ints]:
    """The values, and the indices of those that are no plain numbers."""
    if not len(starts):
        return np.empty(0), starts
    width = int(lengths.max()) + 1
    texts = _windows(data, starts, width)
    texts[texts == ord("\n")] = ord("?")
    texts[np.arange(len(starts)), lengths] = ord("\n")
    return read_numerals(texts[np.tri(width, dtype=bool).take(lengths, axis=0)].tobytes())


def _windows(data: Bytes, starts: Ints, width: int) -> Bytes:
    """A copy of so many bytes from each start."""
    every = np.ndarray((len(data) - width + 1,), f"V{width}", data, strides=(1,))
    return every[starts].view(np.uint8).reshape(len(starts), width)
