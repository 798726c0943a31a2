"""Values under a line such as `Validation:` are an evaluation's, though their own names do not say so."""

from functools import lru_cache

from msgspec.structs import replace

from runtop.model.roles import role_of
from runtop.parsers.text.following.line_roles import has_an_exploration_rate, has_an_objective, roles_in
from runtop.parsers.text.following.pace import Pace
from runtop.parsers.text.following.run import Run
from runtop.parsers.text.following.same_words import AfterABar, EvaluationTitles
from runtop.parsers.text.following.single_lines import is_a_heading_with_a_value
from runtop.parsers.text.following.stream import Key, Stream, key_of
from runtop.parsers.text.reading.naming import held_out, scope_in
from runtop.parsers.text.template import BATCH, BEST, Counter, Row, Template, Weight

_NEAR_LINES, _DATED_LINES, _PAST_CHATTER = 2, 6, 8
_MOST_TEST_EPISODES = 1000
_HEADINGS = ("summary", "results", "metrics")


class Announcements:
    def __init__(self) -> None:
        self._scope = self._data_set = ""
        self._is_a_heading = False
        self._named_its_value = False  # as `val loss:` does, which stands on the next line
        self._line = self._beats = 0
        self._played: float | None = None  # the last episode under it
        self._epoch: float | None = None  # training would go on under the next one's heading
        self._taken: set[Key] = set()  # a kind of line that comes again is training's
        self._always_under: dict[Key, str] = {}
        self._title = ""
        self._titles = EvaluationTitles()
        self.after_a_bar = AfterABar()
        self._batch: Row | None = None  # the newest of an evaluation's
        self._dated: Row | None = None  # as `evaluating at step 500` is

    def note(self, row: Row, pace: Pace) -> None:
        if row.template.label == BEST and self._scope and not self._taken:
            self._line = row.line  # a remark on the evaluation that has just been announced
            return
        step = row.template.step
        counts_batches = self._dated and self._dated.template == row.template and pace.beats == self._beats
        if step and step.name != BATCH and step.total is None and not counts_batches:
            self._dated = row
        self._scope = BEST if row.template.label == BEST else scope_in(row.template.label)
        self._line, self._beats, self._named_its_value = row.line, pace.beats, row.template.may_wrap
        self._is_a_heading = row.template.kind == "heading" or row.template.label.endswith(_HEADINGS)
        self._title, self._played = row.template.title, None
        self._taken, self._epoch, self._data_set = set(), pace.epoch, row.template.caption

    def forget(self) -> None:
        self._scope = ""
        self.after_a_bar.forget()

    def skip_past(self, heading: Row, pace: Pace) -> bool:
        """Whether it is the epoch's heading again, which the announcement then reaches past."""
        is_next = self._scope in ("val", "test") and heading.line == self._line + 1 and self._is_a_heading
        goes_on = is_next and heading.position() == [pace.epoch] and self._epoch == pace.epoch
        self._line += goes_on
        return goes_on

    def tell_of_a_recap(self, row: Row, run: Run) -> bool:
        """As `best iteration:` does above a line that is not training's next."""
        if self._scope != BEST or row.line - self._line > 1 or not row.template.is_counted:
            return False
        stream = run.streams.admitted_for(row.template)
        if not (stream and stream.first and stream.last):
            return False
        *epoch, count = stream.last.position()
        return stream.first.position() < row.position() < [*epoch, count + stream.odometer.interval]

    def applied_to(self, row: Row, run: Run) -> Row:
        template = row.template
        if self._scope and template.is_evaluation and row.line == self._line + 1 and self._named_its_value:
            self._line = row.line
            return row
        if template.is_evaluation and template.step and template.step.name == BATCH:
            self._scope, self._batch = "", row
        elif self._batch and _sums_up(row, self._batch):
            return replace(row, template=_held_out(template, "val") or template)
        if self._scope and is_a_heading_with_a_value(template) and self.skip_past(row, run.pace):
            return replace(row, template=_held_out(template, self._scope) or template)
        follows_its_bar = not template.is_counted and self.after_a_bar.take(row)
        if follows_its_bar and not self._scope:
            return replace(row, template=_held_out(template, "val") or template)
        row = self._under_announcement(row, run) if self._scope else self._as_before(row, run)
        return self._with_its_step(row, run.pace.pacer) if self._dated else row

    def _with_its_step(self, row: Row, pacer: Stream | None) -> Row:
        """Where the step of the last line of training would not do."""
        dated, template = self._dated, row.template
        counter = dated.template.step if dated and row.line - dated.line <= _DATED_LINES else None
        if not (dated and counter and template.is_evaluation) or template.is_counted:
            return row
        is_all_there_is = pacer.key.is_evaluation if pacer else dated.count(counter) > 1
        if not (is_all_there_is or counter.name.startswith(("global", "total"))):
            return row
        template = replace(template, step=Counter(counter.name, len(row.values)))
        return replace(row, template=template, values=[*row.values, dated.count(counter)])

    def _as_before(self, row: Row, run: Run) -> Row:
        """Scores that have only ever been an evaluation's still are, the once that it is not announced."""
        key = key_of(row.template)
        scope = self._always_under.get(key)
        if (
            scope is None
            or run.streams.has_seen(key)
            or run.pace.pacer is None
            or run.pace.pacer.key.is_evaluation
        ):
            return row
        return replace(row, template=_held_out(row.template, scope) or row.template)

    def _under_announcement(self, row: Row, run: Run) -> Row:
        template = None
        if self._is_under(row, run):
            title = "" if self._data_set else self._titles.take(self._title, self._scope, row, run.pace)
            template = _held_out(row.template, self._scope, self._data_set, title)
        if template is None:
            self._scope = ""
            return row
        self._line = row.line
        self._taken.add(key_of(row.template))
        if (episode := _episode_of(row.template)) and (self._played is not None or row.count(episode) <= 1):
            self._played = row.count(episode)
        is_habitual = self._scope != BEST and run.streams.has_seen(key_of(template))
        if is_habitual and "loss" not in roles_in(row.template):
            self._always_under[key_of(row.template)] = self._scope
        return replace(row, template=template)

    def _is_under(self, row: Row, run: Run) -> bool:
        template, pace = row.template, run.pace
        if self._scope == BEST and not run.streams.has_had_since_the_last_beat(key_of(template)):
            return False
        is_near = row.line - self._line <= _NEAR_LINES
        if is_near and (self._counts_its_own_batches(row, run) or self._is_a_test_episode(row, pace)):
            return True
        is_in_its_epoch = pace.epoch is not None and pace.epoch == self._epoch
        reach = self._reach(template, pace.pacer, is_in_its_epoch=is_in_its_epoch)
        if (
            row.line - self._line > reach
            or (pace.beats != self._beats and not (pace.pacer and pace.pacer.key.is_evaluation))
            or key_of(template) in self._taken
        ):
            return False
        if template.step:  # training would have moved on
            return self._is_a_heading and row.count(template.step) == pace.step
        if template.epoch:  # training has had its say about this one
            stream = run.streams.admitted_for(template)
            last = stream.last if stream and not stream.repeats else None
            return (
                last is not None
                and last.template == template
                and last.count(template.epoch) == row.count(template.epoch)
            )
        is_like_training = template.weight is Weight.STRONG and run.streams.has_seen(key_of(template))
        return self._is_a_heading or not is_like_training or is_in_its_epoch

    def _reach(self, template: Template, pacer: Stream | None, *, is_in_its_epoch: bool) -> int:
        """In lines. It is long only for training's own words: others would be renamed midway."""
        if self._taken:
            return _NEAR_LINES
        if is_in_its_epoch and pacer and key_of(template) == pacer.key and has_an_objective(template):
            return _PAST_CHATTER
        return _NEAR_LINES + self._is_a_heading

    def _is_a_test_episode(self, row: Row, pace: Pace) -> bool:
        """They count from the first, though training is under way and would have another to come."""
        counter, training = _episode_of(row.template), pace.pacer and pace.pacer.last
        if not (counter and training) or row.template.epoch or pace.beats != self._beats:
            return False
        explores = has_an_exploration_rate(row.template)
        if explores or "loss" in roles_in(row.template):
            return False
        if self._played is None:
            return row.count(counter) <= 1 and pace.beats > 2 and not self._taken
        resumes = row.template == training.template and row.count(counter) == training.count(counter) + 1
        return row.count(counter) == self._played + 1 <= _MOST_TEST_EPISODES and not resumes

    def _counts_its_own_batches(self, row: Row, run: Run) -> bool:
        """Where training counts none, or in the words of training, which has gone further in this epoch."""
        template, pacer = row.template, run.pace.pacer
        stream = run.streams.admitted_for(template)
        if template.step and template.step.name == BATCH and not (stream or template.epoch):
            counts_epochs = pacer and not (pacer.key.counter or pacer.key.is_evaluation)
            return bool(counts_epochs) and run.pace.epoch == self._epoch is not None
        if not (stream and stream.last and template.epoch and template.step and template.step.name == BATCH):
            return False
        *epoch, batch = row.position()
        *reached, last = stream.last.position()
        return epoch == reached and batch < last and run.pace.beats == self._beats


def _episode_of(template: Template) -> Counter | None:
    counter = template.episode or template.step
    return counter if counter and counter.name.startswith("episode") else None


def _sums_up(row: Row, batch: Row) -> bool:
    """Scores alone, right under an evaluation's last batch."""
    template = row.template
    if row.line - batch.line > _NEAR_LINES or template.step or template.epoch:
        return False
    return all(role_of(field.name) == "accuracy" for field in template.fields)


@lru_cache(maxsize=256)
def _held_out(template: Template, scope: str, data_set: str = "", title: str = "") -> Template | None:
    names = " ".join([template.label, *(field.name for field in template.fields)])
    if template.kind != "values" or scope_in(names):
        return None
    if scope == BEST and (template.is_counted or has_an_objective(template)):
        return None
    fields = tuple(field._replace(name=held_out(field.name, scope)) for field in template.fields)
    if fields and fields == template.fields:
        return None  # a learning rate
    template = replace(
        template, fields=fields, label=f"{template.label} {data_set or title}".strip(), title=title
    )
    if counter := _episode_of(template):
        template = replace(template, step=counter._replace(name=BATCH, total=None), episode=None)
    return replace(template, is_evaluation=True)
