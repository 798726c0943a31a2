"""What is wrong with a machine's GPUs, whoever uses them: `gpu_lost` and `gpu_throttle`."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from runtop.alerts.machine import wording
from runtop.model.alert import Alert
from runtop.model.machine import Gpu

# A hot GPU goes in and out of throttling, so a spell lasts until it has been calm for a while.
_THROTTLED_SECONDS = 10.0
_CALM_SECONDS = 60.0


class _Spell(Struct):
    gpu: Gpu  # as last seen throttled
    throttled_for: float = 0.0
    calm_for: float = 0.0
    goes_on: bool = True


class Health:
    def __init__(self) -> None:
        self._spells: dict[str, _Spell] = {}
        self._gpus: Sequence[Gpu] = ()

    @property
    def throttled(self) -> list[Gpu]:
        lasting = (spell.gpu for spell in self._spells.values() if spell.throttled_for >= _THROTTLED_SECONDS)
        return sorted(lasting, key=lambda gpu: gpu.index)

    def observe(self, gpus: Sequence[Gpu], elapsed: float) -> None:
        for uuid, spell in list(self._spells.items()):
            if spell.goes_on:
                spell.throttled_for += elapsed
            else:
                spell.calm_for += elapsed
            spell.goes_on = False
            if spell.calm_for >= _CALM_SECONDS:
                del self._spells[uuid]
        for gpu in gpus:
            if gpu.throttled and not gpu.stale:
                # The first reading may be the only one, as it is for `check`.
                new = _Spell(gpu, 0.0 if self._gpus else _THROTTLED_SECONDS)
                spell = self._spells.setdefault(gpu.uuid, new)
                spell.gpu, spell.calm_for, spell.goes_on = gpu, 0.0, True
        self._gpus = gpus

    def alerts(self, now: float) -> Iterator[Alert]:
        for gpu in self._gpus:
            if gpu.lost:
                yield Alert(
                    key=f"gpu_lost {gpu.index}",
                    kind="gpu_lost",
                    severity="critical",
                    active=True,
                    message=f"GPU {gpu.index} is lost",
                    time=now,
                    detail="it has fallen off the bus or needs a reset; dmesg has the Xid error",
                    evidence={"host": gpu.host, "gpus": gpu.uuid},
                )
        if gpus := self.throttled:
            yield Alert(
                key="gpu_throttle",
                kind="gpu_throttle",
                severity="warning",
                active=True,
                message=wording.throttled(gpus),
                time=now,
                detail=_heat_and_clock(gpus),
                evidence={"host": gpus[0].host, "gpus": ",".join(gpu.uuid for gpu in gpus)},
            )


def _heat_and_clock(gpus: Sequence[Gpu]) -> str:
    hottest = max((gpu.temperature for gpu in gpus if gpu.temperature is not None), default=None)
    slowest = min((gpu.sm_clock for gpu in gpus if gpu.sm_clock is not None), default=None)
    readings = ((hottest, "°C"), (slowest, "MHz"))
    return ", ".join(f"{value} {unit}" for value, unit in readings if value is not None)
