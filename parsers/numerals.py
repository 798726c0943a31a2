"""Cells of plain numbers, a whole block at a time, with exactly the result of `float`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runtop.model.batch import Floats, Ints
from runtop.parsers.text.lexing.decimals import PADDING, POWERS, ROOM, Flags, Words, digit_runs, scaled

_PIECE_BYTES = 256 << 10  # so that the temporary arrays stay in the processor's cache
_SAFE_DIGITS = 18  # so many never overflow
_MOST_EXPONENT_DIGITS = 3
_NEWLINE, _POINT, _PLUS, _MINUS, _E = b"\n.+-e"


class Numerals(NamedTuple):
    values: Floats  # NaN for an empty cell
    others: Ints  # the cells that are left to the caller: words, padded numbers, and the rare hard one


class _Marks(NamedTuple):
    """Every byte that is no digit, with the digits before it."""

    kinds: NDArray[np.uint8]
    lengths: Ints
    digits: Words
    too_large: Flags


def read_numerals(lines: bytes, delimiter: bytes = b"\n") -> Numerals:
    """A cell ends at the delimiter or at a newline, and `lines` end with one."""
    pieces, start = [], 0
    while start < len(lines):
        end = lines.find(b"\n", start + _PIECE_BYTES) + 1 or len(lines)
        pieces.append(_read_piece(b"0" * PADDING + b"\n" + memoryview(lines)[start:end], ord(delimiter)))
        start = end
    firsts = np.cumsum([0, *(len(piece.values) for piece in pieces)])
    others = [piece.others + first for piece, first in zip(pieces, firsts, strict=False)]
    return Numerals(np.concatenate([piece.values for piece in pieces]), np.concatenate(others))


def _read_piece(data: bytes, delimiter: int) -> Numerals:
    """Each cell is read backwards from its end: exponent, fraction, whole part, sign."""
    marks = _marks_in(data)
    kinds, lengths = marks.kinds, marks.lengths
    (edges,) = ((kinds == delimiter) | (kinds == _NEWLINE)).nonzero()
    starts, ends = edges[:-1], edges[1:]
    last, exponents = _without_exponents(marks, ends)
    has_point = kinds.take(last - 1) == _POINT
    first = last - has_point
    decimals = lengths.take(last) * has_point
    counts = lengths.take(first) + decimals
    wholes = marks.digits.take(first)
    mantissas = wholes * POWERS.take(decimals, mode="clip") + marks.digits.take(last) * has_point
    values, hard = scaled(mantissas, exponents - decimals)

    (led,) = (first - starts != 1).nonzero()
    sign = starts[led] + 1
    is_signed = _is_sign(marks, sign) & (first[led] == sign + 1)
    values[led[kinds[sign] == _MINUS]] *= -1
    (long,) = (counts > _SAFE_DIGITS).nonzero()
    overflows = marks.too_large[first[long]] | marks.too_large[last[long]]
    overflows |= wholes[long] >= ROOM.take(decimals[long], mode="clip")
    (blank,) = (counts == 0).nonzero()
    values[blank] = np.nan
    others = hard, led[~is_signed], long[overflows], blank[ends[blank] - starts[blank] > 1]
    return Numerals(values, np.concatenate(others))


def _marks_in(data: bytes) -> _Marks:
    codes = np.frombuffer(data, np.uint8)
    (places,) = (codes - ord("0") > 9).nonzero()
    lengths = places - 1
    lengths[1:] -= places[:-1]
    lengths[0] = 0
    return _Marks(codes.take(places), lengths, *digit_runs(data, places, lengths))


def _without_exponents(marks: _Marks, ends: Ints) -> tuple[Ints, Ints]:
    """For each cell, the mark that ends its mantissa, and its exponent."""
    exponents = np.zeros(len(ends), np.int64)
    (letters,) = (marks.kinds | 32 == _E).nonzero()
    if not len(letters):
        return ends, exponents
    cells = ends.searchsorted(letters)
    end = ends[cells]
    length = marks.lengths[end]
    is_sound = (end == letters + 1 + _is_sign(marks, letters + 1)) & (length > 0)
    is_sound &= length <= _MOST_EXPONENT_DIGITS
    sizes = marks.digits[end].view(np.int64)
    last = ends.copy()
    last[cells[is_sound]] = letters[is_sound]
    exponents[cells[is_sound]] = np.where(marks.kinds[letters + 1] == _MINUS, -sizes, sizes)[is_sound]
    return last, exponents


def _is_sign(marks: _Marks, at: Ints) -> Flags:
    kinds = marks.kinds[at]
    is_sign: Flags = ((kinds == _PLUS) | (kinds == _MINUS)) & (marks.lengths[at] == 0)
    return is_sign
