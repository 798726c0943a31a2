"""From the pairs found in a line to its template: which are metrics, under what names, and how surely."""

import re
from dataclasses import replace

from runtop.model.formatting import inert
from runtop.model.roles import is_training, is_validation, role_of, vocabulary, words_of
from runtop.parsers.text.limits import MAX_NAME_LENGTH
from runtop.parsers.text.reading.counting import Counting, sort_out
from runtop.parsers.text.reading.pairs import Findings, Pair
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.sketch import DECIMAL, LARGE, generic
from runtop.parsers.text.reading.units import UNITS
from runtop.parsers.text.template import Counter, Field, Stamp, Template, Weight

OUTCOMES = ("loss", "val_loss", "accuracy", "reward")

_NEVER_METRICS = re.compile(
    r"(?:^| )(?:pid|ppid|port|rank|seed|lineno|line|version|v num|id|idx|uid|eta|etc|remaining|remain|left|percentage"
    r"|timestamp|date|world size|code|errno|n parameters)$|^(?:eta|remaining|remain|time left|estimated)\b"
    r"|^(?:gpu|device|node|worker|process|thread|cuda|fold|progress|percent|level|v|complete|completed|done)$"
)
_TIME_NAMES = re.compile(r"(?:^| )(?:time|timestamp|ts|t|created|unix|date)(?: |$)")
_COPULA = re.compile(r"(?: (?:is|was|are|of|at|now|about|equals|reached))+$|[为是]$", re.IGNORECASE)
_PROSE = vocabulary(
    "to from in into with for by and or the a an than on at as be been has have will not took takes using use found "
    "loaded loading saving saved setting set got but it this that we you if over after every"
)
_REMARKS = vocabulary("error warning note hint tip info usage grad_fn device dtype")
_ASIDES = re.compile(
    r"\b(?:best|final|resum|restor|sav(?:e|ing)|load|checkpoint|improv|early stop|new record)", re.I
)
_UNIT_IN_NAME = re.compile(r"(.+?) ?[\[(]([^()\[\]]+)[\])]")
_MOST_LOOSE_WORDS = {Weight.STRONG: 10, Weight.WEAK: 3}


def template_of(shape: str, found: Findings, prefix: Prefix) -> Template:
    counting = sort_out(found.pairs)
    stamp = prefix.stamp or _unix_stamp(counting.others)
    label = next((pair.lead for pair in counting.others if pair.name or pair.lead), "") or found.trail * (
        not counting.others
    )
    pairs, loose = _metrics_among(counting.others)
    loose += len(found.trail.split())
    fields, is_evaluation = _named(pairs, _opening_scope(prefix, found))
    weight = _weight(pairs, fields, counting, loose)
    if len(found.settings) > max(5, len(fields) // 2) and not (
        counting.step and weight is Weight.STRONG and len(found.settings) < 12
    ):
        weight, counting = Weight.NONE, Counting()
    if prefix.is_complaint and weight is Weight.WEAK and not counting.step:
        weight = Weight.NONE
    step, rank = counting.step, prefix.rank
    if prefix.leading_number is not None:
        if step or counting.epoch or prefix.is_logged or shape != "pairs" or weight is not Weight.STRONG:
            rank = prefix.leading_number if rank is None else rank
        else:
            step = Counter("step", prefix.leading_number)
    label = " ".join(word for word in words_of(generic(label)) if not word.isdigit())[:MAX_NAME_LENGTH]
    is_counted = step is not None or counting.epoch is not None
    settings = tuple((name, value) for name, value in found.settings if _is_setting(name, value))
    if not weight and not is_counted and shape == "pairs":
        fields = tuple(f for f, pair in zip(fields, pairs, strict=True) if _is_a_fact(pair))
        if loose > _MOST_LOOSE_WORDS[Weight.WEAK] + 3 * (len(fields) + len(settings)):
            fields = settings = ()
    if not (fields or settings or is_counted or counting.total is not None or found.problem):
        return Template(stamp=stamp, rank=rank)
    if is_evaluation:
        fields = tuple(
            field for field in fields if role_of(generic(field.name)) or not is_training(field.name)
        )
    return Template(
        "values",
        shape,
        fields,
        step,
        counting.epoch,
        counting.total,
        stamp,
        rank,
        label,
        " ".join(name for name in re.findall(r"\w+", prefix.logger) if _scope_in(name)),
        weight,
        is_evaluation or (not fields and is_validation(label)),
        is_aside=bool(_ASIDES.search(label)) or (not fields and loose > 3),
        is_wordy=loose > 2 or bool(found.trail),
        settings=settings,
        problem=found.problem,
    )


def _is_setting(name: str, value: str) -> bool:
    is_remark = name.lower() in _REMARKS or not value or value[0] in "=<"
    return _is_tidy(name, most_words=4) and not is_remark and _PROSE.isdisjoint(value.lower().split())


def _is_a_fact(pair: Pair) -> bool:
    """Not so the 9 of `April 9`."""
    return pair.is_explicit or "_" in pair.name or pair.is_decimal or "param" in pair.name


def _unix_stamp(pairs: list[Pair]) -> Stamp | None:
    for pair in pairs:
        if pair.marker == LARGE and _TIME_NAMES.search(" ".join(words_of(pair.name))):
            pairs.remove(pair)
            return Stamp((pair.slot,), "unix")
    return None


def _metrics_among(pairs: list[Pair]) -> tuple[list[Pair], int]:
    """The pairs that may be metrics, and how many words of the line are left over."""
    metrics: list[Pair] = []
    loose = 0
    lead = ""
    for pair in pairs:
        loose += len(pair.lead.split())
        lead = f"{lead} {pair.lead}".strip()
        name = _COPULA.sub("", pair.name).strip(" .") if not pair.name.endswith("r.") else pair.name
        if not name and (pair.is_decimal and pair.slot >= 0 and role_of(generic(lead)) in OUTCOMES):
            name = lead  # "loss -- 0.5"
        name, unit = _split_unit(name, pair.unit)
        if (
            _NEVER_METRICS.search(" ".join(words_of(name)))
            and unit not in ("%", "GB", "MB")
            or name in ("progress", "done")
        ):
            continue
        if _is_metric_name(name, pair):
            metrics += _both_sides(replace(pair, name=name, unit=unit, lead=lead))
            lead = ""
        else:
            loose += len(name.split())
            lead = f"{lead} {name}".strip()
    return metrics, loose


def _split_unit(name: str, unit: str | None) -> tuple[str, str | None]:
    found = _UNIT_IN_NAME.fullmatch(name)
    if found and unit is None and (found[2] in UNITS or re.search(r"/s(?:ec)?\b|^m?s/", found[2])):
        return found[1], UNITS.get(found[2], found[2])
    if unit is None and (suffix := re.search(r"(?<=[a-z])[_/](ms|s|sec|seconds)$", name)):
        is_duration = suffix[0][0] == "_" and not re.search(r"per_|tok|sample|img|image|(?<![a-z])it_|(?:iter|word|step|example|seq|frame)s_", name)
        return name, UNITS[suffix[1]] if is_duration else None
    return name, unit


def _is_metric_name(name: str, pair: Pair) -> bool:
    if not name or len(name) > MAX_NAME_LENGTH or (pair.is_bracketed and not pair.is_decimal):
        return False
    if not pair.is_decimal and (pair.total is not None or (len(words_of(name)) == 1 and _scope_in(name))):
        return False
    if role_of(generic(name), pair.unit) and (pair.is_explicit or pair.is_decimal or len(name.split()) < 3):
        words = name.lower().split()
        return len(words) < 9 and words[-1] not in _PROSE and not (pair.name_follows and words[0] in _PROSE)
    return _is_tidy(name, most_words=6 if pair.is_explicit else 3 if pair.is_decimal else 2)


def _is_tidy(name: str, *, most_words: int) -> bool:
    words = name.split()
    return 0 < len(words) <= most_words and (_PROSE.isdisjoint(map(str.lower, words)) or name in ("A", "a"))


def _both_sides(pair: Pair) -> list[Pair]:
    """`train/val loss: 0.5/0.6` is two metrics; in `loss: 0.5/0.6` the second is an average."""
    sides = re.fullmatch(r"(.*?)(\w+)/(\w+)(.*)", pair.name) if pair.total is not None else None
    if not sides or pair.total is None or role_of(generic(pair.name)) in ("throughput", "step_time"):
        return [pair]
    first, second = (f"{sides[1]}{side}{sides[4]}" for side in sides.group(2, 3))
    return [replace(pair, name=first), replace(pair, name=second, slot=pair.total, lead="")]


def _opening_scope(prefix: Prefix, found: Findings) -> str:
    """A logger's name, or a setting such as mode=val, can say that the whole line is an evaluation's."""
    loggers = [word for word in re.findall(r"[\w.-]+", prefix.logger) if word.isalpha()]
    modes = [
        value
        for name, value in found.settings
        if name.lower() in ("mode", "phase", "split", "stage", "type", "event", "set", "prefix", "tag")
    ]
    return next((scope for words in (*modes, *loggers) if (scope := _scope_in(words))), "")


def _scope_in(words: str) -> str:
    """The last word that says which data was used: "train", "val" or "test"."""
    for word in reversed(words_of(generic(words))):
        if is_validation(word) or is_training(word):
            return "train" if is_training(word) else "test" if word.startswith("t") else "val"
    return ""


def _named(pairs: list[Pair], scope: str) -> tuple[tuple[Field, ...], bool]:
    """Fields whose names tell evaluation from training, and whether the whole line is an evaluation's."""
    outcomes = [pair.name for pair in pairs if role_of(generic(pair.name), pair.unit) in OUTCOMES]
    losses = [name for name in outcomes if role_of(generic(name)) in ("loss", "val_loss")]
    if not scope and outcomes and all(map(is_validation, losses or outcomes)) and is_validation(outcomes[0]):
        scope = _scope_in(outcomes[0])
    fields: dict[str, Field] = {}
    nearest = ""
    for pair in pairs:
        name = inert(pair.name)
        scope = _scope_in(pair.lead) or scope
        own = _scope_in(name)
        nearest = own or _scope_in(pair.lead) or nearest
        applies = nearest if name in fields else scope
        if not own and applies in ("val", "test") and role_of(generic(name)) not in ("lr", "grad_norm"):
            name = f"{applies}_{name}"
        elif name in fields and pair.lead:
            name = f"{pair.lead.split()[-1]} {name}"
        distinct = (
            next(n for n in (name, *(f"{name} ({i})" for i in range(2, len(fields) + 3))) if n not in fields)
            if name in fields
            else name
        )
        fields[distinct] = Field(distinct, pair.slot, pair.unit, pair.scale)
    telling = [name for name in fields if role_of(generic(name)) in OUTCOMES] or list(fields)
    return tuple(fields.values()), bool(telling) and all(map(is_validation, telling))


def _weight(pairs: list[Pair], fields: tuple[Field, ...], counting: Counting, loose: int) -> Weight:
    is_counted = counting.step is not None or counting.epoch is not None
    room = 2 * len(fields) - 2
    for pair, field in zip(pairs, fields, strict=True):
        role = role_of(generic(field.name), field.unit)
        is_measured = (
            pair.is_decimal
            or pair.unit == "%"
            or (is_counted and role != "accuracy")
            or (pair.is_explicit and role == "reward")
        )
        if role in OUTCOMES and is_measured and loose <= _MOST_LOOSE_WORDS[Weight.STRONG] + room:
            return Weight.STRONG
    is_measured = any(
        pair.marker == DECIMAL
        or (is_counted and pair.is_explicit)
        or role_of(generic(pair.name), pair.unit) == "throughput"
        for pair in pairs
    )
    return (
        Weight.WEAK
        if is_measured and loose <= _MOST_LOOSE_WORDS[Weight.WEAK] + room + 2 * is_counted
        else Weight.NONE
    )
