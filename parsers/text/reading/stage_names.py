"""The number of a loop round the epochs, within which one model goes on learning."""

from runtop.model.regex import regex
from runtop.model.words import words_of
from runtop.parsers.counters import stage_named
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.sketch import INTEGER
from runtop.parsers.text.template import Counter

_OF_A_HEADING = regex(r"(?:^| )(?:(?P<round>iter|iteration|generation|cycle)|(?P<episode>episode))$")
_PAIRS_SEARCHED = 4


def stages_in(pairs: list[Pair]) -> tuple[Counter, ...]:
    stages: dict[str, Counter] = {}
    for pair in pairs[:_PAIRS_SEARCHED]:
        if pair.marker != INTEGER or pair.unit or pair.name_follows:
            continue
        if words_of(pair.name)[-1:] == ("id",) and not any(other.is_decimal for other in pairs):
            continue  # a job's, more often
        # Beside anything else, these are steps.
        alone = _OF_A_HEADING.search(" ".join(words_of(pair.name))) if len(pairs) == 1 else None
        if kind := alone.lastgroup if alone else stage_named(pair.name):
            stages.setdefault(kind, Counter(kind, pair.slot))
    return tuple(stages.values())
