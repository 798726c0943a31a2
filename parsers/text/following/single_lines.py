"""What a line is, as far as that can be told without its run."""

from runtop.model.words import is_training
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


def is_a_heading_with_a_value(template: Template) -> bool:
    """As `epoch 3, lr 0.1` is."""
    is_slight = template.kind == "values" and template.weight is Weight.WEAK and not template.step
    return is_slight and template.epoch is not None and heads_an_epoch(template)


def dates_the_end_of_an_epoch(row: Row, epoch: float | None) -> bool:
    """As `evaluating at step 500, epoch 1` does during epoch 0."""
    step, own = row.template.step, row.template.epoch
    return bool(step and step.name != BATCH and own and row.count(own) - 1 == epoch)


def has_sane_counters(row: Row) -> bool:
    for counter in (row.template.step, row.template.epoch, row.template.episode):
        if counter and not (
            -1 <= row.count(counter) < MAX_STEP and 0 <= (row.total(counter) or 0) < MAX_STEP
        ):
            return False
    return row.template.total is None or 0 <= row.values[row.template.total] < MAX_STEP
