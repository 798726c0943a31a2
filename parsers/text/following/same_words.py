"""One routine may print the results of several loops, which only the lines above them tell apart."""

from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.stream import Key, key_of
from runtop.parsers.text.template import Row, Weight

_NEAR_LINES = 2
_MOST_TITLES, _MOST_KINDS = 8, 256


class AfterABar:
    """Training's words again, with only an evaluation's bar between, are that evaluation's result."""

    def __init__(self) -> None:
        self._summary: Row | None = None  # the epoch's first measurement with neither counter nor split
        self._lines = 0  # of that sort, in this epoch
        self._bar_line: int | None = None

    def note(self, bar: Row, pace: Pace) -> None:
        if self._summary and pace.has_gone_on_since(self._summary):
            self._summary = None
        self._bar_line = bar.line if bar.template.is_evaluation and pace.epoch is not None else self._bar_line

    def forget(self) -> None:
        self._summary, self._lines, self._bar_line = None, 0, None

    def take(self, row: Row) -> bool:
        """Whether this line with no counter is the result."""
        template = row.template
        if template.is_evaluation or template.weight is not Weight.STRONG:
            return False
        summary, self._summary = self._summary, None
        self._lines += 1
        if self._bar_line is None or row.line - self._bar_line > _NEAR_LINES:
            self._summary = row if self._lines == 1 else None
            return False
        return summary is not None and key_of(summary.template) == key_of(template)


class EvaluationTitles:
    """`evaluating the averaged model` has its own series if it follows `evaluating` at the same step."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, Key], tuple[str, int]] = {}  # each kind's title, and at which beat
        self._set_apart: set[str] = set()

    def take(self, title: str, scope: str, row: Row, pace: Pace) -> str:
        """`title` if the line needs it, and else nothing."""
        kind = scope, key_of(row.template)
        first, beats = self._first.get(kind, ("", 0))
        if beats != pace.beats or not beats:
            if kind in self._first or len(self._first) < _MOST_KINDS:
                self._first[kind] = title, pace.beats
        elif title != first and len(self._set_apart) < _MOST_TITLES and not pace.is_interrupted:
            self._set_apart.add(title)
        return title if title in self._set_apart else ""
