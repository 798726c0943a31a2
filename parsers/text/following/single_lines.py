"""What a line is, as far as that can be told without its run."""

from runtop.model.roles import role_of
from runtop.model.words import is_training
from runtop.parsers.text.following.bare_bars import seconds_of
from runtop.parsers.text.following.line_roles import has_an_objective
from runtop.parsers.text.following.stream import Stream
from runtop.parsers.text.limits import MAX_STEP
from runtop.parsers.text.template import BATCH, Row, Template, Weight


def is_measurement(template: Template) -> bool:
    """Or a line that gives only the step, for the lines after it."""
    if template.is_aside:
        return False
    if template.weight or template.step is None or template.fields or template.is_evaluation:
        return bool(template.weight)
    label = template.label
    return not label or is_training(label) or (template.step.name != BATCH and label.count(" ") < 4)


def heads_an_epoch(template: Template) -> bool:
    return not (template.is_aside or template.is_evaluation) and len(template.fields + template.settings) < 3


def is_an_idle_bar(row: Row, bar: Stream) -> bool:
    """As an epoch begins, a bar may show nothing yet, or what is left over from the epoch before."""
    counter, last = row.template.step, bar.last
    if counter is None:
        return False
    if row.count(counter):
        return last is not None and _is_only_relabelled(row, last, bar.odometer.interval)
    if last is None or not row.template.fields:
        return not row.template.fields
    return not _shows_news(row, last) and last.position()[-1] > 0


def _is_only_relabelled(redraw: Row, last: Row, interval: float) -> bool:
    """Some are given the next epoch's number while still full, and with their clock still running."""
    counter = redraw.template.step
    if not (counter and interval and redraw.count(counter) == redraw.total(counter)):
        return False  # with no interval, the log has only each epoch's last redraw
    now, before = redraw.position(), last.position()
    if not (now > before and now[-1] == before[-1]):
        return False
    shown, earlier = ([row.value(f) for f in row.template.fields if not f.unit] for row in (redraw, last))
    is_unchanged = has_an_objective(redraw.template) and shown == earlier
    return is_unchanged and seconds_of(redraw) >= max(1, seconds_of(last))


def _shows_news(redraw: Row, last: Row) -> bool:
    """Its loss tells, if it has one: a learning rate may be set before the epoch's first batch."""
    shown = last.by_name()
    roles = {
        field: role_of(field.name, field.unit) for field in redraw.template.fields if field.name in shown
    }
    telling = [field for field, role in roles.items() if role == "loss"] or [
        field for field, role in roles.items() if role in (None, "accuracy", "reward")
    ]
    return any(abs(redraw.value(field) - shown[field.name]) > 0 for field in telling)


def is_a_heading_with_a_value(template: Template) -> bool:
    """As `epoch 3, lr 0.1` is."""
    is_slight = template.kind == "values" and template.weight is Weight.WEAK and not template.step
    return is_slight and template.epoch is not None and heads_an_epoch(template)


def has_sane_counters(row: Row) -> bool:
    for counter in (row.template.step, row.template.epoch, row.template.episode):
        if counter and not (
            -1 <= row.count(counter) < MAX_STEP and 0 <= (row.total(counter) or 0) < MAX_STEP
        ):
            return False
    return row.template.total is None or 0 <= row.values[row.template.total] < MAX_STEP
