"""One rank that is slower than the others, or has gone silent while they carry on."""

from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from runtop.alerts.arrays import median, streaks
from runtop.alerts.blocks import BlockRule
from runtop.alerts.case import Case
from runtop.alerts.incident import Incident, place_of
from runtop.alerts.rule import Subject
from runtop.alerts.rules.gaps import Gaps
from runtop.model.alert_settings import AlertSettings
from runtop.model.batch import Floats, Place, Points
from runtop.model.formatting import format_value

_BLOCKS_KEPT = 128
_LASTING = 3  # blocks
_RECENT_POINTS = 12  # in each of the small blocks that stand for the unfinished one
_FEWEST_POINTS = 5  # many scripts print from every rank for a step or two only
_LINES_BEHIND = 20
_SILENT_SECONDS = 60.0


class SlowRank(BlockRule):
    most_metrics = 2
    smallest_block = 4
    largest_block = 512

    @classmethod
    def applies_to(cls, subject: Subject, settings: AlertSettings) -> bool:
        return subject.rank is not None and subject.role in ("throughput", "step_time")

    @property
    def look_back(self) -> int:
        return 64

    def forget(self) -> None:
        super().forget()
        self._places: deque[Place] = deque(maxlen=_BLOCKS_KEPT)
        self._levels: deque[float] = deque(maxlen=_BLOCKS_KEPT)

    def learn(self, seen: Points, stop: int) -> None:
        start = stop - min(self.block_size, self.look_back)
        self._places.append(place_of(seen, start))
        self._levels.append(median(seen.values[start:stop]))

    def _course(self) -> tuple[list[Place], list[float]]:
        """Each block's level. Those of a long run are long, so its newest points stand for themselves."""
        places, levels, tail = list(self._places), list(self._levels), self.tail
        if tail and self.block_size > _RECENT_POINTS:
            starts = range(len(tail) - _LASTING * _RECENT_POINTS, len(tail), _RECENT_POINTS)
            while places and (places[-1].step or 0) >= tail.steps[starts[0]]:
                del places[-1], levels[-1]
            places += [place_of(tail, start) for start in starts]
            levels += [median(tail.values[start : start + _RECENT_POINTS]) for start in starts]
        return places, levels

    @classmethod
    def report(cls, case: Case) -> Iterator[Incident]:
        by_metric: dict[str, dict[int | None, SlowRank]] = defaultdict(dict)
        for rule in case.rules(cls):
            if len(rule._levels) >= _LASTING:
                by_metric[rule.subject.key].setdefault(rule.subject.rank, rule)
        ranks = list(max(by_metric.values(), key=len, default={}).values())
        if len(ranks) < 2:
            return
        courses = [rule._course() for rule in ranks]
        own_steps = [np.array([place.step or 0 for place in places], float) for places, _ in courses]
        behind, ahead = (pick(own_steps, key=lambda each: each[-1]) for pick in (min, max))
        steps = np.concatenate((behind, ahead[ahead > behind[-1]]))
        levels = np.array(
            [
                np.interp(steps, own, course[1], np.nan, np.nan)
                for own, course in zip(own_steps, courses, strict=True)
            ]
        )
        speeds = levels if ranks[0].subject.role == "throughput" else 1 / levels
        # The faster of the middle two, so that of two ranks the slow one is judged by the other.
        known = np.count_nonzero(~np.isnan(speeds), axis=0)
        typical = np.sort(speeds, axis=0)[known // 2, np.arange(len(steps))]
        for rule, (places, _), speed in zip(ranks, courses, speeds, strict=True):
            shared = ~np.isnan(speed / typical) & (known > 1)
            yield from rule._lagging(places, steps[shared], speed[shared], typical[shared])

    def _lagging(
        self, places: list[Place], steps: Floats, speeds: Floats, typical: Floats
    ) -> Iterator[Incident]:
        share, allowed = speeds / typical, self.settings.straggler_percent / 100
        onsets = np.flatnonzero(streaks(share < 1 - allowed) == _LASTING)
        if not len(onsets):
            return
        ends = np.flatnonzero(streaks(share > 1 - allowed / 2) == _LASTING)
        last = int(onsets[-1])
        first = int(onsets[onsets > ends[ends < last].max(initial=-1)][0]) + 1 - _LASTING
        slow = first + np.flatnonzero(share[first:] < 1 - allowed)
        own, others = median(speeds[slow]), median(typical[slow])
        percent = round(100 * (1 - own / others))
        subject = self.subject
        if subject.role == "step_time":
            own, others = 1 / own, 1 / others
        place = min(places, key=lambda place: abs((place.step or 0) - steps[first]))
        incident = Incident(
            "straggler",
            "warning",
            place,
            f"Rank {subject.rank} is {percent}% slower than the rest",
            f"{subject.metric} {format_value(own)}, others {format_value(others)}",
            {"value": own, "others": others, "percent": percent},
            subject.metric,
            subject.file,
            topic=f"rank {subject.rank}",
        )
        later = ends[ends > last]
        yield replace(incident, active=False, until=int(steps[later[0]])) if len(later) else incident


def silent_ranks(case: Case) -> Iterator[Incident]:
    ranks = {rank: each for rank, each in case.ranks.items() if each.count >= _FEWEST_POINTS}
    if len(ranks) < 2:
        return
    leader = max(ranks.values(), key=lambda each: each.place.step or 0)
    pace = Gaps.leading(case)
    allowed = max(_SILENT_SECONDS, case.settings.stall_factor * ((pace and pace.usual) or 0))
    written = case.context.written_at
    for rank, last in ranks.items():
        behind = (leader.place.step or 0) - (last.place.step or 0)
        far_behind = behind >= _LINES_BEHIND * leader.stride
        if last.file != leader.file and last.file in written and leader.file in written:
            # Files are buffered and read one by one, so being behind proves nothing by itself.
            quiet_for = written[leader.file] - written[last.file]
            silent = behind >= 3 * leader.stride and quiet_for > (case.settings.stall_after or allowed)
            # Lines with stamps come from loggers, which do not buffer.
            has_settled = last.place.time is not None and case.context.silent_for > allowed
            silent |= far_behind and (has_settled or not case.may_be_live)
        else:
            silent = far_behind
        if silent:
            yield Incident(
                "straggler",
                "warning",
                last.place,
                f"Rank {rank} silent since step {last.place.step}",
                f"others are at step {leader.place.step}",
                {"last_good_step": last.place.step, "others_step": leader.place.step},
                file=last.file,
                topic=f"rank {rank}",
            )
