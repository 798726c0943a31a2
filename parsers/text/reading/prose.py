"""A quick way past sentences, of which no two may be alike."""

import re
from itertools import compress

import numpy as np

from runtop.model.batch import Ints
from runtop.model.regex import regex

_STRUCTURE = b"=|\t{#" + bytes(range(0x80, 0x100))
_IS_STRUCTURE = bytes(code in _STRUCTURE for code in range(256))
_A_DECIMAL = regex(rb"\x02(?<![a-f]\x02)(?<!\x01:\x02)(?![a-f])")  # not within a hash or a time of day
_A_SETTING = regex(rb":(?: +[\x01-\x04]| *+\S*+(?: \S++){0,2} *$)", re.MULTILINE)
_MAY_MEASURE = (
    "  ", "/s", "...", "python", "run ", "deepspeed ", "accelerate ", "fairseq-", "size(",
    "loss", "acc", "epo", "step", "iter", "reward", "batch", "score", "cost", "nan", "valid", "eval", "test",
    "task ", "round ", "client ", "experience ",
)  # fmt: skip
_FEWEST_WORDS = 4
# Looking for all the clues at once takes their first two letters, and only a hit is looked at further.
_OPENS_A_CLUE = np.zeros(1 << 16, bool)
_OPENS_A_CLUE[[int.from_bytes(clue[:2].encode(), "little") for clue in _MAY_MEASURE]] = True
_CLUE_WORDS = [
    (np.uint64(int.from_bytes(clue.encode()[:8], "little")), np.uint64((1 << 8 * min(len(clue), 8)) - 1))
    for clue in _MAY_MEASURE
]


def is_prose(skeleton: bytes) -> bool:
    return skeleton.count(b" ") >= _FEWEST_WORDS and not (
        1 in skeleton.translate(_IS_STRUCTURE)
        or _A_DECIMAL.search(skeleton)
        or _A_SETTING.search(skeleton)
        # In a str, which is several times faster than a regex or bytes.
        or any(map(skeleton.decode("latin-1").lower().__contains__, _MAY_MEASURE))
    )


def prose_among(skeletons: list[bytes]) -> set[bytes]:
    """Only ones for which `is_prose` holds, found for all at once."""
    text = b"\n".join([*skeletons, bytes(8)])
    codes = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    is_plain = np.diff(np.flatnonzero(codes == ord(" ")).searchsorted(ends), prepend=0) >= _FEWEST_WORDS
    starts = (found.start() for pattern in (_A_DECIMAL, _A_SETTING) for found in pattern.finditer(text))
    matches = np.fromiter(starts, np.int64)
    structure = np.flatnonzero(np.frombuffer(text.translate(_IS_STRUCTURE), bool))
    for places in (matches, structure, *_clues_in(text.lower())):
        is_plain[ends.searchsorted(places)] = False
    return set(compress(skeletons, is_plain.tolist()))


def _clues_in(text: bytes) -> list[Ints]:
    """`text` ends in eight spare bytes."""
    pairs, words = (np.ndarray((len(text) - 8,), kind, text, strides=(1,)) for kind in ("<u2", "<u8"))
    places = np.flatnonzero(_OPENS_A_CLUE.take(pairs))
    found = words[places]
    return [places[found & mask == word] for word, mask in _CLUE_WORDS]
