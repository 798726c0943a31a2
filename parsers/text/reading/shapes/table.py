"""A header line, and the rows of bare numbers under it. `following.tables` puts the two together."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from msgspec.structs import replace

from runtop.model.regex import regex
from runtop.model.roles import role_of
from runtop.model.words import is_training, is_validation, vocabulary
from runtop.parsers.company import is_a_reward
from runtop.parsers.counters import is_a_counter
from runtop.parsers.text.reading.naming import is_outcome, scope_in
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import DECIMAL, Sketch, generic, pattern
from runtop.parsers.text.template import Cell, Commas, Template

_WALLS = r"|│┃║\t,;&\\"
_LIST_OF_VALUES = r"(?<=\| )\[\x02\.?(?:,? +\x02\.?){1,7} *\](?= *\|)"
# A last cell that remarks on its row: a symbol and some words, or the patience that is left.
_STATUS = (
    r"(?<=\| )(?:[^\w\x00-\x7f]{1,2} |(?i:new best|best|saved|patience|wait|no improve\w*)[ :(])"
    r"[^|\x02]{1,30}?(?=[ |]*$)"
)
_PIECE = regex(
    rf"(?P<status>{_STATUS})|\x01 +/ +\x01(?= *\|)|\x02 ?± ?\x02"
    rf"|(?P<list>{_LIST_OF_VALUES})|[^\s\x00{_WALLS}]+"
)
# What `print` puts round numbers: tuples, lists and tensors.
_WRAPPING = pattern(
    r"(?:np\.float\x01|tensor)\((?=<d>[,)])|, device='\w+(?::\x01)?'(?=\))|[()\[\]]|(?<=\x01)_(?=tensor)"
    r"| -> |(?<=^\x01):(?=<d>$)"
)
_WRAPPED_ROW = pattern(
    rf"(?! *\(\x01, \x01\)\t)(?=.*[(>:]|[^\[]*\x01[ \t]\[[^\[]*$)(?:{_WRAPPING.pattern}|<n>|[ ,\t\x00])++"
)
_WIDE_PIECE = regex(rf"[^\s\x00{_WALLS}]+(?: [^\s\x00{_WALLS}]+)*")
_VALUE = pattern(
    r"\[?\+?(?P<number><n>)(?: */ *(?P<total><i>))?(?: ?± ?<d>)?(?P<unit>%|[A-Za-z]{1,3})?[\]*]?"
)
_BLANK = pattern(
    r"\(?\x01:\x01(?::<n>)?\)?|-+|N/?A|n/a|None|log|(?i:yes|no|true|false)|[*+!]|[^\w\x00-\x7f]{1,3}|(?:<n>[hms]){2,3}"
)
_NAME = pattern(r"[#(]?[^\W\d][^:={}\"]{0,40}(?::\.?<n>)?")
# The colons of mAP@.5:.95 and hh:mm:ss may stand in a header.
_NOT_TABULAR = pattern(
    r"[^\x01\x00][:=](?!(?<=@\.\x01:)|(?<=@\x02:)|mm:|ss\))|[{\"]|\w\[<d>\]"
    r"|^ {2}return [\w.]{1,80}\("  # the source that a warning quotes
)
_GLUED_VALUE = pattern(r"(?i:loss|acc)\(<d>\)|(?i:loss)<d>|[\u3040-\u9fff\uac00-\ud7af]<d>")
# The numbers of `| Arch | AP | AP .5 | AP .75 |` are no values.
_WALLED_NAMES = pattern(r" *\|(?: [A-Za-z]{1,20} \|){2}(?: [A-Za-z][^|]{0,20}\|){2,40} *")
# Between bars, and after a counter's name alone, a name may have any sign in it.
_COUNTER_THEN_BAYS = pattern(
    r"(?i)[ |]*+(?:epoch|step|iter|iteration|episode) *+(?:\| *+[^\W\d][^|\x00\x02]{0,40}+){2,40}\|? *"
)
_BAY = regex(r"[^|\s][^|]*")
_A_CUTOFF = pattern(r"\| A[PpR] <d> \|")
_DECIMAL_COMMA = pattern(r"<i>[ \t;|]+\x01,<n>(?:[ \t;|]|$)")
_COMMENTED_HEADER = regex(r" *# *(?=(?:step|epoch|iter|loss|train_)\w*\s)", re.IGNORECASE)
_ROW_OF_LISTS = pattern(r"\s*+(<i>)(?:\s++\[[\x02, ]*+\])+\s*")
_NAMED_ROW = pattern(
    r"[\s\x00]*[|│┃]? *([^\W\d][\w\x01@/-]{0,60}(?: [\w\x01@/(%)-]{1,20}){0,2})"
    r"((?: *[|│┃\t] *(?:<d>%?|N/A)){2,3}) *[|│┃]? *"
)
_VALUE_OR_BLANK = pattern("<d>|N/A")
_UPRIGHT = regex("[|│┃║]")
_RULED_TITLES = regex(r"[ |]*+--[-| A-Za-z/]{1,400}+")
# What may follow a row's last cell: a duration in words, or a word of praise.
_AFTER_A_ROW = pattern(
    r"(?i)(?<=\|) +\x01 hr \x01 min *$|(?<=\x02) [*=#]{3,} *$"
    r"|(?<=[a-z]) \.{3} *$"
    r"|(?<=[\x01\x02%s]) [ <*(←✓-]{0,24}(?:new )?(?:best|saved|improved)[ *!)]{0,6}$"
)
SPLITS_ABOVE = "splits"  # the label of a line that says whose the columns of the next one are
WRAPPED = "wrapped"  # of a row that was printed as tuples or tensors
_TAG = regex(r" *\[([A-Za-z][\w-]{1,30})\](?: |(?=[\w\x01\x02]{1,40},))")
_FUNCTION_NAME = regex(r"[\s\x00)\]-]*+[a-z_]{1,40}: (?=[^|:]*\|[^|:]*\|)")
_SPLIT_BEFORE_NAMES = regex(r"[\s\x00]*+((?i:train|dev|val|test)[A-Za-z]{0,8}): (?=[A-Za-z_]+,)")
_LIST = regex(r"\[[^\]]*\]")
# Of rows about the whole model.
SUBJECTS = vocabulary("all train training trn val valid validation dev eval test tst mean total")
_SPACED_UNITS = vocabulary("% ms s sec min MB GB MiB GiB dB")
_ARROWS = vocabulary("▲ ▼ ↑ ↓ ⬆ ⬇")
_MOST_COLUMNS = 200


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    template = read_span(sketch, 0, len(sketch.text), prefix)
    return [template] if template else []


def read_span(sketch: Sketch, start: int, end: int, prefix: Prefix | None = None) -> Template | None:
    text = sketch.text
    start = _after_the_header(text, start, end, prefix)
    if prefix and (
        special := _unwrapped_row(sketch, start, end, prefix) or _header_of_a_split(sketch, start, end)
    ):
        return special
    if _NOT_TABULAR.search(text, start, end):
        return None
    if comment := _COMMENTED_HEADER.match(text, start, end):
        start = comment.end()
    stamp, rank = (prefix.stamp, prefix.rank) if prefix else (None, None)
    if row := _ROW_OF_LISTS.fullmatch(text, start, end):
        lists = (Cell("", terms=sketch.slots(*each.span())) for each in _LIST.finditer(text, start, end))
        return Template(
            "cells", "table", cells=(Cell("", sketch.slot(row.start(1))), *lists), stamp=stamp, rank=rank
        )
    if splits := _splits_above_a_header(text[start:end]):
        return Template("header", "table", cells=tuple(map(Cell, splits)), label=SPLITS_ABOVE)
    if closing := _AFTER_A_ROW.search(text, start, end):
        end = closing.start()
    pieces = list(_PIECE.finditer(text, start, end))
    if not (2 <= len(pieces) <= _MOST_COLUMNS or (prefix and text.strip() == DECIMAL)):
        return None
    if (named := _NAMED_ROW.fullmatch(text, start, end)) and named[1].lower() not in SUBJECTS:
        values = (
            Cell("", sketch.slot(value.start()), None, True) if value[0] == DECIMAL else Cell("")
            for value in _VALUE_OR_BLANK.finditer(text, *named.span(2))
        )
        name = Cell(sketch.excerpt(*named.span(1)))
        return Template("cells", "table", cells=(name, *values), stamp=stamp, rank=rank)
    if cells := _cells(sketch, pieces):
        if _DECIMAL_COMMA.search(text, start, end):
            return Template(commas=Commas.DECIMAL)
        return Template("cells", "table", cells=cells, stamp=stamp, rank=rank)
    return _header(sketch, pieces, start, end)


def _after_the_header(text: str, start: int, end: int, prefix: Prefix | None) -> int:
    """A logger's, that is."""
    if text.lstrip(" :-][").startswith("\x00"):
        start = len(text) - len(text.lstrip("\x00 :-]["))
    elif (tag := _TAG.match(text, start, end)) and not (
        scope_in(tag[0]) or _heads_a_table([tag[1]], is_spaced=True)
    ):
        start = tag.end()
    function = _FUNCTION_NAME.match(text, start, end) if prefix and prefix.is_logged else None
    return function.end() if function else start


def _unwrapped_row(sketch: Sketch, start: int, end: int, prefix: Prefix) -> Template | None:
    if not _WRAPPED_ROW.fullmatch(sketch.text, start, end):
        return None
    pieces = list(_PIECE.finditer(_WRAPPING.sub(lambda found: " " * len(found[0]), sketch.text), start, end))
    cells = _cells(sketch, pieces) if 0 < len(pieces) <= _MOST_COLUMNS else ()
    is_a_row = any(cell.is_decimal for cell in cells)
    row = Template("cells", "table", cells=cells, stamp=prefix.stamp, rank=prefix.rank, label=WRAPPED)
    return row if is_a_row else None


def _header_of_a_split(sketch: Sketch, start: int, end: int) -> Template | None:
    """As `dev: loss, acc` is."""
    if not (split := _SPLIT_BEFORE_NAMES.match(sketch.text, start, end)):
        return None
    header = _header(sketch, list(_PIECE.finditer(sketch.text, split.end(), end)), split.end(), end)
    is_of_outcomes = header and _are_outcomes([cell.text for cell in header.cells])
    return replace(header, label=scope_in(split[1])) if header and is_of_outcomes else None


def _header(sketch: Sketch, pieces: list[re.Match[str]], start: int, end: int) -> Template | None:
    text = sketch.text
    if _WALLED_NAMES.fullmatch(text, start, end) and _A_CUTOFF.search(text, start, end):
        pieces = list(_WIDE_PIECE.finditer(text, start, end))
    if _COUNTER_THEN_BAYS.fullmatch(text, start, end) and not all(_NAME.fullmatch(p[0]) for p in pieces):
        return _header_of_bays(sketch, start, end)
    if _GLUED_VALUE.search(text, start, end) or not all(
        _NAME.fullmatch(piece[0]) or piece[0] in ("%", "(%)", "#", "/", "(hh:mm:ss)") for piece in pieces
    ):
        return None
    names = [sketch.excerpt(*piece.span()) for piece in pieces]
    phrases = [sketch.excerpt(*piece.span()) for piece in _WIDE_PIECE.finditer(text, start, end)]
    if not _heads_a_table(names, is_spaced=len(phrases) > 1):
        return None
    # Whether "Training Loss" is one column or two, only a row can tell.
    cells = tuple(Cell(name, bay=bay) for name, bay in zip(names, _bays(text, pieces), strict=True))
    return Template("header", "table", cells=cells, settings=tuple((p, "") for p in phrases))


def _header_of_bays(sketch: Sketch, start: int, end: int) -> Template:
    names = [sketch.excerpt(*bay.span()).strip() for bay in _BAY.finditer(sketch.text, start, end)]
    cells = tuple(Cell(name, bay=bay) for bay, name in enumerate(names))
    return Template("header", "table", cells=cells, settings=tuple((name, "") for name in names))


def _splits_above_a_header(text: str) -> list[str]:
    """As in `|---- valid ----|---- train ----|`."""
    if not _RULED_TITLES.fullmatch(text):
        return []
    splits = [scope for title in re.findall(r"[A-Za-z]+", text) if (scope := scope_in(title))]
    return splits if "train" in splits and len(set(splits)) == len(splits) > 1 else []


def _bays(text: str, pieces: list[re.Match[str]]) -> Iterator[int]:
    gaps = (text[before.end() : after.start()] for before, after in pairwise(pieces))
    return accumulate((_UPRIGHT.search(gap) is not None for gap in gaps), initial=0)


def _cells(sketch: Sketch, pieces: list[re.Match[str]]) -> tuple[Cell, ...]:
    cells: list[Cell] = []
    words = 0
    for piece, bay in zip(pieces, _bays(sketch.text, pieces), strict=True):
        if piece["status"]:
            cells.append(Cell("", bay=bay))
        elif piece["list"]:
            cells.append(Cell("", terms=sketch.slots(*piece.span()), bay=bay))
        elif value := _VALUE.fullmatch(piece.string, *piece.span()):
            total = sketch.slot(value.start("total")) if value["total"] else None
            slot = sketch.slot(value.start("number"))
            cells.append(Cell(value["unit"] or "", slot, total, value["number"] == DECIMAL, bay=bay))
        elif piece[0] in _SPACED_UNITS and cells and cells[-1].slot is not None and not cells[-1].text:
            cells[-1] = cells[-1]._replace(text=piece[0])
        elif piece[0] in _ARROWS and cells and cells[-1].is_decimal and cells[-1].bay == bay:
            continue
        elif piece[0] != "log":  # the second word of "No log"
            is_word = not _BLANK.fullmatch(piece[0])
            words += is_word
            cells.append(Cell(piece[0] if is_word else "", bay=bay))
    numbers = sum(cell.slot is not None for cell in cells)
    is_row = numbers >= min(2, len(pieces)) and (
        words == 0 or (words == 1 and (numbers > 2 or cells[0].text.lower() in SUBJECTS))
    )
    if words and any(role_of(generic(cell.text)) or is_a_counter(cell.text) for cell in cells):
        return ()
    return tuple(cells) if is_row else ()


def splits_heading(names: list[str]) -> list[str]:
    """Of a table with a row for each metric, and a column each for training and evaluation."""
    splits = names[1:] if names[0].lower() in ("metric", "metrics") else names
    are_splits = 1 < len(splits) <= 3 and is_training(splits[0]) and all(map(is_validation, splits[1:]))
    return splits if are_splits and not any(role_of(generic(split)) for split in splits) else []


def _are_outcomes(names: list[str]) -> bool:
    return len(names) > 1 and all(map(is_outcome, names))


def _heads_a_table(names: list[str], *, is_spaced: bool) -> bool:
    counters = sum(map(is_a_counter, names))
    roles = sum(role_of(generic(name)) is not None for name in names)
    if is_spaced:
        roles += len(names) > 3 and any(map(is_outcome, names))
        return counters + roles > 0 or bool(splits_heading(names)) or _are_of_episodes(names)
    if _are_outcomes(names) or (len(names) < 8 and _are_of_episodes(names)):
        return True
    if not (counters and roles and len(names) < 16):
        return False
    return is_a_counter(names[0]) or (is_a_counter(names[-1]) and counters + roles == len(names))


def _are_of_episodes(names: list[str]) -> bool:
    return names[0].lower() == "episode" and any(
        role_of(name) == "reward" or is_a_reward(name, counts_episodes=True)
        for name in map(generic, names[1:])
    )


SHAPE = Shape(
    "table",
    read,
    {
        "epoch     train_loss  valid_loss  accuracy  time": {},
        "3         0.51        0.62        0.81      00:14": {},
        "          Training |  Validation": {},
        "   |----- VALID -----|----- TRAIN -----|": {},
        "loss     |     2.5  |     N/A": {},
        "| Step | Training Loss |": {},
        "|  500 |      1.250000 |": {},
    },
)
