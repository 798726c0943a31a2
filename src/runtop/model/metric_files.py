"""Files that hold one metric each, and are named after it."""

import posixpath

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import subject_of, vocabulary

# TorchRL's and d3rlpy's.
_IN_A_FOLDER_OF_METRICS = regex(r"((?:.*/)?(?:scalars(?=/)|d3rlpy_logs/[^/]+))/(.+)\.csv")
_PLAIN_WORDS = vocabulary(
    "loss losses acc accuracy accuracies lr reward rewards avg mean epoch step history list log values"
)


def folder_of_metrics(path: str) -> tuple[str, str] | None:
    """The folder and the name within it, where a framework writes such a file for every metric."""
    found = _IN_A_FOLDER_OF_METRICS.fullmatch(path)
    return (found[1], found[2]) if found else None


def is_named_by_its_metric_alone(path: str) -> bool:
    """As `val_acc.txt` is, while `loss_resnet.txt` may be one of several jobs'."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return role_of(stem) is not None and _PLAIN_WORDS.issuperset(subject_of(stem))
