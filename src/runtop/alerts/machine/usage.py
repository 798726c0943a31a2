"""How one run has used its GPUs: `gpu_idle`, and a fall in use that goes with a slowdown."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from runtop.alerts.arrays import mean_of
from runtop.alerts.machine import wording
from runtop.model.alert import Alert
from runtop.model.formatting import format_duration
from runtop.model.machine import Gpu

_IDLE_PERCENT = 2
_FALL_PERCENT = 20  # points of utilisation
_LEVEL_SAMPLES = 5  # a single reading may fall between two kernels
_STEADY_SAMPLES = 2  # are enough, after readings that never fell
_LEVEL_SECONDS = 10.0
_LEVELS_KEPT = 180


class _Record:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.idle_for = 0.0
        self._levels: deque[float] = deque(maxlen=_LEVELS_KEPT)
        self._level_due_in = 0.0

    def observe(self, gpu: Gpu, elapsed: float) -> None:
        self.idle_for = self.idle_for + elapsed if _is_idle(gpu) and _is_idle(self.gpu) else 0.0
        self.gpu = gpu
        self._level_due_in -= elapsed
        if self._level_due_in <= 0 and (level := _level(gpu)) is not None:
            self._levels.append(level)
            self._level_due_in = _LEVEL_SECONDS

    @property
    def usual(self) -> float | None:
        """The upper quartile, as the start of a slow stretch is among the levels too."""
        return sorted(self._levels)[len(self._levels) * 3 // 4] if self._levels else None

    def fallen_to(self, usual: float) -> float | None:
        level, low = _level(self.gpu), usual - _FALL_PERCENT
        if level is None:
            return None
        # An alert is told once, seconds after a sudden fall, when a mean would be half of each level.
        known = [use for use in self.gpu.history if use is not None]
        since = list(takewhile(lambda use: use <= low, reversed(known[-_LEVEL_SAMPLES:])))
        earlier = known[: len(known) - len(since)][-2 * _LEVEL_SAMPLES :]
        if len(since) >= _STEADY_SAMPLES and len(earlier) >= _LEVEL_SAMPLES and min(earlier) > low:
            return mean_of(since)
        return level if level <= low else None


class Usage:
    def __init__(self) -> None:
        self.records: dict[str, _Record] = {}  # by UUID

    def observe(self, gpus: Sequence[Gpu], elapsed: float) -> None:
        earlier, self.records = self.records, {}
        for gpu in gpus:
            record = self.records[gpu.uuid] = earlier.get(gpu.uuid) or _Record(gpu)
            record.observe(gpu, elapsed if gpu.uuid in earlier else 0.0)

    def alerts(self, idle_after: float, now: float) -> Iterator[Alert]:
        idle = [record for record in self.records.values() if record.idle_for >= idle_after]
        if not idle:
            return
        gpus = [record.gpu for record in idle]
        seconds = min(record.idle_for for record in idle)
        yield Alert(
            key="gpu_idle",
            kind="gpu_idle",
            severity="warning",
            active=True,
            message=f"{wording.named(gpus)} idle for {format_duration(seconds)}",
            time=now - seconds,
            detail=f"the run holds {len(self.records)} and has no work on {len(idle)}",
            evidence={"host": gpus[0].host, "gpus": ",".join(gpu.uuid for gpu in gpus)},
        )

    def usual(self) -> dict[str, float]:
        return {uuid: usual for uuid, record in self.records.items() if (usual := record.usual) is not None}

    def fall_in_words(self, usual: Mapping[str, float]) -> str | None:
        fallen = [
            (record.gpu, (usual[uuid], level))
            for uuid, record in self.records.items()
            if uuid in usual and (level := record.fallen_to(usual[uuid])) is not None
        ]
        if not fallen:
            return None
        before, now = (mean_of([fall[end] for _, fall in fallen]) for end in (0, 1))
        which = wording.named([gpu for gpu, _ in fallen])
        subject = "GPU use" if len(fallen) == len(self.records) else f"use of {which}"
        return f"{subject} fell from {before:.0f}% to {now:.0f}%"


def _is_idle(gpu: Gpu) -> bool:
    return not gpu.stale and gpu.utilization is not None and gpu.utilization <= _IDLE_PERCENT


def _level(gpu: Gpu) -> float | None:
    known = [use for use in gpu.history[-_LEVEL_SAMPLES:] if use is not None]
    return mean_of(known) if known and not gpu.stale and not gpu.lost else None
