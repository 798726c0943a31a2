"""Lines that were taken for remarks, but keep coming with outcomes that no other line gives."""

from msgspec.structs import replace

from runtop.model.roles import role_of
from runtop.model.words import subject_of
from runtop.parsers.text.following.recorder import Recorder
from runtop.parsers.text.following.stream import Held
from runtop.parsers.text.limits import MAX_HELD_ROWS
from runtop.parsers.text.reading.naming import is_outcome, without_best
from runtop.parsers.text.template import ASSIGNMENT, Field, Row, Template, Weight

_TIMES_FOR_A_BEST, _TIMES_FOR_ANY_OTHER = 4, 8
_FEWEST_LAST_RESORTS = 3
_MOST_KINDS = 32
_ERRORS = (("mse",), ("rmse",))  # these are news beside a loss of another name


class SecondThoughts:
    def __init__(self) -> None:
        self._waiting: dict[Template, list[Held]] = {}
        self._taken: set[Template] = set()
        self._last_resorts: list[Row] = []

    @property
    def has_last_resorts(self) -> bool:
        return len(self._last_resorts) >= _FEWEST_LAST_RESORTS

    def keep_as_a_last_resort(self, row: Row) -> None:
        """Some logs tell of nothing but their best results."""
        self._last_resorts.append(row)
        del self._last_resorts[:-MAX_HELD_ROWS]

    def take_last_resorts(self) -> list[Row]:
        rows, self._last_resorts = self._last_resorts, []
        return rows

    def due_after(self, held: Held, recorder: Recorder) -> list[Held]:
        """The lines to be taken as measurements now, if `held` settles that."""
        template = held.row.template
        if template in self._taken:
            return [_as_a_measurement(held)]
        if template not in self._waiting and not self._may_wait(template):
            return []
        lines = self._waiting.setdefault(template, [])
        needed = _TIMES_FOR_A_BEST if template.is_aside else _TIMES_FOR_ANY_OTHER
        if len(lines) >= needed or (lines and _outcomes_in(lines[-1]) == _outcomes_in(held)):
            return []
        lines.append(held)
        if len(lines) < needed or not _is_news(template, recorder):
            return []
        self._taken.add(template)
        return [_as_a_measurement(line) for line in lines]

    def _may_wait(self, template: Template) -> bool:
        return len(self._waiting) < _MOST_KINDS and template.shape != ASSIGNMENT and bool(_outcomes(template))


def _outcomes(template: Template) -> list[Field]:
    return [field for field in template.fields if is_outcome(without_best(field.name), field.unit)]


def _outcomes_in(held: Held) -> list[float]:
    return list(map(held.row.value, _outcomes(held.row.template)))


def _is_news(template: Template, recorder: Recorder) -> bool:
    subjects = {word for name in recorder.names for word in subject_of(name)}
    for name in (without_best(field.name) for field in _outcomes(template)):
        role = None if subject_of(name) in _ERRORS else role_of(name)
        if role in recorder.roles.given if role else subjects.issuperset(subject_of(name)):
            return False
    return True


def _as_a_measurement(held: Held) -> Held:
    """The epoch beside a best result may be an earlier one."""
    template = replace(held.row.template, weight=Weight.STRONG)
    if template.is_aside:
        template = replace(template, step=None, epoch=None, is_evaluation=True)
    return held._replace(row=replace(held.row, template=template))
