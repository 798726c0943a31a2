"""The roles that a name has only in some company."""

from runtop.model.kinds import Role
from runtop.model.roles import is_training, is_validation, role_of, vocabulary, words_of
from runtop.parsers.text.following.stream import Key
from runtop.parsers.text.template import Template

# What training lowers, where it prints nothing called a loss.
_STAND_INS = vocabulary("ppl perplexity bpc bpb mae rms error err box mlm clm")


class ImpliedRoles:
    """Of one run."""

    def __init__(self) -> None:
        self._stand_in = ""

    def implied(self, name: str, key: Key, template: Template) -> Role | None:
        words = [word for word in words_of(name) if not (is_training(word) or is_validation(word))]
        if "score" in words and (key.counter.startswith("episode") or template.episode):
            return "reward"
        has_a_loss = any(role_of(field.name, field.unit) in ("loss", "reward") for field in template.fields)
        if has_a_loss and name.lower() == "rate":
            return "lr"
        if key.has_epoch and words == ["score"]:
            return "accuracy"
        if not words:
            return self._of_a_split(name, template)
        if len(words) != 1 or words[0] not in _STAND_INS:
            return None
        subject = words[0].replace("perplexity", "ppl")
        if is_validation(name):
            return "val_loss" if subject == self._stand_in else None
        if has_a_loss or self._stand_in or not (key.counter or key.has_epoch):
            return None
        self._stand_in = subject
        return "loss"

    def _of_a_split(self, name: str, template: Template) -> Role | None:
        """A bare `train` or `val` could be an accuracy, but not beside a perplexity or CatBoost's `learn`."""
        if any(field.name == name and field.unit == "%" for field in template.fields):
            return "accuracy"
        if not any(field.name.lower() in ("ppl", "perplexity", "learn") for field in template.fields):
            return None
        if is_training(name):
            self._stand_in = name
        return "loss" if is_training(name) else "val_loss" if is_validation(name) else None
