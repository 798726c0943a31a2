"""The regular expressions of the configuration, which go before anything that runtop would guess."""

import re
from collections.abc import Sequence
from functools import lru_cache

from runtop.model.config import LinePattern
from runtop.parsers.text.limits import MAX_SEARCHED
from runtop.parsers.text.template import Counter, Field, Row, Template, Weight


def compiled(patterns: Sequence[LinePattern]) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(pattern.regex) for pattern in patterns)


def matched(patterns: Sequence[re.Pattern[str]], text: str, guess: Row) -> Row | None:
    """The line as the first matching pattern reads it. Its time and rank are still those of the `guess`."""
    for pattern in patterns:
        if found := pattern.search(text, 0, MAX_SEARCHED):
            numbers = {
                name: value
                for name, group in found.groupdict().items()
                if (value := _number(group)) is not None
            }
            template = _template(tuple(numbers), len(guess.values), guess.template)
            return Row(template, [*guess.values, *numbers.values()], guess.offset, guess.line)
    return None


def _number(text: str | None) -> float | None:
    try:
        return float(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text or "").replace(",", "."))
    except ValueError:
        return None


@lru_cache(maxsize=256)
def _template(names: tuple[str, ...], first_slot: int, guess: Template) -> Template:
    slots = {name: slot for slot, name in enumerate(names, first_slot)}
    step, epoch, total = slots.pop("step", None), slots.pop("epoch", None), slots.pop("total_steps", None)
    return Template(
        "values",
        "pattern",
        tuple(Field(name, slot) for name, slot in slots.items()),
        step=None if step is None else Counter("step", step, total),
        epoch=None if epoch is None else Counter("epoch", epoch),
        total=total if step is None else None,
        stamp=guess.stamp,
        rank=guess.rank,
        weight=Weight.STRONG if slots else Weight.NONE,
    )
