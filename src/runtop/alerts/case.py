"""All that is known of one run when a verdict is due."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from runtop.alerts.progress import Position
from runtop.alerts.rule import Rule, Subject
from runtop.model.alert_settings import AlertSettings
from runtop.model.context import RunContext

if TYPE_CHECKING:
    from runtop.alerts.judge import Judge

_R = TypeVar("_R", bound=Rule)
_REINFORCEMENT = re.compile(
    r"\b(?:policy|actor|critic|pg|td|q|value) loss|\bloss (?:policy|actor|critic|q)\b|\bepsilon$"
)
_ADVERSARIAL = re.compile(r"\b(?:d|dis|disc|discriminator|adv|adversarial|gan)\b")
_PREFERENCE = re.compile(r"\b(?:chosen|rejected|margins?|accuracies)\b")
_RECENTLY_SECONDS = 3600.0


class Case:
    def __init__(self, judges: Sequence[Judge], context: RunContext, settings: AlertSettings) -> None:
        self.judges = judges
        self.context = context
        self.settings = settings

    def rules(self, kind: type[_R]) -> list[_R]:
        """Those that watch a metric which is not muted, the most exact source first."""
        rules = cast(list[_R], [rule for judge in self.judges for rule in judge.rules.get(kind, ())])
        if not self.settings.mute_metrics:
            return rules
        return [rule for rule in rules if not self.is_muted(rule.subject.metric)]

    def is_muted(self, metric: str) -> bool:
        return any(metric == glob or fnmatchcase(metric, glob) for glob in self.settings.mute_metrics)

    def is_main_loss(self, subject: Subject) -> bool:
        return subject.role == "loss" and subject.key == self.context.main_loss

    def is_main_validation(self, subject: Subject) -> bool:
        keys = (each.key for each in self._subjects if each.role == "val_loss")
        return subject.role == "val_loss" and subject.key == min(keys, key=lambda key: (len(key), key))

    def of_main_loss(self, kind: type[_R]) -> list[_R]:
        """On the lowest rank only: many ranks would be many chances of a false alarm."""
        rules = [rule for rule in self.rules(kind) if self.is_main_loss(rule.subject)]
        lowest = min((rule.subject.rank or 0 for rule in rules), default=0)
        return [rule for rule in rules if (rule.subject.rank or 0) == lowest]

    @cached_property
    def _subjects(self) -> list[Subject]:
        return [subject for judge in self.judges for subject in judge.subjects]

    @cached_property
    def is_reinforcement(self) -> bool:
        """Preference tuning logs rewards too, but its loss is an ordinary one."""
        rewards = [each.key for each in self._subjects if each.role == "reward"]
        if rewards:
            return not any(_PREFERENCE.search(key) for key in rewards)
        return any(_REINFORCEMENT.search(each.key) for each in self._subjects)

    @cached_property
    def loss_may_rise(self) -> bool:
        """The loss of a policy, or of a network with an adversary, is no measure of its health."""
        losses = (each.key for each in self._subjects if each.role == "loss")
        return self.is_reinforcement or any(_ADVERSARIAL.search(key) for key in losses)

    @cached_property
    def ranks(self) -> dict[int, Position]:
        """How far each rank's loss has come."""
        ranks: dict[int, Position] = {}
        for judge in self.judges:
            for subject, position in judge.positions():
                if subject.rank is not None and self.is_main_loss(subject):
                    known = ranks.setdefault(subject.rank, position)
                    if (position.place.step or 0) > (known.place.step or 0):
                        ranks[subject.rank] = position
        return ranks

    @cached_property
    def newest(self) -> dict[str, Position]:
        """The last point of the training in each file that has any."""
        newest = {}
        for judge in self.judges:
            positions = judge.positions()
            losses = [position for subject, position in positions if subject.role in ("loss", "reward")]
            if candidates := losses or [position for _, position in positions]:
                newest[judge.file] = max(candidates, key=lambda each: (each.place.offset, each.count))
        return newest

    @property
    def may_be_live(self) -> bool:
        context = self.context
        return context.seen_growing or bool(context.writer_alive) or context.silent_for < _RECENTLY_SECONDS

    def was_busy(self, first: int, last: int, lines: int) -> bool:
        """Whether the run evaluated, saved or restarted between two steps, in any of its files."""
        for judge in self.judges:
            # What happens between most lines is part of the usual pace, and explains no more than that.
            occasional = [each for each in (judge.doings.busy, *judge.evaluations) if 2 * each.count <= lines]
            if any(each.any_within(first, last) for each in (judge.doings.interrupted, *occasional)):
                return True
        return False
