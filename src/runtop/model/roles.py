"""What a metric's name says about it."""

import re
from collections.abc import Mapping
from functools import lru_cache

from runtop.model.kinds import Role

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_VALIDATION = frozenset({"val", "valid", "validation", "eval", "evaluation", "test", "dev", "tel"})
_TRAINING = frozenset({"train", "training", "learning"})
_LOSS = frozenset({"loss", "losses", "logloss", "mlogloss", "cost", "nll", "trl", "tel"})
_NOT_A_LOSS = frozenset({"scale", "scaler", "weight", "time", "reader", "batch cost"})
_SCORES = frozenset({"acc", "accuracy", "auc", "map", "ap", "bleu", "iou", "prec", "top", "hmean", "f1"})
_THROUGHPUT = re.compile(r"\b(?:[wuitf]ps|throughput|(?:per )?(?<=\w )(?:s|sec|second))\b")
_STEP_TIME = re.compile(
    r"^(?:time|dt|seconds|step avg|batch cost)$|step time|time per iter|^m?s (?:it|step|batch)$"
)

SECONDS_IN = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def is_validation(name: str) -> bool:
    return not _VALIDATION.isdisjoint(words_of(name))


@lru_cache(maxsize=8192)
def role_of(name: str, unit: str | None = None) -> Role | None:
    """The role that a name suggests. Every training loss gets `loss`; `choose_main_loss` picks among them."""
    words = words_of(name)
    phrase = " ".join(words)
    if "lr" in words or "learning rate" in phrase:
        return "lr"
    if phrase in ("norm", "gnorm", "g norm") or "grad norm" in phrase:
        return "grad_norm"
    if _STEP_TIME.search(phrase):
        return None if is_validation(name) else "step_time"
    if not _LOSS.isdisjoint(words) and _NOT_A_LOSS.isdisjoint(words):
        return "val_loss" if is_validation(name) else "loss"
    if _THROUGHPUT.search(phrase):
        return None if is_validation(name) else "throughput"
    if not {"reward", "rewards", "rew"}.isdisjoint(words):
        return "reward"
    return None if _SCORES.isdisjoint(words) else "accuracy"


def choose_main_loss(counts: Mapping[str, int]) -> str | None:
    """The total rather than a term, per step rather than per epoch. `counts` is points by name."""

    def preference(name: str) -> tuple[bool, int, int]:
        extra = [word for word in words_of(name) if word not in _LOSS | _TRAINING]
        return extra != ["total"], len(extra), -counts[name]

    return min(counts, key=preference, default=None)


@lru_cache(maxsize=8192)
def series_key(name: str) -> str:
    """The same for the names that different files give one series: `eval_loss` and `eval/loss`."""
    words = words_of(name)
    return " ".join(words[1:] if len(words) > 1 and words[0] == "train" else words) or name
