"""Lexing for lines that differ only in their numbers: all are walked at once, a number at a time."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints
from runtop.parsers.text.lexing import numbers
from runtop.parsers.text.lexing.decimals import POWERS, ROOM, Flags, Words, added_up, scaled

Stencil = tuple[bytes, ...]  # the text around a line's numbers

FEWEST_LINES = 600  # below this, numpy's cost per call outweighs the gain
_SAMPLES = 12
_LONGEST_LINE = 4096
_MARGIN = _LONGEST_LINE + 256  # a line that does not fit may be read this far past its end
_MARKER = re.compile(b"[" + numbers.MARKERS + b"]")
_MAY_JOIN_A_NUMBER = re.compile(rb".*\.|\.?[eE][-+]?", re.DOTALL)
_MAKES_A_DASH = re.compile(rb".*[\w)\]%-]", re.DOTALL)
_DOT, _COMMA, _MINUS, _PLUS, _E = b".,-+e"
_IN_NUMBERS = b"0123456789.,-+eE"
_MOST_GROUPS = 5


class Fitted(NamedTuple):
    """Of the lines that were tried, the `fits` have the skeletons `kinds` and a row each of `values`."""

    fits: Flags
    skeletons: list[bytes]
    kinds: Ints
    values: Floats


def common_stencils(block: bytes, starts: Ints, ends: Ints) -> list[Stencil]:
    """Those that many lines of a block seem to have. A wrong guess only costs time."""
    if len(starts) < FEWEST_LINES:
        return []
    # The golden ratio falls in with no cycle of lines.
    picks = (np.arange(_SAMPLES) * 0.618034 % 1 * len(starts)).astype(np.int64)
    alike = defaultdict(list)
    for start, end in zip(starts[picks].tolist(), ends[picks].tolist(), strict=True):
        if end - start < _LONGEST_LINE:
            alike[block[start:end].translate(None, _IN_NUMBERS)].append(block[start:end])
    enough = max(_SAMPLES / 4, _SAMPLES * FEWEST_LINES / len(starts))
    common = (lines[0] for lines in sorted(alike.values(), key=len, reverse=True) if len(lines) >= enough)
    stencils = (tuple(_MARKER.split(numbers.split_numbers(line)[0])) for line in common)
    return [
        each for each in stencils if len(each) > 1 and not any(map(_MAY_JOIN_A_NUMBER.fullmatch, each[:-1]))
    ]


def with_margins(block: bytes) -> bytes:
    return b"".join((bytes(8), block, bytes(_MARGIN)))


def fit(stencil: Stencil, padded: bytes, starts: Ints, ends: Ints) -> Fitted:
    """`padded` is `with_margins` of the block in which the lines start and end."""
    walk = _Walk(padded, starts + 8, ends + 8)
    values = np.empty((len(starts), len(stencil) - 1))
    kinds, skeletons = np.zeros(len(starts), np.int64), [b""]
    columns = []
    for slot, text in enumerate(stencil[:-1]):
        may_be_signed = not _MAKES_A_DASH.fullmatch(text) and bool(text or not slot)
        values[:, slot], markers = walk.number(walk.text(text), may_be_signed=may_be_signed)
        columns.append(markers)
    walk.text(stencil[-1] + b"\n")
    fits = walk.fits
    for text, markers in zip(stencil, columns, strict=False):
        kinds, skeletons = _told_apart(kinds, [skeleton + text for skeleton in skeletons], markers, fits)
    return Fitted(fits, [skeleton + stencil[-1] for skeleton in skeletons], kinds, values)


def _told_apart(
    kinds: Ints, skeletons: list[bytes], markers: NDArray[np.uint8], fits: Flags
) -> tuple[Ints, list[bytes]]:
    """The kinds and their skeletons after one more number, which may be whole in some lines only."""
    first = markers[fits.argmax()]
    if not ((markers != first) & fits).any():
        return kinds, [b"%b%c" % (skeleton, first) for skeleton in skeletons]
    codes = (kinds * 8 + markers) * fits
    is_used = np.bincount(codes) > 0
    is_used[0] = False
    longer = [b"%b%c" % (skeletons[code // 8], code % 8) for code in np.flatnonzero(is_used).tolist()]
    return np.maximum(is_used.cumsum() - 1, 0).take(codes), longer


class _Run(NamedTuple):
    """A run of digits in each line, and the byte after it."""

    values: Words
    lengths: Ints
    after: NDArray[np.uint8]
    too_large: Flags | None = None


class _Walk:
    """A place in each of many lines."""

    def __init__(self, padded: bytes, starts: Ints, ends: Ints) -> None:
        self.fits = np.ones(len(starts), bool)
        self._padded = padded
        self._at, self._ends = starts, ends

    def text(self, text: bytes) -> Words:
        """Step over `text`, and return the eight bytes after it."""
        self._at = np.minimum(self._at, self._ends)  # only a line that does not fit is past its end
        width = -(-len(text) // 8) * 8
        words = self._bytes(self._at + (len(text) - width), width + 8).reshape(len(self._at), -1)
        for index, wanted in enumerate(np.frombuffer(text.rjust(width, b"\0"), "<u8")):
            unwanted = np.uint64(0 if index else 8 * (width - len(text)))
            self.fits &= words[:, index] >> unwanted == wanted >> unwanted
        self._at += len(text)
        return words[:, -1].copy()

    def number(self, words: Words, *, may_be_signed: bool) -> tuple[Floats, NDArray[np.uint8]]:
        """Step over the number that begins with `words`, and return its value and its marker."""
        negative = np.flatnonzero(words.astype(np.uint8) == _MINUS) if may_be_signed else self._at[:0]
        if len(negative):
            self._at[negative] += 1
            words[negative] = self._bytes(self._at[negative], 8)
        digits, lengths, after, too_large = self._run(self._at, words)
        self.fits &= lengths > 0 if too_large is None else (lengths > 0) & ~too_large
        self._at += lengths
        markers = np.full(len(words), numbers.INTEGER, np.uint8)
        if (has_comma := after == _COMMA).any():
            self._groups(digits, after, markers, has_comma & ((lengths > 1) | (digits > 0)))
        powers = None
        if (has_point := after == _DOT).any():
            decimals = self._join(digits, after, has_point)
            markers[decimals > 0], powers = numbers.DECIMAL, -decimals
        if (has_e := after | 32 == _E).any():
            powers = self._exponents(np.flatnonzero(has_e), markers) + (0 if powers is None else powers)
        values = self._scaled(digits, powers)
        values[negative] *= -1
        markers[values >= numbers.LARGE_FROM] = numbers.LARGE
        return values, markers

    def _groups(
        self, digits: Words, after: NDArray[np.uint8], markers: NDArray[np.uint8], may: Flags
    ) -> None:
        for _ in range(_MOST_GROUPS):
            joined = self._join(digits, after, may, only=3) > 0
            markers[joined] = numbers.GROUPED
            if not (may := joined & (after == _COMMA)).any():
                return
        self.fits &= ~may

    def _join(self, digits: Words, after: NDArray[np.uint8], may: Flags, only: int = 0) -> Ints:
        """Where `may` says so, add the digits behind the next byte to `digits`. Returns how many."""
        more = self._run(self._at + 1)
        joins = may & (more.lengths == only if only else more.lengths > 0)
        lengths = more.lengths * joins
        self.fits &= digits < ROOM.take(lengths, mode="clip")
        if more.too_large is not None:
            self.fits &= ~(more.too_large & joins)
        digits *= POWERS.take(lengths, mode="clip")
        digits += more.values * joins
        np.copyto(after, more.after, where=joins)
        self._at += lengths + joins
        return lengths

    def _exponents(self, lines: Ints, markers: NDArray[np.uint8]) -> Ints:
        signs = np.frombuffer(self._padded, np.uint8).take(self._at[lines] + 1)
        starts = self._at[lines] + 1 + ((signs == _MINUS) | (signs == _PLUS))
        written, lengths, _, _ = self._run(starts)
        self.fits[lines] &= lengths < 4
        found = lengths > 0
        self._at[lines[found]] = (starts + lengths)[found]
        markers[lines[found]] = numbers.DECIMAL
        exponents = np.zeros(len(markers), np.int64)
        exponents[lines] = np.where(signs == _MINUS, -1, 1) * (written % 1000).view(np.int64)
        return exponents

    def _scaled(self, digits: Words, powers: Ints | None) -> Floats:
        if powers is None:
            return digits.view(np.int64).astype(np.float64)
        values, doubtful = scaled(digits, powers)
        self.fits[doubtful] = False
        return values

    def _run(self, at: Ints, words: Words | None = None, rounds: int = 3) -> _Run:
        """The digits at `at`, whose first eight bytes `words` may give."""
        words = self._bytes(at, 8) if words is None else words
        digits = words.view(np.uint8) ^ np.uint8(ord("0"))
        others = (digits > 9).view("<u8")
        counts = np.bitwise_count(
            (others - np.uint64(1)) & ~others
        )  # of the bits before the first other byte
        bits = counts.astype(np.uint64)
        values = added_up(digits.view("<u8") << (np.uint64(64) - bits))
        lengths, after = (bits >> np.uint64(3)).view(np.int64), (words >> bits).astype(np.uint8)
        if (counts < 64).all():
            return _Run(values, lengths, after)
        longer = np.flatnonzero(counts == 64)
        too_large = np.zeros(len(at), bool)
        too_large[longer] = True
        if rounds > 1:
            rest = self._run(at[longer] + 8, rounds=rounds - 1)
            too_large[longer] = values[longer] >= ROOM.take(rest.lengths, mode="clip")
            if rest.too_large is not None:
                too_large[longer] |= rest.too_large
            values[longer] = values[longer] * POWERS.take(rest.lengths, mode="clip") + rest.values
            lengths[longer], after[longer] = rest.lengths + 8, rest.after
        return _Run(values, lengths, after, too_large)

    def _bytes(self, at: Ints, width: int) -> Words:
        windows = np.ndarray((len(self._padded) - width,), f"V{width}", self._padded, strides=(1,))
        words: Words = windows[at].view("<u8")
        return words
