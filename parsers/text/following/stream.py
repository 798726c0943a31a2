"""The lines of one kind within one run, such as its training lines or its evaluation lines."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from runtop.parsers.text.following.odometer import Odometer
from runtop.parsers.text.template import BATCH, Row, Template, Weight


class Key(NamedTuple):
    """What lines must share to be one stream. Their other fields may come and go."""

    kind: str
    label: str
    counter: str
    has_epoch: bool
    is_evaluation: bool
    opening: str  # the first field, for lines that have no counter to tell them by
    rank: int | None = None
    total: float | None = None  # tells apart two loops that print alike
    after: str = ""  # the line before, for a name that stands twice in a cycle
    place: int = 0  # among the lines in the same words at each step

    def __deepcopy__(self, memo: object) -> "Key":
        return self


class Standing(IntEnum):
    """A stream's claim to set the pace, that is, to say which step the run is at."""

    NONE = 0
    CYCLE = 1
    EVALUATION = 2
    UNCOUNTED = 3
    COUNTED = 4
    BAR = 5
    TRAINING = 6


@lru_cache(maxsize=1024)
def key_of(template: Template) -> Key:
    counter = template.step.name if template.step else ""
    opening = template.fields[0].name if template.fields else ""
    if counter:
        opening = "" if opening or template.kind == "bar" else "no fields"
    has_epoch = template.epoch is not None and template.kind != "bar"
    kind = "bare bar" if template.kind == "bar" and template.weight is Weight.WEAK else template.kind
    label = f"{template.logger} {template.label}".strip()
    return Key(kind, label, counter, has_epoch, template.is_evaluation, opening, template.rank)


class Held(NamedTuple):
    """A line that waits to be placed, with how far the run had come when it was printed."""

    row: Row
    step: int | None
    epoch: float | None

    def __deepcopy__(self, memo: object) -> "Held":
        return self


@dataclass(slots=True, eq=False)
class Stream:
    key: Key
    odometer: Odometer
    weight: Weight = Weight.NONE
    is_admitted: bool = False  # its values are series; until then they may turn out to be facts
    is_local: bool = False  # its counter is an inner loop's, and says nothing of the run's step
    leads: bool = False  # it is printed before the line of the step that it belongs to
    held: list[Held] = field(default_factory=list)
    opening: Row | None = None  # its first line, if that came before any training
    first: Row | None = None
    last: Row | None = None
    says_twice: bool = False  # its first line came again at once
    redraw: Held | None = None  # a bar's newest state
    repeats: int = 0  # lines that shared an epoch with the one before
    turns: int = 0  # its lines, if it has no counter
    turn_at: int = -1  # the beats before the last of them
    turn_gap: int = 0  # and those since the one before it
    turn_in: float | None = None  # the epoch of the last of them, if it sets the pace
    was_out_of_turn: bool = False  # two of them had no training between them
    streak: int = 0  # lines since the last one that set the pace
    streak_from: int = -1

    @classmethod
    def of(cls, key: Key) -> "Stream":
        is_global = key.counter.startswith(("global", "total", "num_updates"))
        return cls(key, Odometer(key.counter == BATCH, key.kind.endswith("bar"), spans_epochs=is_global))

    @property
    def is_bar(self) -> bool:
        return self.odometer.is_bar

    @property
    def standing(self) -> Standing:
        key = self.key
        if self.is_local or key.kind == "carried":
            return Standing.NONE
        if key.is_evaluation:
            return Standing.EVALUATION
        if self.is_bar:
            has_metrics = self.last is not None and len(self.last.template.fields) > 1
            return Standing.TRAINING if has_metrics and self.weight is Weight.STRONG else Standing.BAR
        if key.counter:
            return Standing.TRAINING if self.weight is Weight.STRONG else Standing.COUNTED
        return Standing.UNCOUNTED if self.weight is Weight.STRONG else Standing.CYCLE
