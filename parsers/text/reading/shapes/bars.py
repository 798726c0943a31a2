"""Progress bars, with what they describe before them and their metrics after."""

import re

from msgspec.structs import replace

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_validation, words_of
from runtop.parsers.text.reading.findings import Findings, Pair
from runtop.parsers.text.reading.meaning import template_of
from runtop.parsers.text.reading.noise import without_noise
from runtop.parsers.text.reading.pairs import find_pairs
from runtop.parsers.text.reading.prefixes import Prefix, take_prefix
from runtop.parsers.text.reading.shapes import mappings, pairs, table
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import Sketch, generic, pattern
from runtop.parsers.text.reading.units import MULTIPLIERS
from runtop.parsers.text.template import BATCH, NUMBER, Counter, Field, Template, Weight

_COUNT = r"(?P<count><n>)(?P<times>[kMG]?)/(?:(?P<total><n>)[kMG]?|\?|Unknown|--)"
_CLOCK = r"(?:\x01 days?, )?\x01:\x01(?::\x01)?"
_RATE = r"(?:(?P<rate><n>)|\?)(?P<rate_times>[kM](?=it))? ?(?P<unit>[A-Za-z]{1,12} ?/ ?[A-Za-z]{1,12})"
_TIMES = rf" \[(?P<elapsed>{_CLOCK})(?:<[^,\]]{{1,24}})?(?:, +{_RATE}|(?<=[\x01?])(?=[,\]]))"
_TQDM = (
    pattern(rf"(?:(?:<n>%)?\|[^|]{{0,400}}\| *|<n>% +){_COUNT}{_TIMES}"),
    pattern(rf"(?P<count><n>)(?P<times>[kMG]?)(?: ?[A-Za-z]{{1,9}}|/(?P<total><n>)){_TIMES}"),
)
_IGNITE = pattern(rf"\[{_COUNT}\] +<n>%\|[^,\[]{{0,400}}(?=[^\[]{{0,2000}} \[{_CLOCK}<)(?P<rate>)(?P<unit>)")
_KERAS = pattern(
    rf"(?<![Ee]poch )(?<![Ee]poch: ){_COUNT} (?:━ (?!<n>/|<n>%)|\[=\] (?:- )?|- (?=<n>m?s\b))"
    rf"(?:ETA: [\x01:s]+|<n>m?s|{_CLOCK})?(?: -)?(?: {_RATE})?"
)
_RICH = pattern(  # and Ultralytics
    rf"(?:<n>% )?[━╸╺─]+ +(?:<n>% +)?{_COUNT}(?: +(?P<elapsed>{_CLOCK}) . (?:\x01 days?, )?[-:\x01]+)?"
    rf"(?: +{_RATE})?(?: <n>s|(?: {_CLOCK}))?(?:<[\x01\x02:s]+)?"
)
_GLUED_TO_KERAS = pattern(r"s/step(?=[A-Z\[])|ETA: [\x01:s]+(?=\[)")
_MOST_IN_A_LINE = 32  # where the carriage returns were lost; the last ones are read
_BRACKET = regex(r"[\[\]]")
_STEP_UNITS = regex(
    r"(?:^|/)(?:it|iter|iters|batch|batches|b|steps?|ba|epochs?|updates?|episodes?)(?:/|$)", re.I
)
_TRAINS = regex(r"\b(?:train|training|epoch|steps?|iter|iterations?|fit|finetun\w*|optimi\w*|ep)\b")
_OPENS_WITH_ITS_EPOCH = pattern(r" *\x01\|\x01\|[A-Za-z]")  # and its step, as `3|120|Loss: 0.5` does
_NAMES_ITS_LOOP = regex(r"\w+ (?:epochs|batches)\b")
_CHORES = regex(
    r"load|sav|sanity|predict|sampl|generat|process|token|map|cach|scan|prepar|extract|comput|split|infer"
    r"|kmeans|^(?:read|build|creat|convert|pars|writ|copy|filter)ing\b"
)


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    if sketch.text.count("[=]") > _MOST_IN_A_LINE:
        sketch.rub_out(0, len(sketch.text.rsplit("[=]", _MOST_IN_A_LINE + 1)[0]) + 3, " ")
    if sketch.text.count(" [\x01:") > _MOST_IN_A_LINE:
        older = sketch.text.rsplit(" [\x01:", _MOST_IN_A_LINE + 1)[0]
        sketch.rub_out(0, max(len(older) + 2, sketch.text.find("]", len(older)) + 1), " ")
    text = sketch.text
    bar = _TQDM[0].search(text) or _TQDM[1].search(text) if " [\x01" in text else None
    if bar:
        end = _end_of_postfix(text, bar.end())
        if end is None and (whole := text.rfind(", ", bar.end())) > 0:
            end, sketch.text = (
                whole,
                text[:whole],
            )  # cut at the terminal's edge, perhaps within its last value
        if end is None or (_is_of(bar, _TQDM[1]) and text.endswith("| ", 0, bar.start())):
            return [Template()]  # caught half-written, or half written over
    elif "%|" in text and (bar := _IGNITE.search(text)):
        closing = text.find("]", text.find(" [", bar.end()))
        end = closing + 1 if closing > 0 else None
    elif "/" in text and ("━" in text or "─" in text or "[=]" in text or " - " in text):
        bar, end = _KERAS.search(text) or _RICH.search(text), len(text)
        if bar and _is_of(bar, _KERAS) and (glued := _GLUED_TO_KERAS.search(text, bar.start())):
            bar, end = _KERAS.search(text, 0, glued.end()), glued.end()
    if not bar or end is None:
        return []
    rest = sketch.text[end:]
    sketch.text = text[:end]
    templates = _read_bar(sketch, prefix, bar)
    if rest.strip("] "):
        end += rest[0] == "]"
        sketch.start, sketch.text = end, " " * end + text[end:]
        later = take_prefix(sketch)
        later.stamp, later.rank = (
            later.stamp or prefix.stamp,
            prefix.rank if later.rank is None else later.rank,
        )
        templates += read(sketch, later) or mappings.read(sketch, later) or pairs.read(sketch, later)
    return templates


def _is_of(bar: re.Match[str], kind: re.Pattern[str]) -> bool:
    return bar.re.pattern == kind.pattern


def _end_of_postfix(text: str, start: int) -> int | None:
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.start()
    return None


def _read_bar(sketch: Sketch, prefix: Prefix, bar: re.Match[str]) -> list[Template]:
    named = bar.groupdict()
    total = sketch.slot(bar.start("total")) if named.get("total") else None
    count = Counter(BATCH, sketch.slot(bar.start("count")), total, MULTIPLIERS.get(bar["times"], 1.0))
    unit = (named["unit"] or "").replace(" ", "")
    rate = (_rate(sketch, bar, unit),) if named["rate"] else ()
    elapsed = sketch.slots(*bar.span("elapsed"))[-3:] if named.get("elapsed") else ()
    if tabular := table.read_span(sketch, 0, len(sketch.text[: bar.start()].rstrip(": "))):
        return [replace(tabular, step=count, fields=rate, shape="bar")]

    without_noise(sketch)
    described = _findings(sketch, 0, bar.start())
    if described.pairs and _OPENS_WITH_ITS_EPOCH.match(sketch.text):
        described.pairs[0].name = "epoch"
    label = " ".join(
        words_of(generic(" ".join([*(f"{p.lead} {p.name}" for p in described.pairs), described.trail])))
    )
    described.extend(_findings(sketch, bar.end(), len(sketch.text)))
    template = template_of("bar", described, prefix)
    if template.commas:
        return [template]
    is_evaluation = is_validation(label) and (template.is_evaluation or not template.fields)
    fields = template.fields if template.weight else ()
    weight = _weight(template, label, unit, is_evaluation=is_evaluation, is_keras=_is_of(bar, _KERAS))
    carries = not _is_of(bar, _KERAS) and not is_evaluation
    carried = tuple(field for field in fields if carries and _changes_once_an_epoch(field))
    fields = tuple(field for field in fields if field not in carried) + (() if is_evaluation else rate)
    is_global = (
        template.step is not None
        and template.step.name not in (BATCH, NUMBER)
        and template.step.total is None
    )
    template = replace(
        template,
        kind="bar",
        shape="bar",
        label="",
        caption=" ".join(label.split()[: 2 if _NAMES_ITS_LOOP.match(label) else 1]),
        logger="",
        settings=(),
        is_evaluation=is_evaluation,
        elapsed=elapsed,
    )
    redraw = replace(template, fields=fields, weight=weight, step=template.step if is_global else count)
    once = replace(template, kind="carried", step=None, epoch=None, is_evaluation=True)
    return [
        replace(redraw, may_wrap=_is_of(bar, _RICH)),
        *(replace(once, fields=(field,)) for field in carried),
    ]


def _weight(described: Template, label: str, unit: str, *, is_evaluation: bool, is_keras: bool) -> Weight:
    """Whether a bar is training's: surely, not at all, or perhaps, as one that says nothing of itself."""
    if described.weight is Weight.STRONG:
        return Weight.STRONG
    if is_evaluation or _CHORES.search(label) or (unit and not _STEP_UNITS.search(unit)):
        return Weight.NONE
    if described.weight or (not is_keras and (_TRAINS.search(label) or described.epoch)):
        return Weight.STRONG
    return Weight.NONE if label else Weight.WEAK


def _findings(sketch: Sketch, start: int, end: int) -> Findings:
    found = find_pairs(sketch, start, end)
    found.pairs = [pair for pair in found.pairs if not _is_percentage(pair)]
    return found


def _is_percentage(pair: Pair) -> bool:
    return (
        pair.unit == "%" and not pair.is_decimal and not role_of(generic(pair.name)) and not pair.is_explicit
    )


def _rate(sketch: Sketch, bar: re.Match[str], unit: str) -> Field:
    """One series, whichever way round each redraw shows it."""
    top, _, per = unit.partition("/")
    name = "step time" if _is_of(bar, _KERAS) else f"{per}/s" if top == "s" else unit
    return Field(name, sketch.slot(bar.start("rate")), unit, MULTIPLIERS.get(bar["rate_times"] or "", 1.0))


def _changes_once_an_epoch(field: Field) -> bool:
    return is_validation(field.name) or words_of(field.name)[-1:] == ("epoch",)


SHAPE = Shape(
    "bar",
    read,
    {
        " 40%|████      | 8/20 [00:02<00:03,  3.50it/s]": {"step": 8, "it/s": 3.5},
        "Epoch 2:  5%|#5 | 3/60 [00:09<02:51, 3.00s/it, v_num=1, loss=0.5, val_loss=0.7]": {
            "epoch": 2,
            "step": 3,
            "loss": 0.5,
            "it/s": 3,
            "val_loss": 0.7,
        },
        "2|19|Loss: 1.5:  50%|██ | 4/8 [00:01<00:01, 4.00it/s]": {
            "epoch": 2,
            "step": 4,
            "Loss": 1.5,
            "it/s": 4,
        },
        "loss 1.25: : 17it [00:04,  4.25it/s]": {"step": 17, "loss": 1.25, "it/s": 4.25},
        " 10%|█  | 1/10 [00:01<00:09, 1.00it/s]{'loss': 2.5}": {"step": 1, "it/s": 1, "loss": 2.5},
        " 7/30 ━━━━━━━━━━━━━━━━━━━━ 2s 85ms/step - loss: 0.75": {"step": 7, "loss": 0.75, "step time": 85},
        " 2/8 [=====>........................] - ETA: 1:05 - loss: 9.5": {"step": 2, "loss": 9.5},
        "[Evaluating] 3/3 [==========] 1.5s/stepIter: 10, Val Loss: 1.25": {"step": 10, "Val Loss": 1.25},
        "steps: 1%| | 3/400 [00:22<50:10, 7.5s/it, loss=0.25, lr=0.00": {
            "step": 3,
            "loss": 0.25,
            "it/s": 7.5,
        },
        "Epoch 0:  1%|█ | 8/900 [00:09<17:01, loss=3.5, global_step=7.0]": {
            "epoch": 0,
            "step": 7,
            "loss": 3.5,
        },
        "Epoch [2/9]: [5/80]   6%|▌    , loss=3.5e+00, acc=0.25 [00:01<00:15]": {
            "epoch": 2,
            "step": 5,
            "loss": 3.5,
            "acc": 0.25,
        },
        "30/30 - 3s - 90ms/step - loss: 0.5 - val_loss: 0.6": {
            "step": 30,
            "loss": 0.5,
            "val_loss": 0.6,
            "step time": 90,
        },
        "Epoch 1/3 ━━╸━━━━━ 4/40 0:00:01 • 0:00:08 4.50it/s v_num: 0.000 loss: 1.5": {
            "epoch": 1,
            "step": 4,
            "loss": 1.5,
            "it/s": 4.5,
        },
    },
)
