"""One reading of this machine, and whether it differs enough from another to be worth a redraw."""

import os
import socket

from runtop.gpu.devices import Devices
from runtop.gpu.errand import Errand
from runtop.model.machine import Gpu, Host

_DISK_PATIENCE = 0.5  # seconds; the logs are often on a network mount


class HostReader:
    def __init__(self, log_folder: str) -> None:
        self.name = socket.gethostname().partition(".")[0]
        self._devices = Devices(self.name)
        self._disk = Errand(lambda: os.statvfs(log_folder))
        self._first = True

    def read(self) -> Host:
        """Always call it on the same thread: psutil measures CPU use since that thread's last call."""
        import psutil

        self._disk.begin()
        gpus, note = self._devices.read()
        disk = self._disk.result if self._disk.returns_within(_DISK_PATIENCE) else None
        first, self._first = self._first, False
        try:
            cpu, memory = psutil.cpu_percent(), psutil.virtual_memory()
        except OSError:  # a sandbox without /proc
            return Host(self.name, gpus, note)
        return Host(
            name=self.name,
            gpus=gpus,
            gpu_note=note,
            cpu_percent=None if first else cpu,
            memory_used=memory.total - memory.available,
            memory_total=memory.total,
            disk_free=disk.f_bavail * disk.f_frsize if disk else None,
        )


def worth_redrawing(old: Host, new: Host) -> bool:
    return (
        (old.gpu_note, len(old.gpus)) != (new.gpu_note, len(new.gpus))
        or _moved(old.cpu_percent, new.cpu_percent, 10)
        or _moved(old.memory_used, new.memory_used, (new.memory_total or 0) / 50)
        or _moved(old.disk_free, new.disk_free, (new.disk_free or 0) / 50)
        or any(map(_gpu_changed, old.gpus, new.gpus))
    )


def _gpu_changed(old: Gpu, new: Gpu) -> bool:
    history = [use for use in (*old.history, *new.history) if use is not None]
    return (
        _condition(old) != _condition(new)
        or new.throttled  # the rule times it by the readings
        or _moved(min(history, default=None), max(history, default=None), 2)  # so the sparkline moves
        or _moved(old.utilization, new.utilization, 2)
        or _moved(old.memory_used, new.memory_used, (new.memory_total or 0) / 200)
        or _moved(old.temperature, new.temperature, 1)
        or _moved(old.power, new.power, 10)
        or _moved(old.sm_clock, new.sm_clock, 50)
    )


def _condition(gpu: Gpu) -> tuple[object, ...]:
    pids = [process.pid for process in gpu.processes]
    return gpu.uuid, gpu.lost, gpu.stale, gpu.throttle_reasons, gpu.ecc_errors, pids


def _moved(old: float | None, new: float | None, slack: float) -> bool:
    return old != new if old is None or new is None else abs(new - old) > slack
