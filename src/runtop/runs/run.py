"""One job, as all its files tell it."""

import posixpath
from collections import defaultdict
from functools import cached_property

from runtop.model.batch import Format
from runtop.model.kinds import Fact, Role
from runtop.model.roles import choose_main_loss, series_key
from runtop.runs.merged import Holder, MergedSeries
from runtop.runs.track import Track

_ROLE_ORDER: tuple[Role | None, ...] = (
    "loss", "reward", "throughput", "step_time", "val_loss", "grad_norm", "lr", "accuracy", None,
)  # fmt: skip


class Run:
    """A view of its tracks that is worked out on demand; call `changed` when one of them has."""

    def __init__(self, run_id: str, name: str, tracks: list[Track], home: str | None) -> None:
        self.id = run_id
        self.home = home  # its folder, unless another run shares it
        self.name = name
        self.tracks = sorted(tracks, key=_most_exact_first)

    def changed(self) -> None:
        for cached in ("in_use", "by_rank", "metrics", "main_loss", "step"):
            self.__dict__.pop(cached, None)

    @cached_property
    def in_use(self) -> list[Track]:
        """Each checkpoint's state holds all the earlier ones', so only the furthest is used."""
        furthest: dict[str, Track] = {}
        for track in sorted((track for track in self.tracks if track.format is Format.JSON), key=_reach):
            furthest[track.origin.family] = track
        return [
            track for track in self.tracks if track.format is not Format.JSON or track in furthest.values()
        ]

    def earlier_attempts(self) -> list[Track]:
        """The tracks that a restart has left behind."""
        last_attempt = max(track.origin.attempt for track in self.tracks)
        return [
            track
            for index, track in enumerate(self.in_use)
            if (track.origin.rank is not None and track.origin.attempt < last_attempt)
            or any(
                later.continues(track) and track.series and track.series.keys() <= later.series.keys()
                for later in self.in_use[index + 1 :]
            )
        ]

    @cached_property
    def by_rank(self) -> dict[str, dict[int, list[Holder]]]:
        """Who holds each metric, by its key and then by rank."""
        holders: dict[str, dict[int, list[Holder]]] = defaultdict(lambda: defaultdict(list))
        for track in self.in_use:
            for series in track.all_series():
                key = series_key(series.name)
                if any(holder is track for holder, _ in holders[key].get(series.rank, ())):
                    key = f"={series.name}"  # two names in one file are two metrics, however alike
                holders[key][series.rank].append((track, series))
        return holders

    @cached_property
    def main_loss(self) -> str | None:
        charted = [ranks[min(ranks)][0][1] for ranks in self.by_rank.values()]
        counts = {series.name: len(series) for series in charted if series.role == "loss"}
        chosen = (track.chosen_loss for track in self.tracks if track.chosen_loss in counts)
        return next(chosen, None) or choose_main_loss(counts)

    @cached_property
    def metrics(self) -> dict[str, MergedSeries]:
        """By name, the most important first, each from the lowest rank that logs it."""
        merged = [self._merge(ranks[min(ranks)]) for ranks in self.by_rank.values()]
        merged.sort(
            key=lambda series: (_ROLE_ORDER.index(series.role), series.from_bar and series.role != "loss")
        )
        return {series.name: series for series in merged}

    def of_every_rank(self) -> list[tuple[int, MergedSeries]]:
        merged = [
            (rank, self._merge(holders)) for ranks in self.by_rank.values() for rank, holders in ranks.items()
        ]
        return sorted(merged, key=lambda pair: pair[0])

    def _merge(self, holders: list[Holder]) -> MergedSeries:
        best = holders[0][1]
        return MergedSeries(
            holders, None if best.role == "loss" and best.name != self.main_loss else best.role
        )

    def with_role(self, *roles: Role) -> MergedSeries | None:
        """The first metric with the first of these roles that the run has."""
        return next(
            (series for role in roles for series in self.metrics.values() if series.role == role), None
        )

    def headline(self, count: int) -> list[MergedSeries]:
        """Loss and speed, and then one metric of each other role before a second of any."""
        speed = self.with_role("throughput", "step_time")
        roles: tuple[Role, ...] = ("grad_norm", "val_loss", "lr", "accuracy")
        firsts = [self.with_role("loss"), self.with_role("reward"), speed, *map(self.with_role, roles)]
        return list(dict.fromkeys(filter(None, [*firsts, *self.metrics.values()])))[:count]

    @cached_property
    def step(self) -> int | None:
        leading = self.with_role("loss", "reward", "throughput", "step_time", "lr")
        series = [leading] if leading else self.metrics.values()
        steps = [int(recent.steps[-1]) for each in series if len(recent := each.recent())]
        behind = self.earlier_attempts() if len(self.tracks) > 1 else []
        steps += [track.step for track in self.in_use if track.step is not None and track not in behind]
        return max(steps, default=None)

    @property
    def total_steps(self) -> int | None:
        """A total that the steps have left well behind was a count of something else."""
        totals = (track.total_steps for track in self.in_use if track.total_steps)
        return next((total for total in totals if (self.step or 0) <= total * 1.02 + 1), None)

    @property
    def facts(self) -> dict[str, Fact]:
        facts: dict[str, Fact] = {}
        for track in self.in_use:
            facts = facts | track.facts | facts  # the better source's value and order
        return facts


def _most_exact_first(track: Track) -> tuple[object, ...]:
    origin = track.origin
    name = posixpath.basename(origin.location)
    is_console = track.format is Format.TEXT and not name.endswith((".json", ".jsonl"))
    return track.format, is_console, origin.rank or 0, origin.is_error_stream, origin.attempt, name


def _reach(track: Track) -> tuple[int, int]:
    last_steps = (int(recent.steps[-1]) for series in track.all_series() if len(recent := series.recent()))
    return max(last_steps, default=-1), len(track.facts)
