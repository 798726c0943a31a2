"""A skeleton as text, from which each reader rubs out the part that it has understood."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from runtop.model.regex import regex
from runtop.parsers.text.template import INF_SLOT, MINUS_INF_SLOT, NAN_SLOT

BREAK = "\x00"  # stands where something was rubbed out
INTEGER, DECIMAL, GROUPED, LARGE, MALFORMED = "\x01", "\x02", "\x03", "\x04", "\x05"

_FIRST_PLACEHOLDER = 0xF0000
_PLACEHOLDER = regex("[\U000f0000-\U000fffff]")
_CLASSES = {
    "<i>": r"[\x01\x03\x04]",  # an integer
    "<d>": r"\x02",  # a number with a point or an exponent
    "<n>": r"[\x01-\x04]",  # either
    "<x>": r"[\x01-\x05]",  # or something like a version
}


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression in which <i>, <d>, <n> and <x> stand for numbers."""
    for name, characters in _CLASSES.items():
        source = source.replace(name, characters)
    return regex(source, flags)


_MARKER = pattern("<x>")
_OPENING = pattern(
    r"(?i:[^|]{0,80}?(?:step|iter\w{0,5}|epoch)[\"':=\[ ]{1,12}"
    r"|\[(?=\x01(?:/\x01)?\] ?[a-z]))<i>[^\x02]{4,80}(?=<d>)"
)
_GLUED_WARNING = pattern(r"<d>[\]%, ]{0,3}((?:[A-Z]:|[\w.]{0,40})[/\\]\S{1,300}\.py:\x01: \w{0,40}Warning: )")
_MOST_MESSAGES = 64  # the last ones are read
_MAY_BE_NONFINITE = regex(r"nan|inf(?![oe])|∞|#ind")
_MARKER_OR_NONFINITE = pattern(
    r"\x01\.#(?:INF|IND|QNAN|SNAN)\x01?|<x>|(?:(?<![\w./-])|(?<=[\x02%]/))[-+]?(?:\.?nan(?:\(ind\))?|\.?inf(?:inity)?|∞)(?:(?=ms\b)|(?![\w-]))",
    re.IGNORECASE,
)
_AFTER_SEPARATOR = regex(r"(?:[:=(\[/|,]|\t|  )\s*[\"']?$")
_AFTER_A_LOSS = regex(r"(?:(?:loss|mse)[\w\x01]{0,30} ?[:=] *|\ba loss of )$", re.IGNORECASE)
_NO_SENTENCE_GOES_ON = regex(r"\.?\s*$| \w{1,20}[=:]| [A-Za-z]{1,3}(?:$|[,;|])")
_IN_A_SENTENCE = regex(
    r"(?:^|\b(?:of|a|an|or|and|for|no|with|to|found|detected|got|has|contains|check)) *$", re.I
)
_BEFORE_MORE_VALUES = pattern(
    r"\s*(?:$|[^\w\s]|<n>)|  |\t| [\w/@.\x01 ]{1,30}[ :=]+(?:- )?(?:<n>|-?nan|-?inf)", re.IGNORECASE
)


class Sketch:
    def __init__(self, text: str) -> None:
        self._slots: list[int] | None = None
        if not text.isascii():
            text = _PLACEHOLDER.sub(" ", text)
        if _MAY_BE_NONFINITE.search(text.lower()):
            text = self._with_nonfinite_as_numbers(text)
        self.text = self.original = text
        self.start = 0  # of the message
        self._positions = [found.start() for found in _MARKER.finditer(text)]

    @property
    def has_numbers(self) -> bool:
        return bool(self._positions)

    def each_message(self) -> Iterator[None]:
        """Shows the messages one at a time, where several processes' have run together in one line."""
        text, opening = self.text, _OPENING.match(self.text)
        starts = [0]
        while opening and (at := text.find(opening[0], starts[-1] + 1)) > 0:
            starts.append(at)
        if "Warning: " in text and (glued := _GLUED_WARNING.search(text, starts[-1])):
            starts.append(glued.start(1))
        del starts[:-_MOST_MESSAGES]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            self.start, self.text = start, " " * start + text[start:end]
            yield

    def slot(self, position: int) -> int:
        index = bisect_left(self._positions, position)
        return index if self._slots is None else self._slots[index]

    def slots(self, start: int, end: int) -> tuple[int, ...]:
        within = self._positions[bisect_left(self._positions, start) : bisect_left(self._positions, end)]
        return tuple(map(self.slot, within))

    def excerpt(self, start: int, end: int) -> str:
        """The text as it was, with a placeholder for each number that `spelled` can fill in."""

        return _MARKER.sub(
            lambda found: placeholder(self.slot(start + found.start())), self.original[start:end]
        )

    def rub_out(self, start: int, end: int, filler: str = BREAK) -> None:
        self.text = self.text[:start] + filler * (end - start) + self.text[end:]

    def rub_out_all(self, what: re.Pattern[str], filler: str = BREAK) -> None:
        self.text = what.sub(lambda found: filler * len(found[0]), self.text)

    def _with_nonfinite_as_numbers(self, text: str) -> str:
        slots = self._slots = []
        seen = 0

        def marker(found: re.Match[str]) -> str:
            nonlocal seen
            word = found[0].lower()
            numbers = len(_MARKER.findall(word))
            seen += numbers
            if numbers == len(word):
                slots.append(seen - 1)
                return word
            if not numbers and not _stands_as_value(found):
                return found[0]
            is_nan = "nan" in word or "ind" in word
            slots.append(NAN_SLOT if is_nan else MINUS_INF_SLOT if word[0] == "-" else INF_SLOT)
            return DECIMAL

        return _MARKER_OR_NONFINITE.sub(marker, text)


def _stands_as_value(word: re.Match[str]) -> bool:
    """Not so in "number of nan iterations: 0", nor in "nan_count: 0"."""
    follows_a_loss = _AFTER_A_LOSS.search(word.string, max(0, word.start() - 60), word.start())
    if follows_a_loss and _NO_SENTENCE_GOES_ON.match(word.string, word.end()):
        return True
    before = word.string[max(0, word.start() - 12) : word.start()]
    if word.string.startswith((":", "=", '":', "':"), word.end()) or _IN_A_SENTENCE.search(
        before[-11:].rjust(1)
    ):
        return bool(before) and before.isspace()
    if (
        before.rstrip(" \"'").endswith(("=", ":"))
        and not word.string[word.end() : word.end() + 2].strip().isalpha()
    ):
        return True
    follows = _BEFORE_MORE_VALUES.match(word.string, word.end()) or word.string.startswith("ms", word.end())
    return bool(follows) and (before.endswith(" ") or _AFTER_SEPARATOR.search(before) is not None)


def placeholder(slot: int) -> str:
    return chr(_FIRST_PLACEHOLDER + slot) if slot >= 0 else "nan" if slot == NAN_SLOT else "inf"


def placeholders_in(text: str) -> list[int]:
    return [] if text.isascii() else [ord(mark) - _FIRST_PLACEHOLDER for mark in _PLACEHOLDER.findall(text)]


def spelled(text: str, numbers: Sequence[str]) -> str:
    return _PLACEHOLDER.sub(lambda mark: numbers[ord(mark[0]) - _FIRST_PLACEHOLDER], text)


def generic(name: str) -> str:
    """A name fit for asking about its role, whatever its numbers are."""
    return name if name.isascii() else _PLACEHOLDER.sub("1", name)
