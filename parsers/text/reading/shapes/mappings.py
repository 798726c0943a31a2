"""A JSON object or a Python dict, alone on its line or after other text."""

import copy
import re
from itertools import count
from math import nan

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.parsers.counters import is_a_counter
from runtop.parsers.text.reading.findings import Findings, Pair
from runtop.parsers.text.reading.meaning import template_of
from runtop.parsers.text.reading.naming import is_outcome, scope_in
from runtop.parsers.text.reading.noise import without_noise
from runtop.parsers.text.reading.pairs import commas_at, find_pairs
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes import pairs
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import INTEGER, Sketch, generic, pattern
from runtop.parsers.text.reading.units import unit_and_scale
from runtop.parsers.text.template import Template, Weight

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_OPENING = regex(rf"\{{\s*u?(?:{_STRING})\s*:")
_KEY = regex(rf"\s*,?\s*u?({_STRING}|[\x01-\x04])\s*:\s*")
_NUMBER = pattern(
    r"""(?:[\w.\x01]{1,30}\()?\[?(?P<quote>["']?) *(?P<number><n>)\.?(?:/(?P<total><i>))?"""
    r""" ?(?P<unit>%|[A-Za-z/]{1,12})?(?P=quote)(?=\s*[,})\]])"""
)
_QUOTED_WITH_A_COMMA = pattern(r"""["'](?P<number>\x03|\x01(?=,<n>))(?:,<n>)?["']""")
_EPOCH_AND_BATCH = pattern(r"[\[(]\x01, ?\x01[\])]")
_SHORT_ARRAY = pattern(r"array\(\[<d> *(?:, +<d> *){1,5}\](?:, dtype=\w+\x01)?\)")
_MESSAGE = regex(r'"(?:msg|message|log)": ?"([^"\\]{4,2000})(?:\\n)?"')
_PIECE = regex(rf"{_STRING}|[\"'](?s:.*)|[\[\](){{}},]")
_ESCAPE = regex(r"""\\([nrt/\\"'])""")
_CLOSING = regex(r"\s*,?\s*\}")
_RECORDS = regex(r"[\[,]\s*\{")
_MOST_RECORDS = 4
_AT_SEVERAL_RANKS = regex(r"(\w+@)\[([^\]]+)\]")
_NAME_KEYS = ("key", "name", "metric", "tag", "metric_name")
# Nesting under one of these adds nothing to a name.
_CONTAINERS = frozenset(
    {"metrics", "metadata", "data", "values", "logs", "log", "stats", "scalars", "extra", "record", "fields"}
)
_CONFIGURATION = regex(r"(?:config|cfg|args|params|hparams|hyperparameters)/")
_MANY_VALUES = 12
_DEEPEST = 8


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    opening = _OPENING.search(sketch.text) if "{" in sketch.text else None
    if not opening:
        return []
    inside = Findings()
    end = _read_mapping(sketch, opening.start() + 1, "", inside, 0)
    if end is None:
        # Cut short, as by a buffer flushed in mid-line. A value is still whole if a comma follows it.
        end = len(sketch.text)
    if not any(is_outcome(pair.name) for pair in inside.pairs) and (
        told := _told_in_its_message(sketch, prefix)
    ):
        return [told]
    _name_given_as_value(inside)
    _drop_repeated_configuration(inside)
    sketch.rub_out(opening.start(), end)
    without_noise(sketch)
    found = find_pairs(sketch, 0, opening.start())
    _name_after_their_heading(inside, found)
    found.extend(inside)
    found.extend(find_pairs(sketch, end))
    return [template_of("mapping", found, prefix)]


def _name_after_their_heading(inside: Findings, before: Findings) -> None:
    """As in `losses {'tags': 0.5}` and `test_acc: {'easy': 0.5}`."""
    heading = before.trail
    if heading.lower() == "losses":
        for pair in inside.pairs:
            pair.name = pair.name if is_outcome(pair.name) else f"{pair.name} loss"
    elif " " not in heading and role_of(generic(heading)) == "accuracy" and not before.pairs:
        are_kinds = all(pair.is_decimal and pair.name.isidentifier() for pair in inside.pairs)
        if are_kinds and not any(is_outcome(pair.name) or scope_in(pair.name) for pair in inside.pairs):
            for pair in inside.pairs:
                pair.name = f"{heading}/{pair.name}"


def _told_in_its_message(sketch: Sketch, prefix: Prefix) -> Template | None:
    """A structured logger, or Docker's, wraps an ordinary line in a record."""
    if not (message := _MESSAGE.search(sketch.text)):
        return None
    inner = copy.copy(sketch)
    inner.text = " " * message.start(1) + message[1]
    (template,) = pairs.read(inner, prefix)
    return template if template.weight is Weight.STRONG else None


def _read_mapping(sketch: Sketch, at: int, path: str, found: Findings, depth: int) -> int | None:
    """Reads from just inside a brace; returns the position after its partner."""
    text = sketch.text
    while key := _KEY.match(text, at):
        name = _unquoted(sketch.excerpt(*key.span(1)))
        at = key.end()
        if text.startswith("{", at) and depth < _DEEPEST:
            inner = path if name in _CONTAINERS else f"{path}{name}/"
            end = _read_mapping(sketch, at + 1, inner, found, depth + 1)
        elif _RECORDS.match(text, at) and depth < _DEEPEST:
            end = _read_records(sketch, at, path + name, found, depth + 1)
        elif (end := _end_of_value(text, at)) is not None:
            _take_value(sketch, path + name, at, end, found)
        if end is None:
            return None
        at = end
    closing = _CLOSING.match(text, at)
    return closing.end() if closing else None


def _read_records(sketch: Sketch, start: int, name: str, found: Findings, depth: int) -> int | None:
    """A short list with one for each agent or task. Only their outcomes are taken."""
    end, at = _end_of_value(sketch.text, start), start
    if end is None or sketch.text.count("{", start, end) > _MOST_RECORDS:
        return end
    records = Findings()
    for number in count():
        record = _RECORDS.match(sketch.text, at, end)
        if not (
            record and (after := _read_mapping(sketch, record.end(), f"{name}/{number}/", records, depth))
        ):
            break
        at = after
    found.pairs += [pair for pair in records.pairs if is_outcome(pair.name.rpartition("/")[2])]
    return end


def _take_value(sketch: Sketch, name: str, start: int, end: int, found: Findings) -> None:
    number = _NUMBER.match(sketch.text, start)
    if quoted := _QUOTED_WITH_A_COMMA.match(sketch.text, start):
        found.commas = max(found.commas, commas_at(sketch.text, quoted.start("number"), name))
    slots = sketch.slots(start, end)
    if name == "step" and _EPOCH_AND_BATCH.fullmatch(sketch.text, start, end):
        counters = zip(("epoch", name), slots, strict=True)
        found.pairs += [Pair(*counter, INTEGER, is_explicit=True) for counter in counters]
        return
    if (ranks := _AT_SEVERAL_RANKS.fullmatch(name)) and len(each := ranks[2].split(",")) == len(slots):
        values = zip(each, slots, strict=True)
        found.pairs += [Pair(ranks[1] + rank.strip(), slot, is_explicit=True) for rank, slot in values]
        return
    if _SHORT_ARRAY.fullmatch(sketch.text, start, end) and is_outcome(name):  # at each of a few cutoffs
        found.pairs += [Pair(f"{name} {n}", slot, is_explicit=True) for n, slot in enumerate(slots, 1)]
        return
    is_list = "[" in sketch.text[start : start + 12] and len(slots) > 1
    if not number or (is_list and not re.search(r"lr|rate", name)):
        found.settings.append((name, _unquoted(sketch.excerpt(start, end))))
        return
    total = sketch.slot(number.start("total")) if number["total"] else None
    if total is not None:
        name = re.sub(r"/(?:max|total)\w*$", "", name)  # "global_step/max_steps": "5/100"
    unit, scale = unit_and_scale(name, number["unit"] or "")
    slot = sketch.slot(number.start("number"))
    found.pairs.append(Pair(name, slot, number["number"], unit, scale, total, is_explicit=True))


def _unquoted(text: str) -> str:
    text = text.strip()
    if not text.startswith(("'", '"')):
        return text
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "nrt" else escape[1], text[1:-1]).strip()


def _end_of_value(text: str, start: int) -> int | None:
    depth = 0
    for piece in _PIECE.finditer(text, start):
        if piece[0] in ("[", "(", "{"):
            depth += 1
        elif depth == 0 and piece[0] in (",", "}"):
            return piece.start()
        elif piece[0] in ("]", ")", "}"):
            depth -= 1
    return None


def _drop_repeated_configuration(found: Findings) -> None:
    """Some put the whole of it into each step's record, along with a blank for each value that they lack."""
    own = [pair for pair in found.pairs if not _CONFIGURATION.match(pair.name)]
    is_counted = any(is_a_counter(pair.name.removeprefix("training_")) for pair in own)
    if is_counted and any(pair.is_decimal and is_outcome(pair.name) for pair in own):
        found.pairs = own
        found.settings = [each for each in found.settings if not _CONFIGURATION.match(each[0])]
        if len(own) > _MANY_VALUES:
            found.settings = [each for each in found.settings if each[1][:1] not in "[n"]


def _name_given_as_value(found: Findings) -> None:
    value = next((pair for pair in found.pairs if pair.name in ("value", "metric_value")), None)
    name = next((setting for setting in found.settings if setting[0] in _NAME_KEYS), None)
    if value and name:
        value.name = name[1]
        found.settings = [
            setting for setting in found.settings if setting[0] in ("split", "phase", "mode", "group")
        ]


SHAPE = Shape(
    "mapping",
    read,
    {
        "test_acc: {'easy': 0.75, 'hard': 0.5}": {"test_acc/easy": 0.75, "test_acc/hard": 0.5},
        '{"_type": "val_epoch", "top1_acc": 50.5}': {"val_top1_acc": 50.5},
        '{"test/env/reward": 0.5, "env/reward": 0.25}': {"test/env/reward": 0.5, "env/reward": 0.25},
        "{'recall': array([0.25, 0.5 ])}": {"recall 1": 0.25, "recall 2": 0.5},
        '{"level": "info", "pid": 7, "msg": "epoch 3 loss 0.5\\n"}': {"epoch": 3, "loss": 0.5},
        '{"group": "valid", "iter": 3, "name": "loss", "value": 0.5}': {"step": 3, "val_loss": 0.5},
        "('Losses', {u'tags': 0.5})": {"tags loss": 0.5},
        "{'hits@[1,10]': tensor([0.25, 0.5])}": {"hits@1": 0.25, "hits@10": 0.5},
        '{"step": 3, "loss": 0.5, "note": "try 2: 0.1"}': {"step": 3, "loss": 0.5},
        '2031-05-06 07:08:09 | INFO | inner | {"num_updates": "8", "loss": "4.5"}': {"step": 8, "loss": 4.5},
        "{'loss': np.float32(0.25), 'grad_norm': nan, 'epoch': 0.5}": {
            "epoch": 0.5,
            "loss": 0.25,
            "grad_norm": nan,
        },
        '{"iter": 2, "train": {"loss": 1.5}, "val": {"loss": NaN}}': {
            "step": 2,
            "train/loss": 1.5,
            "val/loss": nan,
        },
        'LOG {"key": "train_loss", "value": 2.25, "metadata": {"lineno": 9}}': {"train_loss": 2.25},
        '{"step": [2, 40], "data": {"loss": 1.5}}': {"epoch": 2, "step": 40, "loss": 1.5},
        '{"loss": 0.75, "is_train": false}': {"val_loss": 0.75},
        '{"mode": "val", "epoch": 1, "loss": 0.75}': {"epoch": 1, "val_loss": 0.75},
        "step 6: {'loss': tensor(1.5, device='cuda:0')}": {"step": 6, "loss": 1.5},
    },
)
