"""The number of a loop round the epochs, within which one model goes on learning."""

from runtop.model.regex import regex
from runtop.model.words import words_of
from runtop.parsers.counters import stage_named
from runtop.parsers.text.reading.findings import Pair
from runtop.parsers.text.reading.sketch import INTEGER
from runtop.parsers.text.template import Counter

_A_PASS = regex(r"(?:^| )(?:iter|iteration|generation|cycle)$")
_PAIRS_SEARCHED = 4


def stages_in(pairs: list[Pair]) -> tuple[Counter, ...]:
    stages: dict[str, Counter] = {}
    for pair in pairs[:_PAIRS_SEARCHED]:
        if pair.marker != INTEGER or pair.unit or pair.name_follows:
            continue
        if words_of(pair.name)[-1:] == ("id",) and not any(other.is_decimal for other in pairs):
            continue  # a job's, more often
        # Beside anything else, an iteration is a step.
        is_a_pass = len(pairs) == 1 and _A_PASS.search(" ".join(words_of(pair.name)))
        if kind := "round" if is_a_pass else stage_named(pair.name):
            stages.setdefault(kind, Counter(kind, pair.slot))
    return tuple(stages.values())
