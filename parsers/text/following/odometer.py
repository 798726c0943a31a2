"""From a printed counter to a step that rises through the whole run."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field

from runtop.parsers.text.limits import MAX_STEP

_EPOCHS_REMEMBERED = 64
_FAR_INTERVALS = 8


class Turn(Enum):
    ONWARD = auto()
    NEXT_EPOCH = auto()
    RESUMED = auto()
    AFRESH = auto()


class Reading(NamedTuple):
    """What one line's counters say. The epoch may come from an earlier line."""

    counter: float
    total: float | None = None
    epoch: float | None = None
    has_own_epoch: bool = False

    def __deepcopy__(self, memo: object) -> "Reading":
        return self


class Odometer(Struct):
    counts_batches: bool = False  # it may start again with each epoch, even where no epoch is printed
    is_bar: bool = False
    first: Reading | None = None
    last: Reading | None = None
    base: float = 0  # the steps of the epochs before this one
    interval: float = 0
    spans_epochs: bool = False  # it was seen to go on counting as an epoch ended
    epochs_outlasted: int = 0  # times that it rose past a heading
    stood_still: bool = False  # two lines in a row had the same counters
    bases: dict[float, float] = field(default_factory=dict)

    def turn(self, now: Reading, *, interrupted: bool = False) -> Turn:
        """`interrupted` says that the job ended or printed its opening lines again."""
        first, last = self.first, self.last
        if first is None or last is None:
            return Turn.ONWARD
        knows_epochs = now.has_own_epoch or (last.epoch is not None and not self.spans_epochs)
        change = self._epochs_since(now, last)
        if now.epoch is not None and last.epoch is None:
            # The first to be named may be another loop's, such as the games of a closing test.
            change = float(now.epoch <= 2 or now.has_own_epoch or self.counts_batches or bool(now.total))
        if self.is_bar and change > 0 and now.counter == last.counter == 0 and not last.has_own_epoch:
            return Turn.ONWARD  # it was drawn once before it was given its epoch
        if change > 0 and not self.spans_epochs and (knows_epochs or not interrupted):
            repeats_first = now.counter == last.counter == first.counter and last.epoch is not None
            repeats_first &= not (self.is_bar and now.counter * 2 < (now.total or 0))  # merely drawn again
            skips_epochs = change > 1 and self.counts_batches and now.total
            skips_epochs = skips_epochs and not self._is_the_same_bar(now, last)
            if now.counter < last.counter or self.base or repeats_first or skips_epochs:
                return Turn.NEXT_EPOCH
        if interrupted and now.counter == last.counter == first.counter and change == 0 and not self.base:
            return Turn.AFRESH  # the launch before got no further than its first line
        if now.counter >= last.counter and not (change < 0 and (now.has_own_epoch or self.base)):
            return Turn.ONWARD
        if change == 0 and not now.has_own_epoch and not interrupted and self._completed_a_pass(now, last):
            return Turn.NEXT_EPOCH
        slack = (now.total or 0) / 50 if self.is_bar else 0  # a fast bar skips its first counts
        if first.counter == 0 and last.counter > _FAR_INTERVALS * self.interval:
            slack = max(slack, self.interval)  # and some launches leave out step 0
        later_epoch = now.epoch is not None and now.epoch > max(first.epoch or 0, not now.has_own_epoch)
        if change < 0 and now.total != last.total:
            slack = now.counter  # other data, or another batch size
        # Where the lines come at uneven steps, the first need not come at the same one.
        is_early = (
            now.counter <= max(first.counter, slack) or now.counter < 1.5 * first.counter < last.counter / 4
        )
        is_start = is_early and not (later_epoch and knows_epochs)
        return Turn.AFRESH if is_start else Turn.RESUMED

    def advance(self, now: Reading, turn: Turn) -> int:
        last = self.last
        if last is None:
            self.first = now
        elif turn is Turn.ONWARD:
            self.stood_still |= now == last
            if now.counter > last.counter:
                self.interval = now.counter - last.counter
                is_midway = self.epochs_outlasted or last.counter * 2 < (last.total or 0)
                self.epochs_outlasted += bool(is_midway) and self._epochs_since(now, last) > 0
                self.spans_epochs |= self._outlasted_an_epoch(now, last)
        elif turn is Turn.NEXT_EPOCH:
            self._begin_epoch(now, last)
        elif now.epoch is not None and self.base:
            self.base = self.bases.get(
                now.epoch, max(0, self.base + self._epochs_since(now, last) * (last.total or 0))
            )
        self.epochs_outlasted *= turn is Turn.ONWARD
        self.last, self.base = now, min(self.base, MAX_STEP)
        return int(self.base + now.counter)

    def total_steps(self, epochs: float | None) -> int | None:
        """How many steps the whole run has, given its number of epochs."""
        if self.first is None or self.last is None or not self.last.total:
            return None
        _, total, epoch, _ = self.last
        assert total
        if self.spans_epochs or not (self.base or (self.counts_batches and epoch is not None)):
            return int(total)
        if epoch is None or not epochs:
            return None
        return int(self.base + total * max(1, epochs - epoch + (self.first.epoch != 0)))

    def _is_the_same_bar(self, now: Reading, last: Reading) -> bool:
        """Near its end, it could as well be the last redraw of each epoch's."""
        return self.is_bar and now.total == last.total and last.counter < now.counter < (now.total or 0) / 2

    def _outlasted_an_epoch(self, now: Reading, last: Reading) -> bool:
        """A heading from another stream may come a little late, but not two epochs late."""
        epochs = self._epochs_since(now, last)
        is_two_late = self.epochs_outlasted > 1 or (epochs > 1 and self._is_the_same_bar(now, last))
        is_sure = now.has_own_epoch or not self.counts_batches or is_two_late
        return epochs > 0 and is_sure and not self.base

    def _completed_a_pass(self, now: Reading, last: Reading) -> bool:
        if not (self.counts_batches or self.base) or self.spans_epochs:
            return False
        if last.total:
            return last.counter + max(2 * self.interval, last.total / 5) >= last.total > 2 * now.counter - 1
        return self.first is not None and now.counter <= self.first.counter

    def _begin_epoch(self, now: Reading, last: Reading) -> None:
        if last.epoch is not None:
            self.bases.setdefault(last.epoch, self.base)
            if len(self.bases) > _EPOCHS_REMEMBERED:
                del self.bases[next(iter(self.bases))]
        # Some count samples against a total of batches.
        has_total = last.total is not None and last.total >= last.counter
        length = last.total if has_total else last.counter + (now.counter == 0) * max(1, self.interval)
        if now.counter == 0 and last.counter == last.total and not self.is_bar:
            length = last.counter + 1  # the total is the last index
        self.base += (length or 1) * max(1, self._epochs_since(now, last))

    @staticmethod
    def _epochs_since(now: Reading, last: Reading) -> float:
        return 0 if now.epoch is None or last.epoch is None else now.epoch - last.epoch
