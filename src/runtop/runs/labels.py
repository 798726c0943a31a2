"""Give each metric its final name, role and rank."""

from fnmatch import fnmatchcase

from msgspec.structs import replace

from runtop.model.batch import Batch, Format, Points
from runtop.model.config import Config, MetricSetting
from runtop.model.kinds import Role
from runtop.model.roles import role_of
from runtop.model.words import is_training, is_validation
from runtop.runs.origin import Exists, Origin, placed, scalars_group

MOST_METRICS = 5000


class Labeller:
    """Labels the batches of one file."""

    def __init__(self, origin: Origin, kind: Format, config: Config, exists: Exists) -> None:
        self.origin = placed(origin, kind, exists)
        self._exists = exists
        self.chosen_loss: str | None = None  # the metric that the configuration makes the main loss
        self.with_set_roles: set[str] = set()  # by the configuration
        self._kind = kind
        self._settings = config.metrics
        self._labels: dict[str, tuple[str, Role | None] | None] = {}
        self._said_full = False

    def label(self, batch: Batch) -> Batch:
        if batch.points and not self._labels:
            # The other ranks' files may not have been there when this one was opened; by now they are.
            self.origin = placed(self.origin, self._kind, self._exists)
        points = [labelled for points in batch.points if (labelled := self._label_points(points))]
        batch = replace(batch, points=points)
        if self.origin.rank is not None:
            batch.notices = [
                replace(notice, place=replace(notice.place, rank=self.origin.rank))
                if notice.place.rank is None
                else notice
                for notice in batch.notices
            ]
        if len(self._labels) >= MOST_METRICS and not self._said_full:
            self._said_full = True
            batch.problems = [*batch.problems, f"only the first {MOST_METRICS:,} metrics are kept"]
        return batch

    def _label_points(self, points: Points) -> Points | None:
        known = self._labels.get(points.metric)
        is_new = points.metric not in self._labels and len(self._labels) < MOST_METRICS
        # A file's first run may have been too short to show a role.
        if is_new or (points.role and known and known[1] is None):
            self._labels[points.metric] = self._name_and_role(points)
        label = self._labels.get(points.metric)
        if label is None:
            return None
        rank = self.origin.rank if points.rank is None else points.rank
        name, role = label
        columns = points.steps, points.values, points.times, points.offsets, points.lines
        return Points(name, *columns, points.unit, rank, role, points.derived_steps, points.from_bar)

    def _name_and_role(self, points: Points) -> tuple[str, Role | None] | None:
        name = points.metric
        if self._kind is Format.TENSORBOARD and (group := scalars_group(self.origin, name)):
            self.origin = replace(self.origin, family=group[0])
            name = f"{name}/{group[1]}"
        elif not is_validation(name):
            name = self.origin.prefix + name
        setting = self._setting_for(name)
        if setting.hide:
            return None
        name = setting.rename or name
        if setting.role is None:
            role = points.role or role_of(name, points.unit)
            is_held_out = role == "loss" and self.origin.is_named_for_validation and not is_training(name)
            return name, "val_loss" if is_held_out else role
        self.with_set_roles.add(name)
        if setting.role == "loss":
            self.chosen_loss = self.chosen_loss or name
        return name, None if setting.role == "none" else setting.role

    def _setting_for(self, name: str) -> MetricSetting:
        matches = (setting for glob, setting in self._settings.items() if fnmatchcase(name, glob))
        return self._settings.get(name) or next(matches, MetricSetting())
