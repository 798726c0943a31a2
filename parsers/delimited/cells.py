"""The number in a cell, as people and spreadsheets write it."""

import csv

from runtop.model.regex import regex
from runtop.model.roles import SECONDS_IN

ABSENT = frozenset({"", "-", "--", "—", "_", "na", "n/a", "#n/a", "<na>", "none", "null"})

_WRAPPED = regex(
    r"(?:tensor|array|(?:np|numpy)\.\w+|tf\.Tensor)\(\[?([^,\])]+)\]?(?:, [^\d].*)?\)|\[([^,]+)\]"
)
_OF_A_TENSOR = regex(r", (?:device|grad_fn|dtype|requires_grad)=[^,()]{1,60}(?=[,)])")
_UNIT = regex(rf"(?<=[\d. ])(?:%|{'|'.join(SECONDS_IN)})$")
_GROUPED = regex(r"[-+]?[1-9]\d{0,2}([,. '’\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
_DECIMAL_COMMA = regex(r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?")
# The true minus sign, and the full-width forms that East Asian keyboards type.
_AS_ASCII = {ord("−"): "-"} | {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~"))}


class AmbiguousNumberError(ValueError):
    """Such as 1,234 where nothing says whether the comma is a decimal one."""


def decoded(line: bytes) -> str:
    try:
        text = line.decode()
    except UnicodeDecodeError:
        text = line.decode("cp1252", "replace")
    # NULs are the hole that a truncated file leaves before the writer's next line.
    return text.strip("\r\0\ufeff\x1a")


def split(line: str, delimiter: str) -> list[str]:
    if "tensor(" in line:
        line = _OF_A_TENSOR.sub("", line)  # their commas are seldom quoted
    if '"' in line:
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            pass
    return line.split() if delimiter == " " else line.split(delimiter)


def unit_of(cell: str) -> str | None:
    found = _UNIT.search(cell.strip())
    return found[0] if found else None


def decimal_mark_of(cell: str) -> str | None:
    """The decimal mark that this cell proves its file to use."""
    text = _UNIT.sub("", cell.strip()).rstrip()
    if grouped := _GROUPED.fullmatch(text):
        return grouped[2]
    if _DECIMAL_COMMA.fullmatch(text):
        return ","
    return "." if "." in text and _plain(text) is not None else None


def number_in(cell: str, decimal: str | None, unit: str | None = None) -> float | None:
    """The cell's value in the column's `unit`; None if it holds no number."""
    text = cell.strip() if cell.isascii() else cell.strip().translate(_AS_ASCII)
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    scale = 1.0
    if own := unit_of(text):
        text = text.removesuffix(own).rstrip()
        if unit and own != unit and own in SECONDS_IN and unit in SECONDS_IN:
            scale = SECONDS_IN[own] / SECONDS_IN[unit]
        elif unit and own != unit:
            return None
    value = _plain(_with_point(text, decimal))
    return None if value is None else value * scale


def _with_point(text: str, decimal: str | None) -> str:
    if grouped := _GROUPED.fullmatch(text):
        separator = grouped[1]
        could_be_decimal = not grouped[2] and separator in ",." and text.count(separator) == 1
        if could_be_decimal and separator == "," and decimal is None:
            raise AmbiguousNumberError
        if not could_be_decimal or separator != (decimal or "."):
            text = text.replace(separator, "")
    return text.replace(",", ".")


def _plain(text: str) -> float | None:
    try:
        # Python would read the underscores of an id such as 20260101_1200 as grouping.
        return None if "_" in text else float(text)
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    return number_in(cell, ".") is not None
