"""Values under a line such as `Validation:` are an evaluation's, though their own names do not say so."""

from functools import lru_cache

from msgspec.structs import replace

from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.reading.naming import held_out, scope_in
from runtop.parsers.text.template import Row, Template

_NEAR_LINES = 2


class Announcements:
    def __init__(self) -> None:
        self._scope = ""
        self._line = self._beats = 0

    def note(self, row: Row, pace: Pace) -> None:
        # Where training lines have no counter either, only a colon shows that the values belong to it.
        if pace.pacer is None or pace.pacer.key.counter or row.template.kind == "heading":
            self._scope, self._line, self._beats = scope_in(row.template.label), row.line, pace.beats

    def applied_to(self, row: Row, pace: Pace) -> Row:
        if not self._scope:
            return row
        is_under = row.line - self._line <= _NEAR_LINES and pace.beats == self._beats
        template = _held_out(row.template, self._scope) if is_under else None
        if template is None:
            self._scope = ""
            return row
        self._line = row.line
        return replace(row, template=template)


@lru_cache(maxsize=256)
def _held_out(template: Template, scope: str) -> Template | None:
    names = " ".join([template.label, *(field.name for field in template.fields)])
    if template.step or template.epoch or template.kind != "values" or scope_in(names):
        return None
    fields = tuple(field._replace(name=held_out(field.name, scope)) for field in template.fields)
    return replace(template, fields=fields, is_evaluation=True)
