"""All the GPUs of this machine, each read on its own thread so that one that hangs holds up no other."""

import time
from collections import deque
from typing import TYPE_CHECKING

from msgspec.structs import replace

from runtop.gpu.errand import Errand
from runtop.model.machine import Gpu

if TYPE_CHECKING:
    from runtop.gpu.nvml import Device

HISTORY = 60  # samples
PATIENCE = 1.5  # seconds for a reading, after which the last one is shown as stale
OPEN_PATIENCE = 3.0  # without persistence mode the driver wakes each GPU first
_REOPEN_SECONDS = 60.0
_NO_DRIVER = "no NVIDIA driver"


class Devices:
    def __init__(self, host: str) -> None:
        self._opening = Errand(lambda: _open(host))
        self._open_due = 0.0
        self._watched: list[_Watched] = []

    def read(self) -> tuple[tuple[Gpu, ...], str]:
        """The GPUs, or none and a few words on why."""
        if not self._watched:
            opened = self._try_opening()
            if isinstance(opened, str):
                return (), opened
            self._watched = [_Watched(device) for device in opened]
        for watched in self._watched:
            watched.errand.begin()
        gpus = tuple(gpu for watched in self._watched if (gpu := watched.collect()))
        return gpus, "" if gpus else "no permission to read the GPUs"

    def _try_opening(self) -> "list[Device] | str":
        if time.monotonic() >= self._open_due and not isinstance(self._opening.result, list):
            self._open_due = time.monotonic() + _REOPEN_SECONDS
            self._opening.begin()
        if not self._opening.returns_within(OPEN_PATIENCE):
            return "NVIDIA driver not answering"
        return self._opening.result or "NVML failed"


class _Watched:
    def __init__(self, device: "Device") -> None:
        self.errand = Errand(device.read)
        self._device = device
        self._history: deque[int | None] = deque(maxlen=HISTORY)

    def collect(self) -> Gpu | None:
        stale = not self.errand.returns_within(PATIENCE)
        gpu = self.errand.result or (self._device.blank() if stale else None)
        if gpu is None:
            return None
        self._history.append(None if stale else gpu.utilization)
        return replace(gpu, history=tuple(self._history), stale=stale)


def _open(host: str) -> "list[Device] | str":
    import ctypes

    try:
        ctypes.CDLL("libnvidia-ml.so.1")  # without it, importing the binding would be a waste
    except OSError:
        return _NO_DRIVER
    from runtop.gpu import nvml

    return nvml.open_devices(host)
