"""Epochs that begin again for each task or round are counted on, since one model goes through them all."""

from functools import lru_cache

from msgspec import Struct, field
from msgspec.structs import replace

from runtop.model.roles import role_of
from runtop.parsers.text.template import BATCH, FRACTION, NUMBER, Counter, Field, Row, Template

_EPOCH = "epoch"
_MOST_EPOCHS_OF_A_ROUND = 20  # longer ones are rather repeats of an experiment
_MOST_EPOCHS_OF_AN_UNNAMED_ROUND = 5
_FALL_OF_A_TRAINED_MODEL, _NOISE = 0.75, 1.1
_MOST_HELD = 50


class _Launch(Struct):
    first: float  # count
    reached: float
    total: float | None = None
    is_summed_up: bool = False  # the newest line was of its stage's last epoch, and counted nothing else
    before: float = 0  # the count of the earlier stages
    first_loss: float | None = None
    last_loss: float = 0

    @property
    def may_go_on_unannounced(self) -> bool:
        is_short = self.reached == self.total and self.reached <= _MOST_EPOCHS_OF_AN_UNNAMED_ROUND
        return is_short and self._is_trained(self.last_loss)

    def is_carried_on_by(self, loss: float) -> bool:
        return self._is_trained(loss) and bool(self.before or loss < self.last_loss * _NOISE)

    def _is_trained(self, loss: float) -> bool:
        return self.first_loss is not None and 0 <= loss < self.first_loss * _FALL_OF_A_TRAINED_MODEL


class Stages(Struct):
    held: list[Row] = field(default_factory=list)  # from an unannounced restart up to its first loss
    _numbers: dict[str, float] = field(default_factory=dict)  # the newest of each kind of stage
    _advanced: set[str] = field(default_factory=set)  # those that went on while the count stood
    _counting: str = ""  # epochs, or in a log that has none the first counter of steps
    _launch: _Launch | None = None
    _was_reopened: bool = False

    @property
    def has_counted(self) -> bool:
        return bool(self._launch and self._launch.before)

    def can_pass_over(self, last_rows: list[Row]) -> bool:
        """Whether the last of some lines that count onward tell all that they do."""
        is_busy = self.has_counted or self._advanced or self.held
        return not (is_busy or any(row.template.stages for row in last_rows))

    def take(self, row: Row) -> list[Row]:
        """The lines that can be passed on now, with their counts raised."""
        if self.held or self._begins_again_unannounced(row):
            self.held.append(row)
            if (loss := _loss_in(row.template)) and self._launch:
                if self._launch.is_carried_on_by(row.value(loss)):
                    self._advanced.add("round")
            elif len(self.held) < _MOST_HELD:
                return []
            return self.release()
        return [self._counted_on(row)]

    def release(self) -> list[Row]:
        held, self.held = self.held, []
        return list(map(self._counted_on, held))

    def _begins_again_unannounced(self, row: Row) -> bool:
        epoch, launch = row.template.epoch, self._launch
        if not (epoch and launch) or self._was_reopened or not launch.may_go_on_unannounced:
            return False
        is_training = not (row.template.is_aside or row.template.is_evaluation)
        return is_training and row.count(epoch) == launch.first < launch.reached == row.total(epoch)

    def _counted_on(self, row: Row) -> Row:
        template = row.template
        if template.kind == "opening":
            self._was_reopened = True
        elif template.stages and not template.is_aside:
            self._note_stages(row)
        counter = self._counter_of(template)
        if counter and not template.is_aside and (template.weight or not template.fields):
            self._note_count(row, counter)
        if (launch := self._launch) is None:
            return row
        if launch.total and launch.total <= _MOST_EPOCHS_OF_AN_UNNAMED_ROUND and (loss := _loss_in(template)):
            launch.last_loss = row.value(loss)
            launch.first_loss = launch.first_loss or launch.last_loss
        if not (counter and launch.before):
            return row
        values = list(row.values)
        for slot in (counter.slot, counter.total):
            if slot is not None:
                values[slot] += launch.before
        return replace(row, values=values)

    def _note_stages(self, row: Row) -> None:
        for stage in row.template.stages:
            number, earlier = row.count(stage), self._numbers.get(stage.name)
            self._numbers[stage.name] = number
            if earlier is None or number == earlier:
                continue
            if number > earlier or stage.name == "client":
                self._advanced.add(stage.name)
            elif stage.name == "task" or (stage.name == "round" and "task" not in self._numbers):
                self._advanced, self._launch = set(), None

    def _counter_of(self, template: Template) -> Counter | None:
        epoch, step = template.epoch, template.step
        if step and step.name == "round":
            return None  # the rounds are its steps
        if epoch:
            if self._counting != _EPOCH and not self.has_counted:
                self._counting, self._launch = _EPOCH, None
            return epoch if self._counting == _EPOCH and epoch.name != FRACTION else None
        if step and template.weight and step.scale == 1 and step.name not in (BATCH, NUMBER):
            self._counting = self._counting or step.name
        return step if step and step.name == self._counting else None

    def _note_count(self, row: Row, counter: Counter) -> None:
        count, total, launch = row.count(counter), row.total(counter), self._launch
        is_summed_up = count == total and not row.template.step
        if launch is None:
            launch = _Launch(count, count)
        elif is_summed_up and launch.is_summed_up and self._advanced and row.template.stages:
            launch.before += launch.reached  # some logs keep only the last epoch of each stage
        elif count <= max(launch.first, 1) and count <= launch.reached and self._goes_on(launch, count):
            launch.before += launch.reached + (count == 0)
        elif count == launch.reached or (count < launch.reached and row.template.is_evaluation):
            return
        elif count <= launch.first:
            launch = _Launch(count, count)
        launch.reached, launch.total, launch.is_summed_up = count, total or launch.total, is_summed_up
        self._launch, self._was_reopened = launch, False
        self._advanced.clear()

    def _goes_on(self, launch: _Launch, count: float) -> bool:
        if count == launch.reached != launch.first:
            return False
        is_short = self._counting == _EPOCH and launch.reached <= _MOST_EPOCHS_OF_A_ROUND
        is_a_round = is_short and not self._advanced.isdisjoint(("round", "client"))
        return "task" in self._advanced or is_a_round


@lru_cache(maxsize=256)
def _loss_in(template: Template) -> Field | None:
    losses = (field for field in template.fields if role_of(field.name, field.unit) == "loss")
    return None if template.is_aside or not template.weight else next(losses, None)
