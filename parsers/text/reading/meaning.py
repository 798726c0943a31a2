"""From the pairs found in a line to its template."""

import re
from itertools import takewhile

from msgspec.structs import replace

from runtop.model.regex import regex
from runtop.model.roles import SECONDS_IN, role_of
from runtop.model.words import is_training, is_validation, subject_of, vocabulary, words_of
from runtop.parsers.text.limits import MAX_NAME_LENGTH
from runtop.parsers.text.reading.counting import Counting, sort_out
from runtop.parsers.text.reading.findings import Findings, Pair
from runtop.parsers.text.reading.naming import (
    PROSE,
    is_a_bare_split,
    is_outcome,
    is_tidy,
    metrics_among,
    named,
    scope_in,
)
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.sketch import LARGE, generic
from runtop.parsers.text.reading.stage_names import stages_in
from runtop.parsers.text.reading.subjects import data_set_of, named_for_a_client, named_for_their_subject
from runtop.parsers.text.reading.weighing import MOST_LOOSE_WORDS, is_an_aside, weight_of
from runtop.parsers.text.template import NUMBER, Counter, Field, Stamp, Template, Weight

_TIME_NAMES = regex(r"(?:^| )(?:time|timestamp|ts|t|created|unix|date)(?: |$)")
_REMARKS = vocabulary("error warning note hint tip info usage grad_fn device dtype")
_MODES = vocabulary("mode phase split stage type event set prefix tag kind dataset subset loader group")
_TALLIES = vocabulary("time wall secs seconds ms duration tokens samples steps size")
# They are left over once the time grows from `59s` to `1m 2s`.
_BEFORE_A_CLOCK = vocabulary("elapsed eta")
_SAYS_EVALUATION = regex(r"(?:is_)?(?:train(?:ing)?=false|(?:eval|val|validation)=true)", re.IGNORECASE)
_CLOSING_SCOPE = regex(r"(?:on (?:the )?)?(?:val|valid|validation|dev|test)(?: set| data)?", re.I)

_AN_OUTCOME_AT = regex(r"((?:\w+ )?(?:loss|accuracy)) (?:after|at) ", re.IGNORECASE)
_OF_A_CONFIGURATION = regex(r"(?:cfg|config|conf|args|opts?|hparams|flags)\.\w", re.IGNORECASE)
_A_HYPERPARAMETER = regex(r"(?:batch_size|epochs|weight_decay|dropout|_interval|num_workers|momentum)$")
_OF_MEMORY = regex(r"size|mem|param|model|alloc|reserv|peak|us(?:age|ed)|gpu|ram|rss", re.IGNORECASE)
_RATES = regex(r"(?:current )?(?:lrs?|learning rates?)", re.IGNORECASE)
_MARKS_OF_A_BEST = ("best", "new best")
_AMBIGUOUS_COMMA = "the comma in a value such as 2,125 could be a decimal one, so the line is not read"
_MOST_OF_A_SPLIT = 6
_MOST_PAIRS_BEFORE_PROSE, _PROSE_FROM_WORDS = 8, 6


def template_of(shape: str, found: Findings, prefix: Prefix) -> Template:
    if found.commas:
        return Template(commas=found.commas, problem=_AMBIGUOUS_COMMA)
    found = _without_glued_prose(found)
    stages = stages_in(found.pairs)
    counting = sort_out(found.pairs)
    stamp = prefix.stamp or _take_unix_stamp(counting.others)
    label = _label(counting.others, found.trail)
    _name_a_lone_value(counting, found)
    _name_by_its_average(counting.others)
    _name_after_their_split(counting.others)
    _name_by_their_company(counting.others)
    pairs, loose = metrics_among(counting.others, is_counted=bool(counting.step or counting.epoch))
    loose += len(found.trail.split())
    if not (counting.step or counting.epoch) and all(map(_is_a_files_size, pairs)):
        pairs = []
    pairs = named_for_a_client(pairs, found.pairs)
    pairs, scope = named_for_their_subject(pairs), _opening_scope(prefix, found)
    fields, is_evaluation = named(pairs, scope)
    if is_evaluation and not counting.step:
        label = _label(pairs, "")  # in full, since it may tell one benchmark from another
    label = " ".join(filter(None, (_fold_in(found, counting), label, data_set_of(pairs))))
    weight = weight_of(pairs, fields, counting, loose, is_a_bar=shape == "bar")
    most_settings = 11 if counting.step and weight is Weight.STRONG else 5
    is_a_dump = len(found.settings) > max(most_settings, len(fields) // 2)
    is_a_dump |= weight is Weight.WEAK and not counting.step and _are_hyperparameters(fields)
    if is_a_dump or (fields and _OF_A_CONFIGURATION.match(fields[0].name)):
        weight, counting = Weight.NONE, Counting()
    if prefix.is_complaint and not counting.step and (weight is Weight.WEAK or _read_like_prose(fields)):
        weight = Weight.NONE
    step, rank = _step_and_rank(counting, prefix, weight)
    settings = tuple(setting for setting in found.settings if _is_setting(*setting))
    if not (weight or step or counting.epoch) and shape == "pairs":
        fields = tuple(field for field, pair in zip(fields, pairs, strict=True) if _is_a_fact(pair))
        if loose > MOST_LOOSE_WORDS[Weight.WEAK] + 3 * (len(fields) + len(settings)):
            fields = settings = ()
    if is_evaluation:
        fields = tuple(field for field in fields if not _is_a_tally_of_training(field))
    bare = Template(stamp=stamp, rank=rank)
    if not (fields or settings or step or counting.epoch or counting.total is not None):
        return replace(bare, kind="stage", stages=stages) if stages else bare
    if not fields and counting.epoch and not step and is_validation(scope):
        label = scope  # epoch 3 | phase: val
    if label in _MARKS_OF_A_BEST and len(fields) > 2 and (step or counting.epoch):
        label = ""  # the usual line, with a mark before it
    is_aside = is_an_aside(label, fields, step, counting.epoch, loose, is_prose=shape == "pairs")
    return replace(
        bare,
        kind="values",
        shape=shape,
        fields=fields,
        step=step,
        epoch=counting.epoch,
        stages=stages,
        total=counting.total,
        episode=counting.episode,
        label=label,
        logger=" ".join(
            name for name in re.findall(r"[\w.]+", prefix.logger) if "." not in name and scope_in(name)
        ),
        weight=weight,
        is_evaluation=is_evaluation or (not fields and is_validation(label)),
        is_aside=is_aside,
        is_wordy=loose > 2 or bool(found.trail),
        settings=settings,
    )


def _without_glued_prose(found: Findings) -> Findings:
    """A line of metrics that was printed with no newline runs on into whatever came next."""
    for index, pair in enumerate(found.pairs[:_MOST_PAIRS_BEFORE_PROSE]):
        if len(pair.lead.split()) > MOST_LOOSE_WORDS[Weight.WEAK]:
            break
        if index and pair.is_decimal and role_of(generic(pair.name)) == "loss":
            later = range(index + 1, len(found.pairs))
            end = next((at for at in later if len(found.pairs[at].lead.split()) > _PROSE_FROM_WORDS), None)
            if end is not None or len(found.trail.split()) > _PROSE_FROM_WORDS:
                return Findings(found.pairs[:end], trail="…")
            break
    return found


def _name_a_lone_value(counting: Counting, found: Findings) -> None:
    """As in `epoch 3: 0.25` and `epoch 3: 0.25 0.5`."""
    values = counting.others
    if len(values) == 2 and values[1].is_bracketed and values[1].unit == "%" and not values[1].name:
        values, found = values[:1], Findings(found.pairs[:-1], trail=found.trail)  # its progress
    if not (counting.step or counting.epoch) or not values:
        return
    bare = list(takewhile(_is_bare, values))
    if 0 < len(bare) < len(values) and all(map(_is_a_time, values[len(bare) :])):
        _number(bare)
    if found.trail or values[-1] is not found.pairs[-1]:
        return
    if len(values) > 1 and _is_bare(values[-1]) and all(map(_is_a_time, values[:-1])):
        values[-1].name = "value"
    first = replace(values[0], lead="") if is_a_bare_split(values[0].lead) else values[0]
    if all(map(_is_bare, [first, *values[1:]])) and (len(values) > 1 or first is values[0]):
        _number(values)
    elif len(values) == 1 and values[0].is_decimal and not values[0].name and _is_a_subject(values[0].lead):
        values[0].name, values[0].lead = values[0].lead, ""  # energy at iteration 3: 0.5
    elif _is_bare(values[-1]) and (subject := _AN_OUTCOME_AT.match(values[0].name)) and len(values) == 2:
        values[-1].name, values[0].name = (
            subject[1],
            values[0].name[subject.end() :],
        )  # loss after n=9 epoch=1: 0.5


def _number(values: list[Pair]) -> None:
    for number, pair in enumerate(values, 1):
        pair.name = f"value {number}" if len(values) > 1 else "value"


def _name_by_its_average(pairs: list[Pair]) -> None:
    """The loss of `9: 2.5, 2.75 avg, 0.001 rate`."""
    if (
        len(pairs) > 2
        and pairs[1].name_follows
        and pairs[1].name in ("avg", "avg loss")
        and _is_bare(pairs[0])
    ):
        pairs[0].name = "loss"


def _name_after_their_split(pairs: list[Pair]) -> None:
    """As in `train 0.5 0.75`: a loss and its scores, most often."""
    split, count = "", 0
    for pair in pairs:
        if split and _is_bare(pair) and not pair.is_bracketed and count < _MOST_OF_A_SPLIT:
            count += 1
            pair.name = f"{split} {count}"
        else:
            split, count = pair.name if pair.is_decimal and is_a_bare_split(pair.name) else "", 1


def _name_by_their_company(pairs: list[Pair]) -> None:
    """The rates of `lr: backbone=0.1, head=0.5`, and the games lost of `wins: 3, losses: 5`."""
    names = [pair.name.lower() for pair in pairs]
    if "wins" in names and "losses" in names:
        pairs[names.index("losses")].name += " (count)"
    if "norm" in names and "nnzs" in names:  # scikit-learn's is of the weights
        pairs[names.index("norm")].name = "weight norm"
    if not (pairs and _RATES.fullmatch(pairs[0].lead)):
        return
    if all(p.is_decimal and p.name and not (p.unit or role_of(generic(p.name))) for p in pairs):
        for pair in pairs:
            pair.name, pair.lead = f"{pair.name} lr", ""


def _is_a_tally_of_training(field: Field) -> bool:
    """An evaluation's line may repeat the time that training has taken."""
    is_a_tally = field.unit in SECONDS_IN or not _TALLIES.isdisjoint(words_of(field.name))
    return is_a_tally and is_training(field.name) and not role_of(generic(field.name))


def _are_hyperparameters(fields: tuple[Field, ...]) -> bool:
    return sum(_A_HYPERPARAMETER.search(field.name) is not None for field in fields) > 2


def _is_a_subject(lead: str) -> bool:
    is_plain = all(word.isalpha() and not word.endswith(("ed", "ing")) for word in lead.split())
    return is_plain and is_tidy(lead, most_words=3) and bool(subject_of(lead)) and not is_outcome(lead)


def _is_a_time(pair: Pair) -> bool:
    return bool(pair.name) and (pair.unit in SECONDS_IN or pair.name.lower() == "time")


def _is_bare(pair: Pair) -> bool:
    return pair.is_decimal and not (pair.name or pair.lead or pair.unit)


def _take_unix_stamp(pairs: list[Pair]) -> Stamp | None:
    for pair in pairs:
        if pair.marker == LARGE and _TIME_NAMES.search(" ".join(words_of(pair.name))):
            pairs.remove(pair)
            return Stamp((pair.slot,), "unix")
    return None


def _label(pairs: list[Pair], trail: str) -> str:
    opening = next((pair.lead for pair in pairs if pair.name or pair.lead), "") if pairs else trail
    # A word with a number in it names a model, a file or a machine, and may differ from line to line.
    steady = " ".join(word for word in generic(opening).split() if "1" not in word or scope_in(word))
    words = (word for word in words_of(steady) if not (word.isdigit() or word in _BEFORE_A_CLOCK))
    return " ".join(words)[:MAX_NAME_LENGTH]


def _fold_in(found: Findings, counting: Counting) -> str:
    """With no counter, a line about a fold gives its result and not its newest epoch's."""
    is_of_a_fold = found.pairs and found.pairs[0].name.lower() == "fold"
    return "fold" if is_of_a_fold and not (counting.step or counting.epoch) else ""


def _opening_scope(prefix: Prefix, found: Findings) -> str:
    """A logger's name, mode=val or a closing (val) can say that the whole line is an evaluation's."""
    loggers = [word for word in re.findall(r"[\w.-]+", prefix.logger) if word.isalpha()]
    modes = [value for name, value in found.settings if name.lower().strip("_") in _MODES]
    modes += ["val" for name, value in found.settings if _SAYS_EVALUATION.fullmatch(f"{name}={value}")]
    closing = [found.trail] if _CLOSING_SCOPE.fullmatch(found.trail) else []
    return next((scope for words in (*modes, *closing, *loggers) if (scope := scope_in(words))), "")


def _step_and_rank(counting: Counting, prefix: Prefix, weight: Weight) -> tuple[Counter | None, int | None]:
    """A bare number that opens a line is a rank where the line has a counter, and else may be one."""
    step, rank = counting.step, prefix.rank
    if prefix.leading_number is not None:
        if step or counting.epoch or prefix.is_logged or not weight:
            return step, prefix.leading_number if rank is None else rank
        return Counter(NUMBER, prefix.leading_number), rank
    first = counting.others[0] if counting.others else None
    if step or not weight or not first or first.name or first.lead or first.unit or first.is_decimal:
        return step, rank
    return Counter(NUMBER, first.slot) if first.slot >= 0 and not counting.epoch else None, rank


def _is_setting(name: str, value: str) -> bool:
    is_remark = name.lower() in _REMARKS or not value or value[0] in "=<"
    return is_tidy(name, most_words=4) and not is_remark and PROSE.isdisjoint(value.lower().split())


def _read_like_prose(fields: tuple[Field, ...]) -> bool:
    return not all(is_tidy(field.name, most_words=_PROSE_FROM_WORDS) for field in fields)


def _is_a_files_size(pair: Pair) -> bool:
    is_a_size = (pair.unit or "").endswith(("KB", "MB", "GB", "iB"))
    return is_a_size and not (pair.is_explicit or _OF_MEMORY.search(pair.name))


def _is_a_fact(pair: Pair) -> bool:
    """Not so the 9 of `April 9`."""
    return pair.is_explicit or "_" in pair.name or pair.is_decimal or "param" in pair.name
