"""How surely a line is a measurement of training, rather than a remark on one."""

import re

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_validation, words_of
from runtop.parsers.company import are_f_scores
from runtop.parsers.text.reading.counting import Counting
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.naming import is_outcome
from runtop.parsers.text.reading.sketch import DECIMAL, GROUPED, generic
from runtop.parsers.text.template import Counter, Field, Weight

_ASIDE_LABEL = regex(
    r"\b(?:best|final|resum|restor|sav(?:e|ing)|load|checkpoint|improv|early stop|new record|wandb)|保存|最佳"
)
_ASIDE_NAME = regex(
    r"(?<![a-z])(?:best|largest|highest|lowest|final|improved|decreased|increased|saving)(?![a-z])|最佳|最优",
    re.IGNORECASE,
)
_FINAL = regex(r"(?<![a-z])final\b", re.IGNORECASE)
MOST_LOOSE_WORDS = {Weight.STRONG: 10, Weight.WEAK: 3}


def weight_of(
    pairs: list[Pair], fields: tuple[Field, ...], counting: Counting, loose: int, *, is_a_bar: bool
) -> Weight:
    is_counted = counting.step is not None or counting.epoch is not None
    weight = Weight.WEAK if not loose and _is_a_row_of_tallies(counting.others) else Weight.NONE
    loose -= 2 * len(fields) - 2
    is_a_batch = counting.step is not None and counting.step.total is not None and counting.epoch is not None
    for pair, field in zip(pairs, fields, strict=True):
        role = role_of(generic(field.name), field.unit)
        is_tag = pair.marker == GROUPED and "/" in field.name  # train/tokens=4,096
        may_be_whole = (is_counted and role != "accuracy") or (pair.is_explicit and role == "reward")
        may_be_whole |= is_a_bar and role == "loss"  # tqdm keeps three digits
        is_an_error = pair.marker == DECIMAL and words_of(field.name)[-1:] in (("error",), ("err",))
        if is_an_error or (
            is_outcome(field.name, field.unit) and (pair.is_decimal or pair.unit == "%" or may_be_whole)
        ):
            if loose <= MOST_LOOSE_WORDS[Weight.STRONG] * (1 + is_a_batch):
                return Weight.STRONG
        elif pair.marker == DECIMAL or role == "throughput" or (pair.is_explicit and (is_counted or is_tag)):
            weight = Weight.WEAK
    if weight and are_f_scores(field.name for field in fields):
        weight = Weight.STRONG
    has_a_pace = counting.step and any(role_of(generic(f.name), f.unit) == "throughput" for f in fields)
    most = MOST_LOOSE_WORDS[Weight.STRONG if has_a_pace else Weight.WEAK] + 2 * is_counted
    return weight if loose <= most else Weight.NONE


def _is_a_row_of_tallies(pairs: list[Pair]) -> bool:
    """As `2000  mean = 651, max = 7050` is."""
    return len(pairs) > 2 and not pairs[0].name and all(pair.is_explicit for pair in pairs[1:3])


def is_an_aside(
    label: str,
    fields: tuple[Field, ...],
    step: Counter | None,
    epoch: Counter | None,
    loose: int,
    *,
    is_prose: bool,
) -> bool:
    name = fields[0].name if fields else ""
    if fields and any(counter and counter.total is not None for counter in (step, epoch)):
        label, name = _FINAL.sub("", label), _FINAL.sub("", name)  # of its epoch, and not of the run
    if len(fields) > 1 and not is_prose:
        return False
    if name.lower().startswith("best fitness") and not label:
        return False  # the best of one generation
    if fields and all(is_validation(field.name) for field in fields):
        label = label.removesuffix("checkpoint")  # some count their evaluations so
    if _ASIDE_LABEL.search(label):
        return True
    if not fields:
        return loose > 3 + 2 * bool(step)
    return bool(_ASIDE_NAME.search(name)) and not (len(fields) > 1 and step)
