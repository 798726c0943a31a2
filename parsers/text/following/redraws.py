"""What a bar's redraw says: how far it is, nothing new, or that it is already another bar's."""

from runtop.model.roles import role_of
from runtop.parsers.text.following.line_roles import fields_with, has_an_objective
from runtop.parsers.text.following.stream import Stream
from runtop.parsers.text.template import Row


def seconds_of(bar: Row) -> float:
    return sum(bar.values[slot] * 60**power for power, slot in enumerate(reversed(bar.template.elapsed)))


def is_unfinished(bar: Row) -> bool:
    counter = bar.template.step
    return counter is not None and bar.count(counter) != bar.total(counter)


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


def is_another_bar(last: Row, redraw: Row) -> bool:
    """At one step: an epoch's first redraw after the last one's end, or a test after a validation."""
    is_another_loop = last.template.is_evaluation and last.template.caption != redraw.template.caption
    return is_another_loop or last.position()[-1] > redraw.position()[-1]


def is_another_full_bar(bar: Stream, row: Row) -> bool:
    """Copied from a terminal, a log has only each epoch's last redraw, and may not name the epoch."""
    counter, last, reading = row.template.step, bar.last, bar.odometer.last
    if not (last and counter and last.template == row.template) or row.template.kind != "bar":
        return False
    if row.template.epoch or (reading and reading.epoch is not None) or row.line == last.line:
        return False
    rates = fields_with(row.template, "throughput")
    if bar.odometer.interval and rates and all(last.value(rate) == row.value(rate) for rate in rates):
        return False  # only described anew
    losses = fields_with(row.template, "loss")
    is_full = last.count(counter) == row.count(counter) == row.total(counter)
    return is_full and any(last.value(field) != row.value(field) for field in losses)
