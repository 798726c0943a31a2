"""What launchers, loggers and pastebins put before a message."""

import re

from msgspec import Struct

from runtop.model.regex import regex
from runtop.parsers.text.reading.sketch import BREAK, GROUPED, Sketch, pattern
from runtop.parsers.text.template import Stamp

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_CLOCK = r"(?P<clock>\x01[:_-]\x01[:_-](?P<second><n>))(?:[,:]\x01(?![:/]))?(?: ?(?P<meridiem>[AP])M)?"
_ZONE = r"(?: ?(?P<utc>Z|UTC|GMT)\b|(?P<offset> ?\+\x01(?::\x01)?|-\x01:\x01| \x01:\x01(?= [|\]-])))?"
_STAMPS = (
    pattern(rf"(?P<date>\x01(?P<mark>[-/_])\x01[-/_]\x01)(?:[ T_-]|, | - |  ){_CLOCK}{_ZONE}"),
    pattern(
        rf"(?:[A-Z][a-z][a-z],? )?(?P<date>(?:\x01[ -])?{_MONTH}[ -]+\x01(?:,? \x01)?),? {_CLOCK}"
        r"(?P<year>(?: [A-Z]+)? \x01(?![:/]))?"
    ),
)
# Times that lack a year or a date give no Unix time, but they are no metrics either.
_PARTIAL_STAMP = pattern(
    r"\b[IWEF]\x01 \x01:\x01:<n>(?: +<i>)?(?= )"
    r"|(?<![━─%] )(?<!  )(?:\x01[-/]\x01|\x05)[ T]\x01:\x01(?::<n>)?(?: [AP]M\b)?"
    r"|\x01-\x01-\x01(?: \x01:\x01)?|\x01[年년] ?\x01[月월] ?\x01[日일](?: ?\x01[时時]\x01分\x01秒)?"
)
# These open a line: a Unix time, a time of day, or 20310506-070809.
_UNIX_TIME = pattern(
    r" *\[?(\x04)(?:\]| -|:| \||(?= (?![a-z]+[^s]s\b)[A-Za-z\[]))"
)  # but not 1500000000 tokens
_SHORT_STAMP = pattern(
    r" *\[?(?:\x01:\x01:<n>(?: [AP]M)?(?=[\]:|]? )|\x01[-_]\x01(?=[\]:]? .{0,60}(?i:epoch|step|iter)))"
)
_LAUNCHER = pattern(
    r"(?:\[(?:rank|default|[a-z_]{1,20})(?P<rank>\x01)\]:"  # torchrun
    r"|\[\x01,(?:mpirank:)?(?P<mpi>\x01)(?:,[\w\x01-]{1,40})?\]<std\w+>:"
    r"|\([^()]{0,80}pid=<i>[^()]{0,60}\)"  # Ray
    r"|[a-z][\w.-]{0,30}(?:\x01[\w.-]{0,20}){0,3}[-_]\x01 +\| "  # docker compose
    r"|(?!(?:epoch|step|iter|loss|top|acc|f|ep|val|train))"
    r"[a-z][a-z.-]{2,30}(?:<x>[a-z.-]{0,20}){0,3}<x>: (?! *<n>(?:$|,))"  # pdsh
    r"| *\x01\.(?:[ \t]|$)"  # line numbers
    r"|\x02s[ \t]\x01[ \t]"  # Kaggle
    r"|\[ *<n> ?s\](?= )"  # seconds since the start
    r"|\^\[\[[A-D]"  # an arrow key that was pressed meanwhile
    r"|(?:[=-]{1,4}>|>{2,4})(?= )"
    r") ?"
)
_SRUN = pattern(r" *(\x01): ")
_RANK = pattern(
    r"[\[(](?:(?:global[ _])?rank|gpu|proc|xla)[ :=_]{0,2}(\x01)(?:/\x01)?[\])]"
    r"|\brank[ :=]{0,2}(\x01)(?:/\x01)?(?! ?: *<d>)(?= ?[|:,\]-]| [A-Za-z])",
    re.I,
)
_LEVEL = regex(
    r"\b(?:INFO|DEBUG|WARNING|WARN|CRITICAL|NOTICE|TRACE|(?:ERROR|SUCCESS)(?! ?[:=]? *\x02(?![.:])))\b"
    r"(?::root:|:[\w.]{1,80}:(?! *[\x01-\x04])| - \w{1,40}\.[\w.]{1,80} -)?|\[(?:info|debug|I|D)\]"
    r"|\[(?:INFO|DEBUG|WARNING|ERROR)\|[^\]]{1,100}\]"
)
_ORIGIN = pattern(
    r"[\w./\x01-]{1,120}\.(?:py|cc|cpp|cu|go|rs|lua|scala|java|jl)\b"
    r"(?:[:,( ]{1,2}(?:line:? ?)?\x01(?![/.])\)?(?: \x01(?=\]))?)?(?::[\w<>]{1,40})?"
    r"(?: - +[\w<>]{1,40}\(\))?"
    r"|\[\w{1,20} [IWED] \x00+ [\w\x01]{1,60}:\x01\]"
    r"|\b\w{1,40}\.[\w.]{1,80}:\x01(?= -)|[\w.]{1,80}:[\w<>]{1,40}:\x01(?= -)"
    r"|(?<=\x00)  ?[A-Z][\w$\x01]{1,60}:\x01(?= - )"
    r"|\[[\w.]{1,60}:\x01\]|\b__\w{1,20}__|\(\w{1,40}:\x01\)(?=[ \x00:]{2})"
)
_NAME_BESIDE_A_STAMP = pattern(r" *\[\x00+ (?P<logger>[\w.\x01-]{1,60})\]")
_PROCESS_BESIDE_A_STAMP = pattern(r" *\[\x00+\](\[\x01\]) (?![a-z_]+ ?[:=]? ?<d>)")
# The punctuation between a header's parts would pass for a table's.
_REST_OF_A_HEADER = pattern(r"(?:[ |:\[\]-]*+(?:\x00++|\x01:\x01:<n>))++(?: ?\])?(?::| -(?= ))?")
# The names of a module and a function, and the number of a line.
_CALLER = pattern(
    r"[ |:\[\]-]*\x00[\x00 |:\[\]-]*+"
    r"(?P<names>(?:(?!(?:epoch|step|iter|iteration|batch|episode|train|val)\b)"
    r"[a-z_][a-z_.]{2,60}(?: - |\|)){1,3})"
    r"\x01(?: - |\|)"
)
_WORKER = pattern(r" ?\((\x01)/\x01\)(?= (?:Epoch \x01, |[A-Z][a-z]+ [a-z]))")  # (0/4), the first of four
_A_BAR = pattern(r"%\||\[\x01:\x01[<,]")
_REACH = 200  # how far into a line a prefix may run
_A_VALUE = pattern(r"[A-Za-z][\"']?[ :=]+[\"']?<d>|(?i:epoch|step|iter\w*)[ :=\[]+<n>")


class Prefix(Struct):
    stamp: Stamp | None = None
    rank: int | None = None  # a slot
    leading_number: int | None = None  # "12: " is srun's label, or else a step
    logger: str = ""  # what stood before the level
    is_complaint: bool = False
    is_logged: bool = False


def take_prefix(sketch: Sketch) -> Prefix:
    prefix = Prefix()
    start = sketch.start
    if label := _SRUN.match(sketch.text, start):
        prefix.leading_number, start = sketch.slot(label.start(1)), label.end()
    while (label := _LAUNCHER.match(sketch.text, start)) and start < sketch.start + _REACH:
        if label.lastgroup:
            prefix.rank = sketch.slot(label.start(label.lastgroup))
        start = label.end()
    sketch.rub_out(0, start, " ")
    if sketch.has_numbers:
        prefix.stamp = _take_stamp(sketch) or _take_unix_time(sketch, start)
        sketch.rub_out_all(_PARTIAL_STAMP)
        if short := _SHORT_STAMP.match(sketch.text, start):
            sketch.rub_out(*short.span())
        rank = _RANK.search(sketch.text, 0, sketch.start + _REACH)
        if rank and "mAP" not in sketch.text[: rank.start()]:  # after which rank1 is a score
            prefix.rank = sketch.slot(rank.start(rank.lastindex or 0))
            sketch.rub_out(*rank.span())
    _take_logger(sketch, prefix)
    prefix.is_logged |= prefix.stamp is not None
    if process := _PROCESS_BESIDE_A_STAMP.match(sketch.text):
        sketch.rub_out(*process.span(1))
    if named := _NAME_BESIDE_A_STAMP.match(sketch.text):
        prefix.logger, prefix.is_logged = named["logger"], True
        sketch.rub_out(*named.span())
    if prefix.is_logged and (caller := _CALLER.match(sketch.text)):
        prefix.logger += f" {caller['names']}"
        sketch.rub_out(*caller.span())
    has_a_header = prefix.is_logged or sketch.text.lstrip(" [").startswith(BREAK)
    if has_a_header and (rest := _REST_OF_A_HEADER.match(sketch.text)):
        sketch.rub_out(*rest.span())
        if worker := _WORKER.match(sketch.text, rest.end()):
            prefix.rank = sketch.slot(worker.start(1))
            sketch.rub_out(*worker.span())
    return prefix


def _take_logger(sketch: Sketch, prefix: Prefix) -> None:
    text = sketch.text
    reach = min(sketch.start + _REACH, text.find("{") if "{" in text else len(text))
    if level := _LEVEL.search(text, 0, reach):
        prefix.is_logged = True
        prefix.is_complaint = level[0].lstrip("[").startswith(("WARN", "ERROR", "CRITICAL"))
        start = (
            level.start()
            if _A_VALUE.search(text, 0, level.start()) or _A_BAR.search(text, 0, level.start())
            else 0
        )
        prefix.logger = text[start : level.start()]
        sketch.rub_out(start, level.end())
    if any(clue in text for clue in (".py", ".c", ":\x01", "__")):
        for origin in _ORIGIN.finditer(sketch.text, 0, reach):
            if origin[0].count(":") == 2 or not _A_VALUE.search(origin[0]):
                sketch.rub_out(*origin.span())


def _take_unix_time(sketch: Sketch, start: int) -> Stamp | None:
    if not (found := _UNIX_TIME.match(sketch.text, start)):
        return None
    sketch.rub_out(*found.span())
    return Stamp((sketch.slot(found.start(1)),), "unix")


def _take_stamp(sketch: Sketch) -> Stamp | None:
    if not any(clue in sketch.text for clue in ("\x01:\x01", "\x01-\x01-", "\x01_\x01_")):
        return None
    found = _STAMPS[0].search(sketch.text) or _STAMPS[1].search(sketch.text)
    if not found:
        return None
    for stamp in _STAMPS:  # a launcher may add its own to the job's
        sketch.rub_out_all(stamp)
    named = found.groupdict()

    def slots(group: str) -> tuple[int, ...]:
        return sketch.slots(*found.span(group)) if named.get(group) else ()

    date, month, offset = slots("date") + slots("year"), named.get("month"), named.get("offset") or ""
    if len(date) != (2 if month else 3):
        return None
    return Stamp(
        date + slots("clock") + slots("offset"),
        "slashed" if named.get("mark") == "/" else "numeric",
        _MONTHS.index(month) + 1 if month else 0,
        0.001 if found["second"] == GROUPED else 1.0,
        found["meridiem"] or "",
        "Z" if named.get("utc") else "-" if offset.startswith("-") else "+" if offset else "",
    )
