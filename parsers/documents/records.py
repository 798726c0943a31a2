"""Other ways of writing a history, each turned into a list of records."""

import re
from itertools import pairwise
from typing import Any

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.parsers.company import stand_in_of
from runtop.parsers.documents.tree import Tree, is_number

Record = dict[str, Any]

_COUNTED_KEY = regex(r"(?:(epoch|step|iter)[ _-]?)?([0-9]{1,18})", re.IGNORECASE)


def records_by_counter(node: dict[str, Any]) -> list[Record]:
    """As in {"1": {"loss": 2.5}, "2": …} and {"epoch_1": …}."""
    if not all(isinstance(child, dict) for child in node.values()):
        return []
    return [child | counter for counter, child in zip(_counters(node), node.values(), strict=False)]


def records_of_series(name: str, node: Any, tree: Tree) -> list[Record]:
    """One metric with steps of its own: {"10": 2.5}, [[10, 2.5]], [[time, 10, 2.5]] or [{"value": 2.5}]."""
    if isinstance(node, dict) and all(map(is_number, node.values())):
        return [
            counter | {name: value} for counter, value in zip(_counters(node), node.values(), strict=False)
        ]
    if not isinstance(node, list) or len(node) < 2:
        return []
    if all(isinstance(item, dict) and "value" in item for item in node):
        return [{name if key == "value" else key: cell for key, cell in item.items()} for item in node]
    for names in (("step", name), ("wall_time", "step", name)):
        fits = all(isinstance(item, list) and len(item) == len(names) for item in node)
        # Pairs of two measurements look the same, except that they do not count up.
        if fits and _count_up([tree.resolved(item[-2]) for item in node]):
            return [dict(zip(names, item, strict=True)) for item in node]
    return []


def records_with_a_legend(node: dict[str, Any]) -> list[Record]:
    """CatBoost's: each record has a list of values for each data set, and `meta` names them."""
    meta, records = node.get("meta"), node.get("iterations")
    if not (isinstance(meta, dict) and isinstance(records, list)):
        return []
    legend = {
        str(data): [f"{data} {_name_in(meta, metric)}" for metric in _listed(meta, f"{kind}_metrics", dict)]
        for kind in ("learn", "test")
        for data in _listed(meta, f"{kind}_sets", str)
    }
    return [
        {"iteration": record.get("iteration")}
        | {
            name: value
            for data in legend
            for name, value in zip(legend[data], _listed(record, data, int), strict=False)
        }
        for record in records
        if isinstance(record, dict)
    ]


def _name_in(meta: Record, metric: Record) -> str:
    """The first is what training lowers, under a name such as `MultiClass` or `Quantile`."""
    name = str(metric.get("name"))
    is_the_loss = _listed(meta, "learn_metrics", dict)[:1] == [metric] and metric.get("best_value") == "Min"
    return f"{name} loss" if is_the_loss and not (role_of(name) or stand_in_of(name)) else name


def _listed(node: dict[str, Any], key: str, kind: type) -> list[Any]:
    items = node.get(key)
    return items if isinstance(items, list) and all(isinstance(item, kind) for item in items) else []


def _counters(node: dict[str, Any]) -> list[Record]:
    """What each key counts; nothing unless they all do."""
    keys = []
    for key in node:
        if not (found := _COUNTED_KEY.fullmatch(key)):
            return []
        keys.append(found)
    return [{key[1] or "step": key[2]} for key in keys] if _count_up([int(key[2]) for key in keys]) else []


def _count_up(numbers: list[float]) -> bool:
    return (
        len(numbers) > 1 and all(type(n) is int for n in numbers) and all(a < b for a, b in pairwise(numbers))
    )
