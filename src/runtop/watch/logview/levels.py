"""Which lines are warnings and errors. The same patterns rule out whole stretches of a file at once."""

import re
from typing import Literal

Level = Literal["plain", "warning", "error"]

# The patterns see lower-case bytes. Each starts with a literal, which `re` searches for quickly.
# A word that names a value is no trouble: `error: 0.03`, `error_rate`, `errors=0`, `nan iterations: 0`.
_NUMBER = rb"[-+]?\d{0,20}\.?\d{1,20}(?:e[-+]?\d+)?%?(?:[,;|)\r\n]|$| [^\w\n]| ?\n| \w{1,40}[:= ] ?\d)"
_NOT_A_NAME = rb"(?![/.=-]?\w|=|[\"']:|(?: rate| iterations| \(%\)| ?@ ?\d)?[ :|]{1,8}" + _NUMBER + rb")"
_ERRORS = [
    re.compile(pattern)
    for pattern in (
        rb"error(?<![_/.-]error)(?<!no error)" + _NOT_A_NAME,
        rb"error(?:(?<=keyerror)|(?<=valueerror)|(?<=assertionerror)): ",  # whose message may be a number
        rb"exception(?<![_/.-]exception)" + _NOT_A_NAME,
        rb"fatal\b(?<!\wfatal)",
        rb"critical\b(?<!\wcritical)",
        rb"traceback \(most recent call",
        rb"failed\b(?<!\wfailed)(?<!\b0 failed)" + _NOT_A_NAME,
        rb"out of memory",
        rb"killed\b(?<!\wkilled)",
        rb"segmentation fault",
        rb"core dumped",
        rb"keyboardinterrupt",
        rb"no space left",
        rb"\n[ef]\d{4} \d\d:",  # glog
        rb"\[e\d{3,4} ",  # PyTorch's C++ side
    )
]
_WARNINGS = [
    re.compile(pattern)
    for pattern in (
        rb"warn(?:ing)?(?<![_/.-]warning)(?<![_/.-]warn)\b" + _NOT_A_NAME,
        rb"nan\b(?<![\w/.-]nan)" + _NOT_A_NAME,
        rb"inf\b(?<![\w/.]inf)" + _NOT_A_NAME,
        rb"overflow\b(?<!\woverflow)" + _NOT_A_NAME,
        rb"\nw\d{4} \d\d:",
        rb"\[w\d{0,4} ",
    )
]
_ANY = _ERRORS + _WARNINGS
# A logger's own level outranks the words of its message: "WARNING: failed to import" is a warning.
_SAYS_WARNING = re.compile(rb".{0,120}?(?:\bWARN(?:ING)?\b|[a-z]Warning: )|W\d{4} ")


def level_of(line: bytes) -> Level:
    """Of one line without escape sequences."""
    lower = b"\n" + line.lower()
    if any(pattern.search(lower) for pattern in _ERRORS):
        return "warning" if _SAYS_WARNING.match(line) else "error"
    return "warning" if any(pattern.search(lower) for pattern in _WARNINGS) else "plain"


def holds_trouble(lines: bytes) -> bool:
    lower = b"\n" + lines.lower().replace(b"\r", b"\n")
    return any(pattern.search(lower) for pattern in _ANY)
