"""The roles that a name has only in some company, or by the way its values move."""

import re
from itertools import pairwise

from runtop.model.kinds import Role
from runtop.model.regex import regex
from runtop.model.roles import is_a_whole_loss, role_of
from runtop.model.words import is_training, is_validation, subject_of, vocabulary, words_of
from runtop.parsers.company import (
    are_f_scores,
    is_a_reward,
    is_a_short_f_score,
    is_held_out_by_its_initial,
    stand_in_of,
    trains_a_policy,
)
from runtop.parsers.text.following.line_roles import (
    EXPLORATION,
    fields_with,
    has_an_exploration_rate,
    has_an_objective,
)
from runtop.parsers.text.following.stream import Key
from runtop.parsers.text.reading.naming import is_a_bare_split, is_outcome, without_best
from runtop.parsers.text.template import BARE, Field, Row, Template

_VAGUE = vocabulary(
    "value l j obj objective elbo nelbo total tot metric metrics huber hinge sse lose los lost ls "
    "rec recon reconstruction residual misfit risk"
)
_SUMS = vocabulary("l obj objective elbo nelbo total tot")
_INITIALS: dict[str, Role] = {"tl": "loss", "vl": "val_loss", "ta": "accuracy", "va": "accuracy"}
_BESIDE_A_POLICY: dict[str, Role] = {"vloss": "loss", "r": "reward"}
_NO_QUALITIES = vocabulary(
    "avg average mean total best high max min std real fake d g anomaly brier error loss smape kid"
)
_NO_LOSSES = EXPLORATION | vocabulary("time eta elapsed temp temperature tau mom momentum wd entropy")
_UNNAMED = regex(r"(?:val_|test_)?value(?: \d+)?|(?i:train|val|valid|test|dev) [2-9]")
_BESIDE_A_LOSS = (("ppl",), ("perp",), ("perplexity",), ("learn",))
_OF_AN_EPISODE = vocabulary("value avg average mean")
_OF_THE_LAST_EPISODES = regex(r"(?:avg|mean)[_( ]?\d+\)?", re.IGNORECASE)
_SHORT_TRAINING, _SHORT_SPLITS = vocabulary("tr trn train l"), vocabulary("va vl te")
_MICRO_AND_MACRO = ((("mic",), ("mac",)), (("micro",), ("macro",)))  # F-scores, if together
_NOISE = 1.2
_HIGHEST_SCORE = 100
_HIGHEST_RATE = 0.1  # a learning rate may rise too


def vague_field(template: Template) -> Field | None:
    """The first whose name leaves it to the values what it is."""
    may_lead = (template.is_counted or template.shape == BARE) and not has_an_objective(template)
    fields = [field for field in template.fields if role_of(field.name) != "lr"]
    if may_lead and template.step and len(fields) < len(template.fields) and (only := _only_unknown(fields)):
        return only  # beside a learning rate
    if template.is_counted and (total := _total_of_terms(template)):
        return total
    plain = [field for field in fields if role_of(field.name) != "step_time"]
    vague = [
        field
        for place, field in enumerate(plain)
        if not field.unit and _is_vague(field, template, is_first=not place, may_lead=may_lead)
    ]
    if not vague:
        return None
    if not subject_of(vague[0].name):
        return vague[0]  # a bare split
    return next((field for field in vague if " ".join(subject_of(field.name)) in _SUMS), vague[0])


def _is_vague(field: Field, template: Template, *, is_first: bool, may_lead: bool) -> bool:
    if is_a_bare_split(field.name) and (is_training(field.name) or is_first):
        return True
    subject = " ".join(subject_of(field.name))
    is_unnamed = subject == "value 1" and (is_training(template.logger) or template.shape == "pairs")
    # Further along, a `value` is more often a critic's.
    is_placed = is_first or subject in _SUMS
    return may_lead and is_placed and (subject in _VAGUE or is_unnamed) and not is_validation(field.name)


def _total_of_terms(template: Template) -> Field | None:
    """The first of `total 0.75 dice 0.25 bce 0.5`, or of `L 0.75 L_r 0.25 L_b 0.5`."""
    terms = [field.name for field in fields_with(template, "loss")]
    if not terms or any("loss" in words_of(name) and is_a_whole_loss(name) for name in terms):
        return None
    # After other values, it may as well be the total of some timings.
    beside = [
        template.fields[0],
        *(field for before, field in pairwise(template.fields) if before.name in terms),
    ]
    return next((field for field in beside if field.name.lower() in ("total", "l") and not field.unit), None)


def _only_unknown(fields: list[Field]) -> Field | None:
    unknown = [field for field in fields if not (field.unit or role_of(field.name))]
    if len(unknown) != 1 or is_validation(unknown[0].name):
        return None
    return unknown[0] if _NO_LOSSES.isdisjoint(words_of(unknown[0].name)) else None


def _values_of(field: Field, rows: list[Row]) -> list[float]:
    return [row.value(own) for row in rows for own in row.template.fields if own.name == field.name]


def _has_a_reward(template: Template) -> bool:
    return any(
        role_of(field.name) == "reward" or is_a_reward(field.name, counts_episodes=True)
        for field in template.fields
    )


def _follows_its_training_twin(name: str, template: Template) -> bool:
    """As the `va` of `tr 0.5 va 0.75` does."""
    pairs = ((before.name.lower(), field.name) for before, field in pairwise(template.fields))
    return name.lower() in _SHORT_SPLITS and any(
        before in _SHORT_TRAINING and own == name for before, own in pairs
    )


def _has_a_likelier_loss(template: Template, stand_in: str) -> bool:
    """An RMSE that is printed after the MAE is reported rather than trained on."""
    names = [field.name for field in template.fields]
    losses = [field.name for field in fields_with(template, "loss", "reward")]
    if stand_in_of(stand_in) != "mae" or stand_in not in names:
        return bool(losses)
    return any(subject_of(name) != ("rmse",) or names.index(name) < names.index(stand_in) for name in losses)


def _is_a_score(name: str, key: Key, template: Template, *, is_first: bool) -> bool:
    words, names = subject_of(name), [field.name for field in template.fields]
    stands_apart = not (is_first or key.counter or has_an_objective(template))
    if (key.has_epoch or stands_apart) and _names_a_quality(words):
        return True
    if words == ("correct",):
        return _is_a_share(name, template) or (len(names) == 1 and not is_first)
    if is_a_short_f_score(name) and are_f_scores(names):
        return True
    averages = {subject_of(other) for other in names}
    if any(words in both and averages.issuperset(both) for both in _MICRO_AND_MACRO):
        return True
    # As in `accuracies: all 0.5, old 0.75`.
    is_under_a_score = role_of(key.label) == "accuracy" and not any(map(role_of, names))
    return is_under_a_score and not is_a_bare_split(name) and role_of(f"{key.label} {name}") == "accuracy"


def _names_a_quality(words: tuple[str, ...]) -> bool:
    """`inception score` does, but `FID score` is better when lower, and `average score` may be a game's."""
    if words[-1:] != ("score",) or len(words) > 2:
        return False
    return not is_outcome(" ".join(words[:-1])) and _NO_QUALITIES.isdisjoint(words)


def _is_a_share(name: str, template: Template) -> bool:
    return any(field.name == name and field.unit == "%" for field in template.fields)


class ImpliedRoles:
    """Of one run."""

    def __init__(self) -> None:
        self.given: set[Role | None] = set()
        self._stand_in = ""
        self._rewards: set[tuple[str, ...]] = set()  # the words of names that their company made one
        self._of_splits: Role | None = None
        self._rising: set[tuple[str, ...]] = set()  # the words of values with no name of their own
        self._falling: tuple[str, ...] = ()  # the words of a vague name

    @property
    def include_a_loss(self) -> bool:
        return not self.given.isdisjoint(("loss", "reward"))

    def note_trend(self, rows: list[Row]) -> None:
        """A bare `train` that falls at first is a loss, and one that rises is a score."""
        if rows:
            self._note_bare_values(rows)
        field = vague_field(rows[0].template) if rows and not (self._of_splits or self._falling) else None
        values = _values_of(field, rows) if field else []
        if field is None or len(values) < 2 or all(value.is_integer() for value in values):
            return
        later = sum(values[1:]) / (len(values) - 1)
        if not is_a_bare_split(field.name):
            # A total of losses may be noisy at first, but one of times doubles.
            is_a_noisy_total = "total" in words_of(field.name) and later < values[0] * _NOISE
            self._falling = subject_of(field.name) if later < values[0] or is_a_noisy_total else ()
        elif later < values[0] and not has_an_objective(rows[0].template):
            self._of_splits = "loss"
        elif 0 <= values[0] < later <= _HIGHEST_SCORE:
            self._of_splits = "accuracy"

    def _note_bare_values(self, rows: list[Row]) -> None:
        """A share that keeps rising is a score."""
        for field in (field for field in rows[0].template.fields if _UNNAMED.fullmatch(field.name)):
            values = _values_of(field, rows)
            half, highest = len(values) // 2, _HIGHEST_SCORE if field.unit == "%" else 1
            is_a_share = half > 0 and 0 <= min(values) <= max(values) <= highest and field.unit in (None, "%")
            if is_a_share and min(values[-half:]) > sum(values[:half]) / half > _HIGHEST_RATE:
                self._rising.add(subject_of(field.name))

    def role_of(
        self, name: str, unit: str | None, key: Key, template: Template, *, is_first: bool
    ) -> Role | None:
        role = "reward" if subject_of(name) in self._rewards else role_of(name, unit)
        names = [field.name for field in template.fields]
        if role == "loss" and is_held_out_by_its_initial(name, names):
            role = "val_loss"
        elif name.lower() in _BESIDE_A_POLICY and trains_a_policy(names):
            role = _BESIDE_A_POLICY[name.lower()]
        elif role is None and _follows_its_training_twin(name, template):
            role = "val_loss" if self._falling or self._of_splits == "loss" else self._of_splits
        role = role or self._implied(name, key, template, is_first=is_first)
        role = role or (role_of(without_best(name), unit) if template.is_aside else None)
        self.given.add(role)
        return role

    def _implied(self, name: str, key: Key, template: Template, *, is_first: bool) -> Role | None:
        """`is_first` says that the run has no series yet."""
        words = subject_of(name)
        counts_episodes = "episode" in key.counter or key.counter == "game" or template.episode
        explores = has_an_exploration_rate(template) and (not has_an_objective(template) or name == "R")
        is_all_it_says = counts_episodes and name.lower() in _OF_AN_EPISODE and len(template.fields) == 1
        is_all_it_says = is_all_it_says or (
            counts_episodes and _OF_THE_LAST_EPISODES.fullmatch(name) and not _has_a_reward(template)
        )
        if is_a_reward(name, counts_episodes=bool(counts_episodes) or explores) or (
            is_all_it_says and words != self._falling
        ):
            self._rewards.add(words)
            return "reward"
        if name.lower() in _INITIALS and {"tl", "vl"} <= {field.name.lower() for field in template.fields}:
            return _INITIALS[name.lower()]
        if words in self._rising:
            return "accuracy"
        if words and words == self._falling:
            return "val_loss" if is_validation(name) else "loss"
        rates = [field for field in template.fields if "rate" in words_of(field.name)]
        if has_an_objective(template) and name.lower() == "rate" and len(rates) == 1:
            return "lr"
        if _is_a_score(name, key, template, is_first=is_first):
            return "accuracy"
        if not words:
            return self._of_a_split(name, template)
        if not (subject := stand_in_of(name)):
            return None
        if is_validation(name):
            return "val_loss" if subject == self._stand_in else None
        may_lead = key.counter or key.has_epoch or not self.include_a_loss
        if _has_a_likelier_loss(template, name) or self._stand_in or not may_lead:
            return None
        self._stand_in = subject
        return "loss"

    def _of_a_split(self, name: str, template: Template) -> Role | None:
        """A bare `train` or `val` could be an accuracy, but not beside a perplexity or CatBoost's `learn`."""
        if any(field.name == name and field.unit for field in template.fields):
            return "accuracy" if _is_a_share(name, template) else None
        if "reward" in self.given and len(template.fields) == 1 and is_validation(name):
            return "reward"  # evaluation over 10 episodes: 22.5
        is_beside_one = any(subject_of(field.name) in _BESIDE_A_LOSS for field in template.fields)
        if not is_beside_one and self._of_splits != "loss":
            return self._of_splits
        if is_training(name):
            self._stand_in = name
        return "loss" if is_training(name) else "val_loss" if is_validation(name) else None
