"""Gives the usual names to counters that only their place in the line shows to be ones."""

import re
from itertools import pairwise

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_training, is_validation, subject_of, vocabulary, words_of
from runtop.parsers.counters import is_epoch, step_rank
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.sketch import generic
from runtop.parsers.text.template import BATCH

_BOTH_COUNTERS = regex(r"\b(epoch) ?/ ?(iter|iteration|step|batch)$", re.IGNORECASE)
_NO_BATCHES = vocabulary(
    "fold run trial seed gpu correct patience client task stage phase model update updates episode it itr"
)


def name_counters(pairs: list[Pair]) -> None:
    _name_an_estimators_evaluation(pairs)
    _name_a_chinese_batch(pairs)
    _name_both_counters(pairs)
    _name_a_progress_report(pairs)
    _name_a_step_before_its_value(pairs)
    _name_the_epoch(pairs)
    _name_two_bare_counts(pairs)
    _name_the_batch(pairs)
    _name_what_follows_the_epoch(pairs)
    _name_the_total(pairs)
    _name_the_global_step(pairs)
    _drop_a_local_epoch(pairs)
    _drop_the_lengths_of_both_splits(pairs)


def _name_an_estimators_evaluation(pairs: list[Pair]) -> None:
    """TensorFlow's wording sounds like a checkpoint's."""
    if pairs and pairs[0].name == "Saving dict for global step":
        pairs[0].name = "evaluation global step"


def _name_a_chinese_batch(pairs: list[Pair]) -> None:
    """第100批 is the hundredth, but 共100批 is how many there are."""
    for pair in pairs:
        if (pair.name, pair.unit) == ("第", "批"):
            pair.name, pair.unit = BATCH, None


def _name_both_counters(pairs: list[Pair]) -> None:
    """As in `epoch/iter: 3/50`."""
    first = pairs[0] if pairs else None
    if first and first.total is not None and (both := _BOTH_COUNTERS.search(first.name or first.lead)):
        pairs[:1] = Pair(both[1], first.slot, first.marker), Pair(both[2], first.total, first.marker)


def _name_a_progress_report(pairs: list[Pair]) -> None:
    """As in `2m 5s (500 10%) 2.5`: a count, its share of the whole, and the loss."""
    if len(pairs) == 3 and not any(p.lead or p.total or (p.name and not p.name_follows) for p in pairs):
        count, share, value = pairs
        is_bare = value.is_decimal and (value.unit is None or value.unit.istitle())  # a sample may follow
        if (count.unit, share.unit) == (None, "%") and is_bare and not count.is_decimal:
            pairs[:] = Pair("step", count.slot, count.marker), Pair("loss", value.slot)


def _name_a_step_before_its_value(pairs: list[Pair]) -> None:
    """As in `train_loss: 500 2.5`."""
    if len(pairs) == 2 and words_of(pairs[0].name)[-1:] == ("loss",):
        count, value = pairs
        is_bare = value.is_decimal and not (value.name or value.lead or value.unit or value.is_bracketed)
        if is_bare and count.is_explicit and not (count.is_decimal or count.unit) and count.total is None:
            count.name, value.name = "step", count.name


def _name_the_epoch(pairs: list[Pair]) -> None:
    """The 3 of `Train: 3 [50/900]`, of `training: 3 batch 50` and of `epoch train: 3`."""
    if pairs and words_of(pairs[0].name) == ("epoch", "train") and not (pairs[0].is_decimal or pairs[0].unit):
        pairs[0].name = "train epoch"
    if len(pairs) > 2 and pairs[0].name.lower() in ("train", "training") and not pairs[0].is_decimal:
        first, second = pairs[:2]
        is_bare = second.is_bracketed and second.total is not None and not second.name
        if is_bare or (second.name == BATCH and first.is_explicit and not first.unit):
            first.name = f"{first.name} epoch"


def _name_two_bare_counts(pairs: list[Pair]) -> None:
    """As in `[3] 1200 || box: 0.5` and `[3/40] 1200, loss: 0.5`."""
    if len(pairs) > 2 and pairs[0].is_bracketed and not pairs[1].is_bracketed and pairs[2].is_explicit:
        counts = pairs[:2]
        if not any(p.name or p.lead or p.unit or p.is_decimal for p in counts) and counts[1].total is None:
            counts[0].name, counts[1].name = "epoch", "iter"


def _name_the_batch(pairs: list[Pair]) -> None:
    """The 3 of `Train 3, loss: 0.5`, which may as well be an epoch."""
    if len(pairs) > 1 and role_of(generic(pairs[1].name)) == "loss" and not pairs[1].lead:
        first = pairs[0]
        if first.name.lower() in ("train", "test", "val") and not (first.is_decimal or first.is_explicit):
            first.name = f"{first.name} batch"


def _name_what_follows_the_epoch(pairs: list[Pair]) -> None:
    """The 20 of `epoch 1 dl: 20/300 loss: 0.5`, under a name that is not known for a counter."""
    if (
        len(pairs) > 2
        and is_epoch(pairs[0].name.rpartition(" ")[2])
        and role_of(generic(pairs[2].name)) == "loss"
    ):
        count, name = pairs[1], generic(pairs[1].name)
        is_unknown = not role_of(name) and step_rank(name) is None and name.lower() not in _NO_BATCHES
        if name.isalpha() and is_unknown and count.total is not None and not count.is_decimal:
            count.name = BATCH


def _name_the_total(pairs: list[Pair]) -> None:
    """The 900 of `step: 5 (total: 900)`."""
    for count, total in pairwise(pairs):
        if (
            total.name.lower() == "total"
            and not (total.is_decimal or total.lead or total.unit or count.is_decimal)
            and step_rank(count.name) is not None
        ):
            total.name = "total steps"


def _name_the_global_step(pairs: list[Pair]) -> None:
    """The 900 of `step 5/40 (global 900)`."""
    for count, later in pairwise(pairs):
        is_a_count = count.total is not None and step_rank(count.name) is not None  # and no batch size
        if is_a_count and later.name.lower() == "global" and not later.is_decimal:
            later.name = "global step"


def _drop_a_local_epoch(pairs: list[Pair]) -> None:
    """Beside the round, it begins again with every client."""
    if (
        len(pairs) > 2
        and words_of(pairs[0].name)[-1:] == ("round",)
        and words_of(pairs[1].name) == ("local", "epoch")
    ):
        del pairs[1]


def _drop_the_lengths_of_both_splits(pairs: list[Pair]) -> None:
    """`train steps: 10 val steps: 2` says neither where the run is nor whose the values after it are."""
    for at, (training, held_out) in enumerate(pairwise(pairs)):
        are_lengths = subject_of(training.name) == subject_of(held_out.name) in (("steps",), ("batches",))
        if are_lengths and is_training(training.name) and is_validation(held_out.name) and at:
            del pairs[at : at + 2]
            return
