"""Settings, however deeply nested, as flat facts."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice

from runtop.model.kinds import Fact
from runtop.parsers.counters import is_total_steps
from runtop.parsers.limits import MAX_FACT_LENGTH, MAX_FACTS, MAX_NESTING, MAX_PATH_LENGTH, MAX_STEP

_WORDS: dict[str, Fact] = {"true": True, "false": False, "none": None, "null": None}


def leaves(tree: Mapping[str, object], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    """Everything in `tree` that is not itself a mapping, under its dotted name."""
    for key, value in tree.items():
        if not isinstance(value, dict):
            yield prefix + key, value
        elif depth < MAX_NESTING and len(prefix) + len(key) < MAX_PATH_LENGTH:
            yield from leaves(value, f"{prefix}{key}.", depth + 1)


def facts_of(settings: Mapping[str, object]) -> dict[str, Fact]:
    return {encodable(name): _as_fact(value) for name, value in islice(leaves(settings), MAX_FACTS)}


def fact_from_text(text: str) -> Fact:
    """The value that a tracker stored as `text`."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        # Only JSON's spelling counts as a number, so that an id such as 007 stays as it is.
        return _as_fact(json.loads(text) if text[-1:].isdigit() else text)
    except (ValueError, RecursionError):
        return _as_fact(text)


def total_steps_in(facts: Mapping[str, Fact]) -> int | None:
    for name, given in facts.items():
        value = fact_from_text(given) if isinstance(given, str) else given
        if isinstance(value, int | float) and 1 < value < MAX_STEP and is_total_steps(name):
            return int(value)
    return None


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no output could then encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _as_fact(value: object) -> Fact:
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < MAX_STEP):
        return value
    return encodable((value if isinstance(value, str) else json.dumps(value))[:MAX_FACT_LENGTH])
