"""What follows a number and belongs to it: its total, its unit, or its name."""

import re

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import vocabulary
from runtop.parsers.counters import is_epoch
from runtop.parsers.text.reading import tokens
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.naming import is_outcome, scope_in
from runtop.parsers.text.reading.sketch import DECIMAL, Sketch, generic
from runtop.parsers.text.reading.units import MULTIPLIERS, UNITS, unit_and_scale

_BEFORE_A_VALUE = vocabulary("with and got achieved reached has had")
_RATES = vocabulary("sps fps tps wps ips")
_COUNTED_UNITS = {
    **dict.fromkeys(("epoch", "轮", "个epoch", "轮训练"), "epoch"),
    **dict.fromkeys(("step", "iter", "步", "次迭代", "次训练", "次", "번째 학습"), "step"),
    **dict.fromkeys(("batch", "个batch"), "batch"),
}
_AN_EPISODES_END = regex(r"(?:finished|ended|done|terminated|completed) (?:after|in)|lasted(?: for)?", re.I)


def _is_a_tally(pair: Pair, rest: str) -> bool:
    return role_of(generic(pair.name)) == "accuracy" and "/" not in pair.name and not rest.strip(" .")


class Suffixes:
    def __init__(self, sketch: Sketch, text: str) -> None:
        self._sketch, self._text, self._at = sketch, text, 0

    def take(self, pair: Pair, start: int, before: str) -> int:
        """Completes `pair`, and returns where the text goes on. `before` names the pair before it."""
        self._at = start
        self._fraction(pair)
        self._episode_length(pair, before)
        if not self._takes_an_ordinal(pair):
            self._unit(pair, is_first=not before)
        return self._at

    def _episode_length(self, pair: Pair, before: str) -> None:
        """As in `episode 3 finished after 45 timesteps`."""
        is_an_episodes = before.lower().endswith("episode")
        length = tokens.EPISODE_LENGTH.match(self._text, self._at) if is_an_episodes else None
        if length and _AN_EPISODES_END.fullmatch(pair.name):
            self._at, pair.name, pair.is_explicit = length.end(), "episode length", True

    def _fraction(self, pair: Pair) -> None:
        fraction = tokens.FRACTION.match(self._text, self._at)
        if not fraction:
            self._spaced_parts(pair)
            return
        self._at = fraction.end()
        is_score = re.search(r"acc|correct|prec|score|err", pair.name, re.IGNORECASE)
        if fraction["ratio"] or (fraction["percent"] and is_score):
            pair.slot, pair.marker = self._sketch.slot(fraction.start(fraction.lastgroup or 0)), DECIMAL
            pair.unit = "%" if fraction["percent"] else None
        elif (
            is_score
            and pair.is_explicit
            and not pair.is_decimal
            and _is_a_tally(pair, self._text[self._at :])
        ):
            pair.marker = DECIMAL  # how many were right
        elif fraction["total"]:
            pair.total = self._sketch.slot(fraction.start("total"))
            if pair.name.count("/") > 1 and (more := tokens.MORE_PARTS.match(self._text, self._at)):
                self._at, pair.more = more.end(), self._sketch.slots(*more.span())

    def _spaced_parts(self, pair: Pair) -> None:
        """As in `accuracy train/test  84.5  68.5`."""
        parts = tokens.SPACED_PARTS.match(self._text, self._at) if "/" in pair.name else None
        slots, sides = self._sketch.slots(*parts.span()) if parts else (), pair.name.split("/")
        if (
            parts
            and len(slots) == len(sides) - 1
            and all(scope_in(side) or is_outcome(side) for side in sides)
        ):
            self._at, pair.total, pair.more = parts.end(), slots[0], slots[1:]

    def _takes_an_ordinal(self, pair: Pair) -> bool:
        """As in `the 3rd epoch` and `3 th loss: 0.5`."""
        is_unnamed = not pair.is_decimal and pair.name.lower() in ("", "the", "in the", "at the", "after the")
        ordinal = tokens.ORDINAL.match(self._text, self._at) if is_unnamed else None
        counted = ordinal and tokens.WHAT_IT_COUNTS.match(self._text, ordinal.end())
        if not (ordinal and (counted or tokens.THEN_A_VALUE.match(self._text, ordinal.end()))):
            return False
        self._at, pair.name = (counted or ordinal).end(), counted[1] if counted else ""
        return True

    def _unit(self, pair: Pair, *, is_first: bool) -> None:
        if counter := tokens.GLUED_COUNTER.match(self._text, self._at):
            self._at, pair.unit = counter.end(), counter[1] or counter[2]
        elif glued := tokens.GLUED_UNIT.match(self._text, self._at):
            self._at = glued.end()
            pair.unit, pair.scale = unit_and_scale(pair.name, glued[0])
        self._scaled_total(pair)
        if pair.unit in ("s", "ms") and (per := tokens.PER_STEP.match(self._text, self._at)):
            self._at, pair.unit = per.end(), f"{pair.unit}/{per[1]}"
        spaced = tokens.SPACED_UNIT.match(self._text, self._at) if pair.unit is None else None
        if spaced and self._is_unit(spaced, pair):
            self._at = spaced.end()
            pair.unit, scale = unit_and_scale(
                pair.name, spaced["unit"].replace(" per ", "/").replace(" ", "")
            )
            pair.scale *= scale * MULTIPLIERS.get((spaced["times"] or " ")[0], 1.0)
        if pair.unit and not pair.is_decimal and pair.unit.lower() in _COUNTED_UNITS:
            pair.lead = f"{pair.lead} {pair.name}".strip(" 第")
            pair.name, pair.unit = _COUNTED_UNITS[pair.unit.lower()], None
        elif pair.name.lower() in ("after", "at") and not pair.is_explicit:
            pair.name = ""
        self._outcome_after(pair)
        if pair.name:
            return
        counted = (
            None if pair.is_decimal or pair.unit else tokens.THEN_ITS_COUNTER.match(self._text, self._at)
        )
        word = counted[0].strip() if counted else ""
        is_singular = counted and (word == counted[1] or (word == "iteration" and is_first))
        is_reached = self._text.endswith("@ ", 0, self._at - 1)
        if counted and (pair.total is not None or is_reached or is_singular):  # not `10 epochs`
            self._at, pair.name = counted.end(), counted[1]
        elif pair.unit and ("/" in pair.unit or pair.unit.lower() in _RATES):
            pair.unit = f"items{pair.unit}" if pair.unit[0] == "/" else pair.unit
            pair.name, pair.name_follows = pair.unit, True
        elif not pair.is_bracketed and pair.total is None:
            name = tokens.NAME_AFTER.match(self._text, self._at)
            if name and not self._names_the_next(name, pair):
                self._at = name.end()
                pair.name, pair.name_follows = self._sketch.excerpt(*name.span(1)), True

    def _scaled_total(self, pair: Pair) -> None:
        """As in `0.5M/3M steps`."""
        if total := tokens.SCALED_TOTAL.match(self._text, self._at):
            self._at = total.end()
            if not pair.name and (counted := tokens.THEN_ITS_COUNTER.match(self._text, self._at)):
                self._at, pair.name = counted.end(), counted[1]

    def _outcome_after(self, pair: Pair) -> None:
        """As in `ended with 0.5 loss`."""
        is_prose = not pair.is_explicit and pair.name.rpartition(" ")[2] in _BEFORE_A_VALUE
        if is_prose and pair.is_decimal and (name := tokens.OUTCOME_AFTER.match(self._text, self._at)):
            self._at, pair.name = name.end(), self._sketch.excerpt(*name.span(1))

    def _names_the_next(self, name: re.Match[str], pair: Pair) -> bool:
        """In `0.5 acc 0.9 loss` each name follows its value, but not in `0.5 acc 0.9`."""
        first_word = name[1].partition(" ")[0]
        is_an_opening = scope_in(first_word) or first_word in ("Last", "Mean", "Average", "Current")
        opens_a_name = is_an_opening and tokens.THEN_AN_OUTCOME.match(self._text, name.end())
        if opens_a_name and not pair.is_decimal:
            return True  # 3 Train accuracy: 0.5
        if not tokens.ANOTHER_NUMBER.match(self._text, name.end()):
            return False
        return not pair.is_decimal or tokens.ENDS_IN_A_VALUE.search(self._text[-20:]) is not None

    def _is_unit(self, spaced: re.Match[str], pair: Pair) -> bool:
        """In `loss 0.5 img/s 807`, img/s is the next name."""
        unit = spaced["unit"]
        if "/" in unit and all(map(scope_in, unit.split("/"))):
            return False  # epoch 3 train/val loss
        if unit in _RATES and pair.name.lower() in ("speed", "throughput"):
            return True
        if "/" in unit or " per " in unit:
            return not pair.name or not tokens.ANOTHER_NUMBER.match(self._text, spaced.end())
        if unit in MULTIPLIERS and (is_epoch(pair.name) or tokens.A_LOSS.match(self._text, spaced.end())):
            return False  # epoch 3 G loss
        is_name = unit in ("min", "s", "h", *MULTIPLIERS) and tokens.ANOTHER_NUMBER.match(
            self._text, spaced.end()
        )
        return (unit in UNITS or unit in MULTIPLIERS) and not is_name
