"""The general reader: finds names, values and units in running text."""

import re
from itertools import count

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_validation, vocabulary
from runtop.parsers.company import stand_in_of
from runtop.parsers.counters import is_a_counter, is_epoch, step_rank
from runtop.parsers.text.reading import tokens
from runtop.parsers.text.reading.findings import Findings, Pair
from runtop.parsers.text.reading.naming import is_a_bare_split, is_outcome
from runtop.parsers.text.reading.sketch import DECIMAL, GROUPED, INTEGER, Sketch, generic, placeholder
from runtop.parsers.text.reading.suffixes import Suffixes
from runtop.parsers.text.reading.units import UNITS
from runtop.parsers.text.template import Commas

_VALUE_THEN_NAME = regex(r"(\S+) (\w+_\S+)")  # as in `mode: fast train_loss: 2.5`
_AN_AVERAGE = regex(r"(?:avg|average|mean|ema|smoothed|raw|best|max|min|std|global)\.?", re.IGNORECASE)
_TWO_NAMES = regex(r"(\w+(?: \w+){0,2}) ?\((\w+)\)")  # as in `time (data): 0.5 (0.1)`
_BETWEEN_TWO_NAMES = regex(r"[a-zA-Z]\x01?(?:, ?| and | / )[a-zA-Z]")
_OF_THE = regex(r" (?:of|for|in|at|after) the$")
_TELLS_OF_TRAINING = regex(r"loss|acc|cost|err|reward|epoch", re.IGNORECASE)
_MARKER = regex(r"([\x01-\x04])(%?)")
_LONG_LIST = 8  # it has a value for each class or each epoch, and the first stands for nothing
_FLAGS = vocabulary("true false none null n/a")
_LINKS = vocabulary("of over on for across")


def find_pairs(sketch: Sketch, start: int = 0, end: int | None = None) -> Findings:
    return _Scanner(sketch, start, len(sketch.text) if end is None else end).scan()


def commas_at(text: str, position: int, name: str) -> Commas:
    """A loss of 2,125 could be either, unless some other number in the line has a point."""
    if text[position] == GROUPED:
        is_unsure = DECIMAL not in text and role_of(generic(name)) in ("loss", "val_loss")
        return Commas.UNSURE if is_unsure else Commas.THOUSANDS
    is_decimal = tokens.DECIMAL_COMMA.match(text, position) and role_of(generic(name))
    return Commas.DECIMAL if is_decimal else Commas.THOUSANDS


def _opens_with_a_known_name(names: str) -> bool:
    """Not so `done, loss: 0.5 0.25`."""
    first = generic(tokens.BETWEEN_NAMES.split(names)[0].replace(INTEGER, "1"))
    return bool(role_of(first)) or is_outcome(first) or is_a_counter(first)


class _Scanner:
    def __init__(self, sketch: Sketch, start: int, end: int) -> None:
        self._sketch = sketch
        self._text = sketch.text[:end]
        self._at = start
        self._suffixes = Suffixes(sketch, self._text)
        self._found = Findings()
        self._loose: list[str] = []
        self._phrase: tuple[int, int] | None = None  # the words that may be a name
        self._last_phrase: tuple[int, int] | None = None
        self._key = ""  # the name before a colon, when words follow it
        self._subject = ""  # the last name that had a value for each split or window
        self._separated = self._bracketed = self._wide = False
        self._has_lists_of_names = _BETWEEN_TWO_NAMES.search(self._text, start) is not None

    def scan(self) -> Findings:
        while token := tokens.TOKEN.match(self._text, self._at):
            self._at = token.end()
            match token.lastgroup:
                case "word":
                    self._word(*token.span())
                case "number":
                    self._number(token.end() - 1)
                case "separator":
                    self._separator()
                case "open":
                    self._open(token.start())
                case "wide":
                    self._wide = True
                case "other":
                    self._let_go()
        self._let_go()
        self._found.trail = " ".join(self._loose)
        return self._found

    def _word(self, start: int, end: int) -> None:
        if self._separated and not self._bracketed:
            key = self._take_phrase()
            self._loose += filter(None, [self._key])
            self._key = key
        elif self._wide or self._bracketed:
            self._let_go()
        may_open_a_list = self._phrase is None and self._has_lists_of_names
        listed = tokens.NAMES_IN_A_ROW.match(self._text, start) if may_open_a_list else None
        if listed and _opens_with_a_known_name(listed["names"]) and self._pair_up(listed):
            return
        self._phrase = (self._phrase[0] if self._phrase else start, end)

    def _separator(self) -> None:
        self._separated = self._phrase is not None
        if self._phrase is None or tokens.NUMBER_VALUE.match(self._text, self._at):
            return
        value = tokens.WORD_VALUE.match(self._sketch.original, self._at, len(self._text))
        if value and (value[0][0] != "[" or "'" in value[0] or '"' in value[0]):
            self._found.settings.append(
                (self._take_phrase(), self._sketch.excerpt(*value.span()).strip("\"'"))
            )
            self._at = value.end()
            if is_a_bare_split(split := self._found.settings[-1][0]) and value[0].lower() not in _FLAGS:
                self._loose.append(split)  # as in `valid=dev_clean loss=1.5`

    def _open(self, start: int) -> None:
        if (listed := tokens.LISTED_NAMES.match(self._text, start)) and self._pair_up(listed):
            return
        qualifier = tokens.QUALIFIER.match(self._text, start)
        phrase = self._phrase
        is_a_count = qualifier and phrase and INTEGER in qualifier[0] and is_epoch(self._text[slice(*phrase)])
        if qualifier and self._phrase and not self._separated and not is_a_count:
            self._phrase, self._at = (self._phrase[0], qualifier.end()), qualifier.end()
        else:
            self._bracketed = True

    def _pair_up(self, listed: re.Match[str]) -> bool:
        names = tokens.BETWEEN_NAMES.split(self._sketch.excerpt(*listed.span("names")))
        slots = self._sketch.slots(*listed.span("values"))
        markers = _MARKER.findall(listed["values"])
        is_a_fraction = " / " in listed["names"] and DECIMAL not in listed["values"]
        has_more_of_each = len(slots) > len(names) and all(map(_opens_with_a_known_name, names))
        if has_more_of_each:  # only the first value is surely the first name's
            names, slots, markers = names[:1], slots[:1], markers[:1]
        if len(names) != len(slots) or is_a_fraction:
            return False
        stem = self._take_phrase() if self._text[listed.start() - 1] == "@" else ""
        if self._phrase and all(map(is_a_bare_split, names)):
            stem = f"{self._take_phrase()} "  # loss (train, val): 0.5, 0.75
        self._let_go()
        for name, slot, (marker, unit) in zip(names, slots, markers, strict=True):
            lead, self._loose = " ".join(self._loose), []
            self._found.pairs.append(
                Pair(stem + name, slot, marker, unit or None, is_explicit=True, lead=lead)
            )
        self._at = listed.end()
        return True

    def _take_phrase(self) -> str:
        phrase = self._sketch.excerpt(*self._phrase) if self._phrase else ""
        self._last_phrase, self._phrase = self._phrase, None
        self._separated = self._bracketed = self._wide = False
        return phrase

    def _let_go(self) -> None:
        """The words so far name no number."""
        phrase = self._take_phrase()
        if self._key and phrase:
            self._found.settings.append((self._key, phrase))
        self._loose += filter(None, (self._key, phrase))
        self._key = ""

    def _number(self, position: int) -> None:
        pair = Pair("", self._sketch.slot(position), self._text[position])
        pair.is_explicit, pair.is_bracketed = self._separated, self._bracketed
        pair.name = self._take_phrase()
        if self._key and pair.is_explicit and (glued := _VALUE_THEN_NAME.fullmatch(pair.name)):
            self._found.settings.append((self._key, glued[1]))
            pair.name, self._key = glued[2], ""
        pair.lead = " ".join(filter(None, (*self._loose, self._key)))
        self._loose, self._key = [], ""
        pairs = self._found.pairs
        if (
            pairs
            and pair.name
            and not pair.lead
            and _AN_AVERAGE.fullmatch(pair.name)
            and pairs[-1].is_decimal
            and not _AN_AVERAGE.fullmatch(pairs[-1].name.rpartition(" ")[2])
        ):
            pair.name = f"{pairs[-1].name} {pair.name}".strip()
        if pair.is_bracketed and (rest := tokens.REST_OF_LIST.match(self._text, self._at)):
            self._list(pair, rest)
            return
        self._found.commas = max(self._found.commas, commas_at(self._text, position, pair.name))
        if not pair.is_decimal and (self._is_a_window(pair) or self._counts_within_a_name(pair)):
            return
        is_a_step = step_rank(pair.name.removeprefix("between ")) is not None
        if is_a_step and (end := tokens.END_OF_RANGE.match(self._text, self._at)):
            pair.slot, self._at = self._sketch.slot(end.end() - 1), end.end()  # batch 0-20
        if pair.is_bracketed and tokens.BARE_POINT.match(self._text, self._at):
            pair.marker = DECIMAL
        self._at = self._suffixes.take(pair, self._at, pairs[-1].name if pairs else "")
        self._split_after(pair)
        pairs.append(pair)
        if share := self._share_beside(pair):
            self._at, slot = share.end(), self._sketch.slot(share.start("share"))
            pairs.append(Pair(f"{pair.name} share", slot, unit="%", is_explicit=True))
        elif pair.name and (average := self._average_of(pair)):
            self._at = average.end()
            if (
                (both := _TWO_NAMES.fullmatch(pair.name))
                and average[0].endswith(")")
                and both[2] not in UNITS
            ):
                pair.name = both[1]

    def _share_beside(self, pair: Pair) -> re.Match[str] | None:
        """As in `val: 1.25 (60.5%)`."""
        may_be_a_loss = pair.is_decimal and not pair.unit and is_a_bare_split(pair.name)
        return tokens.SHARE.match(self._text, self._at) if may_be_a_loss else None

    def _average_of(self, pair: Pair) -> re.Match[str] | None:
        """Not so the brackets of `epoch 3 (20/90)` and of `loss 0.5 (0.25 sec)`."""
        average = tokens.AVERAGE.match(self._text, self._at)
        is_an_epoch = not pair.is_decimal and is_epoch(pair.name.rpartition(" ")[2])
        if not average or (is_an_epoch and ("/" in average[0] or average[0].count(DECIMAL) > 1)):
            return None
        is_its_time = tokens.A_DURATION.match(self._text, self._at) and role_of(generic(pair.name)) == "loss"
        return None if is_its_time else average

    def _split_after(self, pair: Pair) -> None:
        """As in `loss 0.5 (train), 0.75 (dev)`. A lone one may speak for the whole line."""
        split = tokens.SPLIT_AFTER.match(self._text, self._at) if pair.is_decimal else None
        if split and len(tokens.SPLIT_AFTER.findall(self._text)) > 1:
            self._subject = pair.name or self._subject
            self._at, pair.name = split.end(), f"{split[1]} {self._subject}".strip()

    def _is_a_window(self, pair: Pair) -> bool:
        """As in `fps (10 sec: 5.5, 60 sec: 5.25)`."""
        window = tokens.WINDOW.match(self._text, self._at)
        subject = pair.name.removesuffix(" is") if pair.is_bracketed else "" if pair.name else self._subject
        if not (window and subject):
            return False
        self._subject, self._at = subject, window.end() + 1
        name = f"{subject} ({placeholder(pair.slot)}{window[window.lastindex or 0]})"
        self._found.pairs.append(
            Pair(name, self._sketch.slot(window.end()), is_explicit=True, lead=pair.lead)
        )
        return True

    def _counts_within_a_name(self, pair: Pair) -> bool:
        """As in `loss after 50 steps: 1.5`, `loss of the 9th batch: 1.5` and `val loss 50: 1.5`."""
        subject, _, last = pair.name.rpartition(" ")
        if (
            pair.is_explicit
            or pair.is_bracketed
            or not (role_of(generic(pair.name)) or is_validation(subject) or stand_in_of(subject))
        ):
            return False
        if self._last_phrase and (things := tokens.HOW_MANY.match(self._text, self._at)) and last in _LINKS:
            start, end = self._last_phrase
            self._phrase, self._at = (start, end - len(last) - 1), things.end()
            return True
        if (of := _OF_THE.search(pair.name)) and (counted := tokens.NTH_COUNTER.match(self._text, self._at)):
            self._phrase = self._last_phrase and (self._last_phrase[0], self._last_phrase[0] + of.start())
            self._at, self._separated, pair.name = counted.end(), True, counted[1]
        elif last.lower() == "after" and (counted := tokens.WHAT_IT_COUNTS.match(self._text, self._at)):
            self._at, pair.name, pair.lead = counted.end(), counted[1], f"{pair.lead} {subject}".strip()
        elif last.lower() == "after" and (things := tokens.HOW_MANY.match(self._text, self._at)):
            self._at, pair.name, pair.lead = things.end(), "step", f"{pair.lead} {subject}".strip()
        elif last.lower() == "loss" and subject and tokens.THEN_THE_VALUE.match(self._text, self._at):
            self._phrase, self._separated, pair.name = self._last_phrase, True, "step"
        else:
            return False
        self._found.pairs.append(pair)
        return True

    def _list(self, pair: Pair, rest: re.Match[str]) -> None:
        """One value for each parameter group, of which the first stands for all; or else [epoch, batch]."""
        self._at = rest.end()
        others = self._sketch.slots(*rest.span())
        is_unnamed = not pair.name and bool(self._found.pairs) and not self._found.pairs[-1].is_decimal
        if pair.is_decimal and len(others) < _LONG_LIST and (is_unnamed or is_a_bare_split(pair.name)):
            names = (f"{pair.name} {number}" if pair.name else "" for number in count(2))
            self._found.pairs += [pair, *map(Pair, names, others)]  # a loss and its scores, most often
        elif pair.name and pair.is_decimal:
            if len(others) < _LONG_LIST or role_of(generic(pair.name)) == "lr":
                self._found.pairs.append(pair)
        elif len(others) == 1 and not pair.is_explicit and DECIMAL not in rest[0] + pair.marker:
            is_a_matrix = "[[" in self._text or "]]" in self._text
            if (is_a_matrix or rest[0].endswith(")")) and not _TELLS_OF_TRAINING.search(self._text):
                return  # a row of a matrix, or a shape
            self._found.pairs += [pair, Pair("", others[0], pair.marker, is_bracketed=True)]
