"""A quick search for the fragments without which no line is a notice."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Ints
from runtop.parsers.notices import exits, tracebacks
from runtop.parsers.notices.activities import ACTIVITIES
from runtop.parsers.notices.failures import FAILURES
from runtop.parsers.notices.sign import Sign

_SIGNS = (*FAILURES, *ACTIVITIES)
_CLUES = tuple(exits.CLUES.union(tracebacks.CLUES, *(sign.clue_set for sign in _SIGNS)))
_CASE_BIT = 0x20
_SHORTEST, _LONGEST = 4, 8  # bytes of a clue that the search of a block compares
_HASH_BITS = 18
_MIX_4, _MIX_8 = np.uint32(0x9E3779B1), np.uint64(0x9E3779B97F4A7C15)
_CHUNK = 1 << 16  # bytes at a time, so that temporary arrays stay in the processor's cache


def clues_in(line: str) -> frozenset[str]:
    lower = line.lower()
    return frozenset([clue for clue in _CLUES if clue in lower])


@lru_cache(maxsize=1024)
def signs_for(clues: frozenset[str]) -> tuple[Sign, ...]:
    return tuple(sign for sign in _SIGNS if not clues.isdisjoint(sign.clue_set))


def signs_in(line: bytes) -> tuple[Sign, ...] | None:
    """The signs worth trying on a line, or None if it has no clue at all."""
    clues = clues_in(line.decode("latin-1"))
    return signs_for(clues) if clues else None


def find_clues(block: bytes) -> Ints:
    """The offsets at which a clue may begin, in order: all that do, and a few that do not.

    Every four bytes are hashed into a table of the clues' beginnings, and the hits into one of longer parts.
    """
    beginnings, parts = _tables()
    text = np.frombuffer(block + b"\n" * 2 * _LONGEST, np.uint8) | np.uint8(_CASE_BIT)
    hits = [np.empty(0, np.int64)]
    for start in range(0, len(block), _CHUNK):
        count = (min(_CHUNK, len(block) - start) + 3) // 4
        for shift in range(start, start + 4):
            words = np.frombuffer(text.data, "<u4", count, shift)
            hits.append(beginnings.take(_hash_4(words)).nonzero()[0] * 4 + shift)
    places = np.concatenate(hits)
    longer: NDArray[np.uint64] = np.ndarray((len(block) + _LONGEST,), "<u8", text.data, 0, (1,))[places]
    is_clue = np.zeros(len(places), bool)
    for length in range(_SHORTEST, _LONGEST + 1):
        is_clue |= parts.take(_hash_8(longer & np.uint64(256**length - 1)))
    return np.sort(places[is_clue & (places < len(block))])


def _hash_4(words: NDArray[np.uint32]) -> Ints:
    return ((words * _MIX_4) >> np.uint32(32 - _HASH_BITS)).astype(np.int64)


def _hash_8(words: NDArray[np.uint64]) -> Ints:
    return ((words * _MIX_8) >> np.uint64(64 - _HASH_BITS)).view(np.int64)


@cache
def _tables() -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    word_ends = [bytes([code]) for code in range(256) if not bytes([code]).isalpha()]
    spelled_out = [
        clue.encode() + end for clue in _CLUES for end in (word_ends if len(clue) < _SHORTEST else [b""])
    ]
    numbers = [
        int.from_bytes([code | _CASE_BIT for code in each[:_LONGEST]], "little") for each in spelled_out
    ]
    words = np.array(numbers, np.uint64)
    beginnings, parts = np.zeros(1 << _HASH_BITS, bool), np.zeros(1 << _HASH_BITS, bool)
    beginnings[_hash_4(words.astype(np.uint32))] = parts[_hash_8(words)] = True
    return beginnings, parts
