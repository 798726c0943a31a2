"""The roles that a name has only beside certain others, in a line of text or in a table."""

import re
from collections.abc import Iterable, Sequence

from runtop.model.kinds import Role
from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_validation, subject_of, vocabulary, words_of

# What training lowers, where it prints nothing called a loss.
_STAND_INS = vocabulary("ppl perplexity bpc bpb mae rms error err box mlm clm")
_KINDS_OF_ERROR = vocabulary(
    "ms rms mean avg average total squared square absolute abs recon reconstruction batch epoch current"
)
_A_NORM = regex(r"(?:tr|val|test|dev)\w{0,8}(?:'s)?[ _](l[12])", re.IGNORECASE)
_OF_A_REWARD = vocabulary("ep episode avg mean total sum running")
_NOT_A_REWARD = vocabulary("best max min std high highest")
_F_SCORES = {"p": "p", "pre": "p", "prec": "p", "r": "r", "rec": "r", "f": "f"}
_POLICY_LOSSES = {(kind, "loss") for kind in ("p", "pi", "pg", "pol", "policy", "actor")}
_SPREAD_OF_EPISODES = vocabulary("episodes mean median stdev")  # as PFRL heads its scores


def is_a_reward(name: str, *, counts_episodes: bool) -> bool:
    words = subject_of(name)
    if words[-1:] == ("r",) and words[:-1] and _OF_A_REWARD.issuperset(words[:-1]):
        return True
    is_a_score = "score" in words or "scores" in words or words[-1:] == ("r",) or words == ("g",)
    if words[-1:] == ("fitness",):
        return _NOT_A_REWARD.isdisjoint(set(words) - {"best", "max"})
    is_a_score &= _NOT_A_REWARD.isdisjoint(words)
    return is_a_score and (counts_episodes or "episode" in words)


def stand_in_of(name: str) -> str:
    """What it measures, if that can stand in for a loss."""
    if norm := _A_NORM.fullmatch(name):
        return norm[1].lower()
    words = subject_of(name)
    can_stand_in = words and words[-1] in _STAND_INS and _KINDS_OF_ERROR.issuperset(words[:-1])
    return words[-1].replace("perplexity", "ppl") if can_stand_in else ""


def is_held_out_by_its_initial(name: str, names: Sequence[str]) -> bool:
    """`V loss` is beside `T loss`, or where several values have a `v_` twin. Elsewhere it is a critic's."""
    if name.startswith("v_"):
        twins = {other for other in names if other.startswith("v_") and other[2:] in names}
        if name in twins and len(twins) > 2:
            return True
    words = words_of(name)
    stem = [word for word in words if word != "v"]
    kin = [other for other in map(words_of, names) if [word for word in other if len(word) > 1] == stem]
    initials = {"".join(word for word in other if len(word) == 1) for other in kin}
    return "v" in words and initials == {"t", "v"}


def trains_a_policy(names: Iterable[str]) -> bool:
    """Then `vloss` is the critic's, and `r` a reward."""
    return any(subject_of(name) in _POLICY_LOSSES for name in names)


def are_f_scores(names: Iterable[str]) -> bool:
    """Precision, recall and their mean, by their short names."""
    return (
        len({_F_SCORES.get("".join(words_of(name.removesuffix("1"))[-1:])) for name in names} - {None}) == 3
    )


def is_a_short_f_score(name: str) -> bool:
    return "".join(subject_of(name)) in _F_SCORES


class Header:
    """A table's metrics, all known at once."""

    def __init__(self, names: Sequence[str], *, counts_episodes: bool) -> None:
        self._names, self._counts_episodes = names, counts_episodes
        self.given: dict[str, Role | None] = {}
        self._has_a_loss = any(role_of(name) in ("loss", "reward") for name in names)
        self._has_f_scores = are_f_scores(names)
        self._sums_up_episodes = _SPREAD_OF_EPISODES.issubset(names)
        stand_ins = (stand_in_of(name) for name in names if not (self._has_a_loss or is_validation(name)))
        self._stand_in = next(filter(None, stand_ins), None)

    def give(self, name: str, role: Role | None) -> None:
        self.given[name] = role

    def implied(self, name: str) -> Role | None:
        if role_of(name) == "loss" and is_held_out_by_its_initial(name, self._names):
            return "val_loss"
        if role_of(name) or name in self.given:
            return self.given.get(name)
        if is_a_reward(name, counts_episodes=self._counts_episodes) or (
            self._sums_up_episodes and name == "mean"
        ):
            return "reward"
        if (self._has_f_scores and is_a_short_f_score(name)) or (
            self._has_a_loss and subject_of(name) == ("score",)
        ):
            return "accuracy"
        if stand_in_of(name) != self._stand_in:
            return None
        return "val_loss" if is_validation(name) else "loss"
