"""What the first bytes of a stream say about it.

Each answer rests on a beginning that later bytes cannot change, so it is the same however the bytes arrive.
"""

import os
import re

from msgspec import Struct

from runtop.model.batch import Format, NotALogError, UnreadableError
from runtop.model.metric_files import folder_and_metric
from runtop.model.regex import regex
from runtop.model.roles import OUTCOMES, role_of
from runtop.parsers.delimited.cells import decoded, is_number, split
from runtop.parsers.delimited.layout import Layout, layouts_for, names_in, spaced_layouts_for
from runtop.parsers.limits import MAX_ROW_BYTES
from runtop.parsers.names import is_named_a_log, stem_of
from runtop.parsers.wandb.records import MAGIC as WANDB_MAGIC

_SAMPLE = 4096
_EVENTS_NAME = regex(r"\.tfevents(?:\.|$)(?!(?:.*\.)?(?:csv|json|txt|log)$)")
_FIRST_EVENT = regex(rb".\0{7}.{4}\x09.{8}\x1a.brain\.Event", re.DOTALL)
_FIRST_EVENT_BYTES = 34
_MAGIC = regex(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|%PDF-|PK\x03\x04|\x7fELF|\x93NUMPY|\x89HDF|\x80[\x02-\x05]|GGUF[\x01-\x09]"
    rb"|\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|PAR1\x15|ARROW1\0|SQLite format 3\0|[^\n]{4}\0{4}\{\""
)
# Text has NULs, bells, backspaces and escapes, but hardly any of these.
_CONTROLS = bytes([*range(1, 7), *range(14, 26), *range(28, 32)])
_CLEAN_LINE = regex(rb"[^\0-\x06\x0e-\x19\x1c-\x1f\r\n]{12}[\r\n]")
_CLEAN_START = regex(rb"(?:\xef\xbb\xbf)?[\r\n]*[\t -~]+[\r\n]")
# Above a document that was pasted or annotated: comments, a code fence, the bars of a web page's table.
_ABOVE_A_DOCUMENT = regex(
    rb"(?:\xef\xbb\xbf)?(?:[ \t\r\n|]{0,1024}(?:#|//|```)[^\n]{0,1024}\n){0,20}[ \t\r\n|]{0,1024}"
)
_UNFINISHED_COMMENT = regex(rb"|/|``?|(?:#|//|```)[^\n]{0,1024}")
_LINE = regex(rb"([^\r\n]*)(\r*\n|\r(?=[^\r\n]))")
_BARE_VALUE = r"-?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE]-\d+)"
_BARE_ROW = regex(rf" *(?P<counts>(?:\d+[,\t ] *){{0,2}}){_BARE_VALUE}(?:[,\t ] *{_BARE_VALUE}){{0,99}}\s*")
_SAVED_COUNT = regex(r"[01]\.0{18}e\+00[, \t]-?\d")  # the first, as numpy saves it
_HEADERLESS_ROLES = (*OUTCOMES, "lr")
_LONE_NAME = regex(r"(?:% )?[A-Za-z_]{1,20}(?: [A-Za-z()]{1,20}){0,5}\s*")
_MOST_LINES_ABOVE = 50
_MOST_SETTINGS_ABOVE = 20
_MOST_NUMBERED = 12


class UndecidedError(Exception):
    """More bytes are needed."""


class Header(Struct, frozen=True):
    layout: Layout
    line: int  # 0 where the file's name stands in for it
    newline: bytes


def tracker_format(name: str, head: bytes, *, whole: bool) -> Format | None:
    """The name counts too, so that damage to the first bytes does not cost the whole file."""
    if _EVENTS_NAME.search(name):
        return Format.TENSORBOARD
    if name.endswith(".wandb") or head.startswith(WANDB_MAGIC):
        return Format.WANDB
    if _FIRST_EVENT.match(head):
        return Format.TENSORBOARD
    # A file of either kind has a NUL among its first seven bytes.
    if not whole and len(head) < _FIRST_EVENT_BYTES and (len(head) < 7 or b"\0" in head[:7]):
        raise UndecidedError
    return None


def is_binary(head: bytes, *, whole: bool) -> bool:
    sample = head[:_SAMPLE]
    if _MAGIC.match(sample):
        return True
    if _CLEAN_START.match(sample):
        return False
    for count, line in enumerate(_CLEAN_LINE.finditer(sample), 1):
        if count >= 2 and not _is_noisy(sample[: line.end()]):
            return False
    if len(sample) < _SAMPLE and not whole:
        raise UndecidedError
    return _is_noisy(sample)


def _is_noisy(sample: bytes) -> bool:
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    holes = len(re.findall(rb"\0+", sample))
    return controls + holes > 8 + len(sample) // 32


def opening_bracket(head: bytes, *, whole: bool) -> int | None:
    """Where the bracket is, if the stream opens with one."""
    padding = _ABOVE_A_DOCUMENT.match(head)
    start = padding.end() if padding else 0
    if not whole and _UNFINISHED_COMMENT.fullmatch(head, start):
        raise UndecidedError
    return start if head[start : start + 1] in (b"{", b"[") else None


def find_header(path: str, head: bytes, *, named_table: bool, whole: bool) -> Header | None:
    """A file that is named as a table may have a title above its header, and other lines below it."""
    above: list[tuple[int, str, bytes]] = []
    position = number = 0
    data = head[: 2 * MAX_ROW_BYTES] + (b"\n" if whole else b"")
    while (line := _LINE.match(data, position)) and number < _MOST_LINES_ABOVE:
        position, number = line.end(), number + 1
        text = decoded(line[1])
        if not text.strip(" \t,;"):
            continue
        if not above and (layout := _named_by_its_file(path, text)):
            return Header(layout, 0, line[2][-1:])
        if not above and (layout := _numbered_by_pandas(path, text)):
            return Header(layout, number, line[2][-1:])
        if header := _header_among(path, above, text, named_table=named_table):
            header.layout.columns.name_lone_value_after(path)
            return header
        are_comments = all(said.startswith("#") for _, said, _ in above)
        if above and are_comments and _SAVED_COUNT.match(text) and (layout := _named_by_its_file(path, text)):
            return Header(layout, number - 1, line[2][-1:])
        above.append((number, text, line[2][-1:]))
        if not named_table and not text.startswith("#") and not _may_head_a_table(above):
            return None
    if not whole and number < _MOST_LINES_ABOVE and len(head) < 2 * MAX_ROW_BYTES:
        raise UndecidedError
    # A first row that is only half-written may have its numbers to come.
    whole_lines = len(above) - (position > len(head) and not head.endswith((b"\r", b"\n")))
    if named_table and whole_lines > 1 and _may_head_a_table(above[:1]):
        raise NotALogError("a table with no numbers in its first rows")
    return None


def _named_by_its_file(path: str, row: str) -> Layout | None:
    """`loss.txt` needs no header, nor do a log's counted rows."""
    name, bare = stem_of(path), _BARE_ROW.fullmatch(row)
    if not bare:
        return None
    delimiter = next((mark for mark in ",\t " if mark in row.strip()), ",")
    counters = ([], ["step"], ["epoch", "batch"])[len(re.findall(r"\d+", bare["counts"]))]
    counters = counters or ["step"] * bool(_SAVED_COUNT.match(row))
    numbers = range(len(counters) + 1, len(split(row.strip(), delimiter)) + 1)
    is_one_of_many = counters and len(numbers) == 1 and folder_and_metric(path, os.path.exists)
    if role_of(name) in _HEADERLESS_ROLES or is_one_of_many:
        layout = Layout([*counters, *_unnamed(numbers, name)], delimiter)
        layout.columns.company.give(layout.header[len(counters)], role_of(name) if counters else None)
        return layout
    # Other rows are left to the reader of text, which waits for more of them; it takes 1,200 for one number.
    is_a_logs = delimiter == "," and ", " not in row and counters and is_named_a_log(path)
    return Layout([*counters, *_unnamed(numbers, "value")], delimiter) if is_a_logs else None


def _numbered_by_pandas(path: str, header: str) -> Layout | None:
    """A frame made from a list is headed `,0` or `,0,1`."""
    name, width = stem_of(path), header.count(",")
    if not 0 < width <= _MOST_NUMBERED or header.strip() != "".join(f",{n}" for n in range(width)):
        return None
    is_a_metrics = role_of(name) in _HEADERLESS_ROLES
    names = _unnamed(range(2, width + 2), name if is_a_metrics else "value")
    return Layout(["step", *names], ",") if is_a_metrics or is_named_a_log(path) else None


def _unnamed(columns: range, lone_name: str) -> list[str]:
    return [f"column {number}" for number in columns] if len(columns) > 1 else [lone_name]


def _is_a_lone_column(header: str, row: str) -> bool:
    return _has_a_lone_name(header) and re.fullmatch(_BARE_VALUE, row.strip()) is not None


def _has_a_lone_name(header: str) -> bool:
    return _LONE_NAME.fullmatch(header) is not None and role_of(header.strip()) in OUTCOMES


def _may_head_a_table(above: list[tuple[int, str, bytes]]) -> bool:
    lines = [text for _, text, _ in above if not text.startswith("#")]
    return len(lines) == 1 and (
        _has_a_lone_name(lines[0]) or any(len(names_in(lines[0], mark) or ()) > 1 for mark in ",;\t")
    )


def _layouts_for(path: str, header: str, row: str, *, named_table: bool) -> list[Layout]:
    layouts = layouts_for(header, row)
    if not layouts and (named_table or (header.startswith("#") and "," in header)):
        layouts = spaced_layouts_for(header, row)
    for layout in layouts:
        layout.columns.take_roles_from(stem_of(path))
    return layouts


def _header_among(
    path: str, above: list[tuple[int, str, bytes]], row: str, *, named_table: bool
) -> Header | None:
    headers = [
        Header(layout, number, newline)
        for number, text, newline in reversed(above)
        for layout in _layouts_for(path, text, row, named_table=named_table)
        if named_table or (layout.width > 1 and layout.delimiter != "|") or _is_a_lone_column(text, row)
    ]
    logs = [header for header in headers if header.layout.columns.are_of_a_log(path)]
    if logs:
        return max(logs, key=lambda header: header.layout.width)
    cells = re.split("[,;\t]", row)
    may_be_a_setting = len(cells) == 2 and not is_number(cells[0]) and len(above) < _MOST_SETTINGS_ABOVE
    if named_table and any(header.layout.width > 1 for header in headers) and not may_be_a_setting:
        raise NotALogError("a table with no step, epoch or loss column")
    if named_table and not above and len(cells) > 1 and all(map(is_number, cells)):
        raise UnreadableError("a table with no header line to name its columns")
    return None
