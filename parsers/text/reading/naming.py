"""Which of a line's pairs are metrics, and the names that tell evaluation from training."""

import re
from collections import Counter

from msgspec.structs import replace

from runtop.model.formatting import inert
from runtop.model.regex import regex
from runtop.model.roles import OUTCOMES, SECONDS_IN, role_of
from runtop.model.words import is_training, is_validation, vocabulary, words_of
from runtop.parsers.company import stand_in_of
from runtop.parsers.text.limits import MAX_NAME_LENGTH
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.sketch import generic
from runtop.parsers.text.reading.units import UNITS
from runtop.parsers.text.template import Field

PROSE = vocabulary(
    "to from in into with for by and or the a an than on at as be been has have will not took takes using "
    "use found loaded loading saving saved setting set got but it this that we you if over after every"
)

_NEVER_METRICS = regex(
    r"(?:^| )(?:pid|ppid|port|rank|seed|lineno|line|version|v num|id|idx|uid|eta|etc|remaining|remain|left"
    r"|percentage|timestamp|date|world size|code|errno|n parameters)$"
    r"|^(?:eta|remaining|remain|time left|left time|estimated)\b"
    r"|^(?:progress|percent|(?:percent )?completed?|done)$"
)
_IDENTIFIERS = vocabulary(
    "gpu device node worker process thread cuda fold run trial level session client v"
)  # unless a unit follows
_COPULA = regex(r"(?:(?:^| )(?:is|was|are|of|at|now|about|equals|reached))+$|[为是]$", re.IGNORECASE)
_OPENING_WORDS = regex(
    r"^(?:us(?:e|ing) (?=time)|(?:ended |finished )?with |and |is )?"
    r"(?:[Tt]he )?(?:(?:(?:\w+ )?ha[sd] )?an? (?=[a-z]{2}))?"
)
_AFTER_A_SENTENCE = regex(r" (?:is|was|are|with|got|gives|has|and|the) (\S+(?: \S+){0,2})$")
# Outcomes that have no role.
_ERRORS = vocabulary("ppl perplexity bpc bpb mae mape wer cer eer epe fid lpips mpjpe elbo silog")
_TOOK = regex(
    r"(?:this |the |one )?(?:(\w+(?: \w+)?) )?(?:took|takes|(?:done|finished|completed) in)", re.IGNORECASE
)
_COUNT_OF_A_SPLIT = regex(r"[A-Za-z]+ (?:samples|examples|images|batches)")
_SIDE = r"[\w\U000f0000-\U000fffff]+"  # a word, with the placeholders of its numbers
_BOTH_SPLITS = regex(r"\b(tr\w{0,6}/(?:val\w{0,7}|dev|test|eval))(?: loss)?$", re.IGNORECASE)
_SET_OF_A_SPLIT = regex(
    r"(?:(?<=train)|(?<=ing)|(?<=val)|(?<=valid)|(?<=tion)|(?<=test)|(?<=dev)) set\b", re.I
)
_ON_A_SPLIT = regex(
    r"(\w+(?: \w+)?) on (?:the )?(train(?:ing)?|val(?:id|idation)?|dev|test)(?: set| data(?:set)?)?", re.I
)
_BEST = regex(r"best|lowest|highest", re.IGNORECASE)
_MOST_TERMS = 16
_LOSSES = regex(r"\bloss(?:es)?$", re.IGNORECASE)
_UNIT_IN_NAME = regex(r"(.+?) ?[\[(]([^()\[\]]+)[\])]")
_COUNTED_THINGS = regex(r"per_|tok|sample|img|image|(?<![a-z])it_|(?:iter|word|step|example|seq|frame)s_")


def is_outcome(name: str, unit: str | None = None) -> bool:
    name = generic(name)
    return role_of(name, unit) in OUTCOMES or not _ERRORS.isdisjoint(words_of(name))


def without_best(name: str) -> str:
    return _BEST.sub("", name)


def scope_in(words: str) -> str:
    """The last word that says which data was used: "train", "val" or "test"."""
    for word in reversed(words_of(generic(words))):
        if is_validation(word) or is_training(word):
            return "train" if is_training(word) else "test" if word.startswith("t") else "val"
    return ""


def is_a_bare_split(name: str) -> bool:
    """`train`, and not `train loss`."""
    return len(words_of(name)) == 1 and bool(scope_in(name))


def is_tidy(name: str, *, most_words: int) -> bool:
    words = _SET_OF_A_SPLIT.sub("", name).split()
    return 0 < len(words) <= most_words and (PROSE.isdisjoint(map(str.lower, words)) or name in ("A", "a"))


def metrics_among(pairs: list[Pair], *, is_counted: bool) -> tuple[list[Pair], int]:
    """The pairs that may be metrics, and how many words of the line are left over."""
    metrics: list[Pair] = []
    loose = 0
    lead = splits = ""
    for pair in pairs:
        loose += len(pair.lead.split())
        lead = f"{lead[-MAX_NAME_LENGTH:]} {pair.lead}".strip()
        name, unit = _split_unit(_name_of(pair, lead, metrics, is_counted=is_counted), pair.unit)
        phrase = " ".join(words_of(generic(name) if role_of(generic(name)) else name))  # Rank-1 is a score
        may_be_a_term = phrase == "id" or phrase.endswith((" id", " rank"))  # loss_id, mean_rank
        is_a_term = may_be_a_term and (
            pair.is_decimal or (phrase == "id" and _stands_among_values(pair, pairs))
        )
        is_an_identifier = phrase in _IDENTIFIERS and not (
            unit or (phrase == "v" and pair.is_decimal and (name == "V" or is_counted))
        )
        if (_NEVER_METRICS.search(phrase) and not is_a_term) or is_an_identifier:
            continue
        if _is_metric_name(name, pair):
            pair_as_named = replace(pair, name=name, unit=unit, lead=lead)
            if found := _BOTH_SPLITS.search(lead):
                splits, pair_as_named.lead = found[1], lead[: found.start()].strip()
            elif found := _BOTH_SPLITS.search(name.rstrip(")")):
                splits = found[1]
            if splits and pair.total is not None and "/" not in name:
                pair_as_named.name = f"{splits} {name}"  # train/val: loss 0.5/0.75
            metrics += _both_sides(pair_as_named)
            lead = ""
        else:
            loose += len(name.split())
            lead = f"{lead} {name}".strip()
    return metrics, loose


def _stands_among_values(pair: Pair, pairs: list[Pair]) -> bool:
    at = pairs.index(pair)
    return 1 < at < len(pairs) - 1 and pairs[at - 1].is_decimal and pairs[at - 2].is_decimal


def named(pairs: list[Pair], scope: str) -> tuple[tuple[Field, ...], bool]:
    """A field for each pair, and whether the whole line is an evaluation's."""
    scope = scope or _scope_of_outcomes([pair.name for pair in pairs if is_outcome(pair.name, pair.unit)])
    if (
        pairs
        and not scope
        and _COUNT_OF_A_SPLIT.fullmatch(pairs[0].name)
        and not any(is_training(p.name) for p in pairs)
    ):
        scope = scope_in(pairs[0].name)  # Test samples=900 cost=1.5
    fields: dict[str, Field] = {}
    repeats: Counter[str] = Counter()
    seen: set[str] = set()
    nearest = ""
    for pair in pairs:
        name = inert(pair.name)
        scope = scope_in(pair.lead) or scope
        own = scope_in(name)
        nearest = own or scope_in(pair.lead) or nearest
        applies = nearest if name.lower() in seen else scope
        seen.add(name.lower())
        if not own and applies in ("val", "test"):
            name = held_out(name, applies)
        elif name in fields and pair.lead:
            name = f"{pair.lead.split()[-1]} {name}"
        if name in fields:
            repeats[name] += 1
            name = f"{name} ({repeats[name] + 1})"
        fields[name] = Field(name, pair.slot, pair.unit, pair.scale)
    telling = [name for name in fields if is_outcome(name)] or list(fields)
    return tuple(fields.values()), bool(telling) and all(map(is_validation, telling))


def told_apart(fields: list[Field]) -> tuple[Field, ...]:
    """That a name such as f1 stands twice shows only once its numbers are filled in."""
    distinct: dict[str, Field] = {}
    scope = ""
    for field in fields:
        name = field.name
        scope = scope_in(name) or scope
        if name in distinct and scope in ("val", "test") and not scope_in(name):
            name = held_out(name, scope)
        if name in distinct:
            name = f"{name} ({sum(other.startswith(name) for other in distinct) + 1})"
        distinct[name] = field._replace(name=name)
    return tuple(distinct.values())


def held_out(name: str, scope: str) -> str:
    return name if role_of(generic(name)) in ("lr", "grad_norm") else f"{scope}_{name}"


def _scope_of_outcomes(names: list[str]) -> str:
    """In `val acc 0.9, f1 0.8`, the f1 is the evaluation's as well."""
    losses = [name for name in names if role_of(generic(name)) in ("loss", "val_loss")]
    opens_the_line = names and " " in names[0] and is_validation(names[0].split()[0])
    is_held_out = opens_the_line or (names and is_validation(names[0]) and all(map(is_validation, losses)))
    is_held_out = is_held_out and names[0].partition("/")[2] not in names  # test/reward, and then reward
    return scope_in(names[0]) if is_held_out and not any(map(is_training, names)) else ""


def _name_of(pair: Pair, lead: str, earlier: list[Pair], *, is_counted: bool) -> str:
    name = pair.name if pair.name.endswith("r.") else _COPULA.sub("", pair.name).strip(" .'-")
    name = _OPENING_WORDS.sub("", name).replace("** ", " ")
    if (
        pair.is_explicit
        and lead
        and scope_in(name)
        and not role_of(generic(name))
        and is_outcome(lead.split()[0])
        and " " in name
    ):
        return f"{lead.split()[0]} {name}"  # Accuracy on the 500 test images: 54 %
    if pair.is_decimal and (on := _ON_A_SPLIT.fullmatch(name)) and not role_of(generic(name)):
        return f"{on[2]} {on[1]}"  # error rate on the dev set
    if name == "took" and pair.is_explicit:
        return "time"
    if pair.unit in SECONDS_IN and (took := _TOOK.fullmatch(name)):
        return f"{took[1] or ''} time".strip()
    if not pair.is_decimal:
        return name
    if (
        (name.count(" ") > 4 or "ed with " in name)
        and (end := _AFTER_A_SENTENCE.search(name))
        and is_outcome(end[1])
    ):
        return f"val {end[1]}" if scope_in(name) == "val" and not scope_in(end[1]) else end[1]
    if name.lower() in ("total", "overall") and any(
        map(_LOSSES.search, (lead, *(p.lead for p in earlier[-_MOST_TERMS:])))
    ):
        return f"{name} loss"  # losses: x 0.25, y 0.5, total 0.75
    if not name and lead.lower().rpartition(" ")[2] == "score":
        return lead if is_outcome(lead) else lead.rpartition(" ")[2]
    if (
        not name
        and (pair.slot >= 0 or is_counted)
        and (said := next(filter(_names_an_outcome, (lead, pair.lead)), ""))
    ):
        return said  # loss -- 0.5
    if (
        not name
        and earlier
        and pair.unit in ("ms", "s")
        and not lead
        and (not pair.is_bracketed or (len(earlier) == 1 and role_of(generic(earlier[0].name)) == "loss"))
    ):
        return "time"  # loss 0.5 | 120.5 ms
    if is_a_bare_split(name):
        # loss: train 0.5, val 0.6
        is_alike = earlier and (
            scope_in(earlier[-1].name)
            or (pair.unit == earlier[-1].unit and name.lower() != "eval" and not is_training(name))
        )
        # Not the acc of `train 0.5 (acc 0.9), val 0.6`.
        is_alike = is_alike and not any(is_a_bare_split(other.name) for other in earlier[-_MOST_TERMS:])
        before = earlier[-1].name if is_alike else ""
        subject = " ".join(word for word in re.split(r"[ _]", lead or before) if not scope_in(word))
        return f"{name} {subject}" if is_outcome(subject) and subject != "learn" else name
    return name


def _names_an_outcome(words: str) -> bool:
    return is_outcome(words) or bool(stand_in_of(words))


def _split_unit(name: str, unit: str | None) -> tuple[str, str | None]:
    found = _UNIT_IN_NAME.fullmatch(name)
    if found and unit is None and (found[2] in UNITS or re.search(r"/s(?:ec)?\b|^m?s/", found[2])):
        return found[1], UNITS.get(found[2], found[2])
    if unit is None and (suffix := re.search(r"(?<=[a-z])_(ms|s|sec|seconds)$", name)):
        return name, None if _COUNTED_THINGS.search(name) else UNITS[suffix[1]]
    return name, unit


def _is_metric_name(name: str, pair: Pair) -> bool:
    if not name or len(name) > MAX_NAME_LENGTH:
        return False
    if not pair.is_decimal:
        is_fraction = pair.total is not None and not pair.name_follows
        if (pair.is_bracketed and not pair.name_follows) or is_fraction or is_a_bare_split(name):
            return False
        if name.lower() == "last" and not pair.is_explicit:
            return False  # last 10 episodes
    subject = without_best(name) if is_tidy(name, most_words=5) else name
    if role_of(generic(subject), pair.unit) and (
        pair.is_explicit or pair.is_decimal or len(name.split()) < 3
    ):
        words = name.lower().split()
        ends_in_prose = words[-1] in PROSE and not (words[-1] == "set" and scope_in(" ".join(words[-2:])))
        return len(words) < 9 and not ends_in_prose and not (pair.name_follows and words[0] in PROSE)
    is_a_title = pair.is_decimal and all(word[0].isupper() for word in name.split())
    return is_tidy(name, most_words=6 if pair.is_explicit or is_a_title else 3 if pair.is_decimal else 2)


def _both_sides(pair: Pair) -> list[Pair]:
    """`train/val loss: 0.5/0.6` is two metrics; in `loss: 0.5/0.6` the second is an average."""
    sides = re.fullmatch(rf"(.*?)({_SIDE}(?:/{_SIDE}){{{len(pair.more) + 1}}})(.*)", pair.name)
    if not sides or pair.total is None or role_of(generic(pair.name)) in ("throughput", "step_time"):
        return [pair]
    slots = (pair.slot, pair.total, *pair.more)
    return [
        replace(
            pair, name=f"{sides[1]}{side}{sides[3]}", slot=slot, lead=pair.lead if slot == pair.slot else ""
        )
        for side, slot in zip(sides[2].split("/"), slots, strict=True)
    ]
