"""Lines that only say again what a run has said: its best epoch, or its whole history as a closing table."""

import math
from collections import deque

from runtop.parsers.text.following.line_roles import fields_with
from runtop.parsers.text.following.stream import Key, Stream
from runtop.parsers.text.template import Row

_EPOCHS_REMEMBERED = 300
_ROUNDING = 5e-4


class Recaps:
    def __init__(self) -> None:
        self.waiting: Row | None = None  # it is a resume's first line if another follows
        self._said: deque[int] = deque(maxlen=_EPOCHS_REMEMBERED)
        self._first_losses: dict[Key, list[float]] = {}
        self._histories: set[Key] = set()

    def note(self, stream: Stream, row: Row, *, is_pacer: bool) -> None:
        if stream.key.counter:
            return
        if stream.is_admitted and stream.key not in self._first_losses:
            self._first_losses[stream.key] = _losses_in(stream.first or row)
        if is_pacer and stream.key.has_epoch:
            self._said.append(_gist(row))

    def repeats_an_epoch(self, row: Row) -> bool:
        return not row.template.step and bool(_losses_in(row)) and _gist(row) in self._said

    def is_of_a_history(self, stream: Stream, row: Row, *, is_back_at_the_start: bool) -> bool:
        """In other words, but with the losses of the first epoch."""
        if is_back_at_the_start and (losses := _losses_in(row)):
            known = [loss for first in self._first_losses.values() for loss in first]
            if all(any(math.isclose(loss, other, rel_tol=_ROUNDING) for other in known) for loss in losses):
                self._histories.add(stream.key)
        return stream.key in self._histories


def _gist(row: Row) -> int:
    return hash((*row.position(), *_losses_in(row)))


def _losses_in(row: Row) -> list[float]:
    losses = fields_with(row.template, "loss", "val_loss")
    return [value for value in map(row.value, losses) if math.isfinite(value)]
