"""One line as a terminal would have left it, and what it may be folded with."""

import re
from functools import lru_cache
from typing import NamedTuple

from runtop.model.formatting import inert

_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))")
_LONGEST_ORDINARY = 1000  # bytes of a line that is compared with its neighbours piece by piece
_RANK = re.compile(
    r"\[(?:rank|default|local_rank)[ :=]?(\d{1,6})(?:/\d+)?\]:? ?|^ {0,4}(\d{1,5}): "
    r"|\brank[ :=_]{0,2}(\d{1,6})\b",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"(?<=\d:\d\d:\d\d)[.,]\d{1,9}")
_TIME_OR_PID = re.compile(
    r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?: +\d{2,15}\b)?|\bpid[ :=]{1,2}\d+", re.IGNORECASE
)
_TQDM = re.compile(r"(.{0,100}?) {0,3}\d{1,3}%\|[^|]*\| *[\d.]+[kMG]?/([\d.]+[kMG]?) \[.*\]")
_KERAS = re.compile(r"() *\d+/(\d+) (?:\[[=>.]{10,}\]|━{10,}) .*")
_ARRAY_OPENS = re.compile(
    r"(?:tensor|array|Tensor|Array)\(\s?\[|\[\[ *-?\d|\[ *-?\d+\.\d*(?:e[-+]\d+)?,? +-?\d"
)
_ARRAY_GOES_ON = re.compile(
    r"\s+(?:[-+\d\s.,\[\]e]|nan|inf|True|False)*+(?:\)|(?:device|dtype|grad_fn|requires_grad|size|shape)=.*)?[,)\]}]*"
)


class Line(NamedTuple):
    text: str
    gist: str  # what is left without the rank and the time
    rank: int | None = None
    bar: tuple[str, ...] | None = None  # a progress bar's label and total
    opens_array: bool = False  # and leaves it open
    in_array: bool = False  # nothing but indented numbers and brackets


def without_escapes(data: bytes) -> bytes:
    for byte in (b"\0", b"\b"):
        if byte in data:
            data = data.replace(byte, b"")
    return _ESCAPE.sub(b"", data) if b"\x1b" in data else data


def read_line(raw: bytes) -> Line | None:
    """None for one that only moves the cursor or wipes a bar."""
    return _read_short(raw) if len(raw) <= _LONGEST_ORDINARY else _read(raw)


def goes_with(previous: Line, line: Line) -> bool:
    """Whether two neighbours may belong to one row."""
    if line.in_array or not line.text:
        return previous.in_array or previous.opens_array or not previous.text
    return line.bar == previous.bar if line.bar else line.gist == previous.gist


def _read(raw: bytes) -> Line | None:
    shown = _last_redraw(raw)
    if not shown and raw.strip(b" \t\r"):
        return None
    try:
        text = shown.decode()
    except UnicodeDecodeError as error:
        # A character that is half written or cut off does not make the line Latin-1.
        is_cut = error.reason == "unexpected end of data" or not shown.decode(errors="ignore").isascii()
        text = shown.decode(errors="replace") if is_cut else shown.decode("cp1252", "replace")
    text = inert(text.removeprefix("\ufeff"))
    if len(shown) > _LONGEST_ORDINARY:
        return Line(
            text, text[:40].partition(": ")[2] + text[40:] if _RANK.match(text) else text, _rank(text)
        )
    rank = _rank(text)
    gist = _FRACTION.sub("", text) if rank is None else _TIME_OR_PID.sub("", _RANK.sub("", text))
    bar = _TQDM.fullmatch(text) if "%|" in text else _KERAS.fullmatch(text)
    opens = text.count("[") > text.count("]") or text.count("(") > text.count(")")
    return Line(
        text,
        gist,
        rank,
        bar.groups() if bar else None,
        opens and _ARRAY_OPENS.search(text) is not None,
        _ARRAY_GOES_ON.fullmatch(text) is not None,
    )


_read_short = lru_cache(maxsize=2048)(_read)


def _rank(text: str) -> int | None:
    match = _RANK.search(text, 0, 120)
    return int(match[match.lastindex or 0]) if match else None


def _last_redraw(raw: bytes) -> bytes:
    end = len(raw)
    while end > 0:
        start = raw.rfind(b"\r", 0, end) + 1
        # Keras wipes its bar with a run of backspaces.
        piece = raw[start:end].rstrip(b"\b").rpartition(b"\b" * 8)[2]
        if shown := without_escapes(piece).rstrip():
            return shown
        end = len(raw[:start].rstrip(b"\r"))
    return b""
