"""The one gateway to NVML. A reading that the driver cannot give is None and costs no other."""

import functools
import time
from typing import Any

import psutil
import pynvml

from runtop.gpu import procfs
from runtop.model.machine import Gpu, GpuProcess

_SLOW_FIELD_SECONDS = 30.0  # limits, error counts and the MIG mode seldom change
_SCRAMBLED_PIDS = (0, 2**32 - 1)  # from early R535 drivers
_LOST = (pynvml.NVML_ERROR_GPU_IS_LOST, pynvml.NVML_ERROR_RESET_REQUIRED)
_INIT_FAILURES = {
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED: "NVIDIA driver not loaded",
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: "NVIDIA driver and library versions differ",
    pynvml.NVML_ERROR_NO_PERMISSION: "no permission to read the GPUs",
}
# Bits of nvmlClocksEventReasons: the words for each, and whether it is trouble.
_CLOCK_REASONS = (
    (0x60, "thermal", True),
    (0x80, "power brake", True),
    (0x08, "hardware slowdown", True),
    (0x04, "power cap", False),
    (0x02, "clock setting", False),
    (0x10, "sync boost", False),
)


class _GpuLostError(Exception):
    pass


def open_devices(host: str) -> list["Device"] | str:
    """The devices, or why there are none. This creates no CUDA context."""
    try:
        pynvml.nvmlInit()
        return [Device(host, index) for index in range(pynvml.nvmlDeviceGetCount())] or "no GPU"
    except pynvml.NVMLError as error:
        return _INIT_FAILURES.get(error.value) or f"NVML failed: {error}"


class Device:
    def __init__(self, host: str, index: int) -> None:
        self._host = host
        self._index = index
        self._handle: Any = None
        self._uuid = f"{host}-gpu{index}"  # until the driver gives one
        self._name: str | None = None
        self._slow_fields_due = 0.0
        self._power_limit: float | None = None
        self._ecc_errors: int | None = None
        self._mig = False

    def blank(self, *, lost: bool = False) -> Gpu:
        return Gpu(self._host, self._index, self._uuid, self._name, lost=lost)

    def read(self) -> Gpu | None:
        """None for a GPU that is not ours to see, such as another job's."""
        try:
            return self._read() if self._handle is not None or self._open() else None
        except _GpuLostError:
            return self.blank(lost=True)

    def _open(self) -> bool:
        try:
            handle = pynvml.nvmlDeviceGetHandleByIndex(self._index)
        except pynvml.NVMLError as error:
            # A GPU that fell off the bus before we started answers "unknown error".
            if error.value in (*_LOST, pynvml.NVML_ERROR_UNKNOWN):
                raise _GpuLostError from error
            return False
        self._uuid = self._ask("GetUUID", handle) or self._uuid
        self._name = self._ask("GetName", handle)
        self._handle = handle
        return True

    def _read(self) -> Gpu:
        handle = self._handle
        if time.monotonic() >= self._slow_fields_due:
            self._read_slow_fields()
        parts = self._mig_instances() or [handle]
        rates = self._ask("GetUtilizationRates", handle)
        used, total, unified = self._memory(parts)
        bits = self._ask_either("GetCurrentClocksEventReasons", "GetCurrentClocksThrottleReasons", handle)
        reasons = {words: trouble for mask, words, trouble in _CLOCK_REASONS if (bits or 0) & mask}
        return Gpu(
            host=self._host,
            index=self._index,
            uuid=self._uuid,
            name=self._name,
            utilization=rates.gpu if rates is not None and rates.gpu <= 100 else None,
            memory_used=used,
            memory_total=total,
            temperature=self._ask_either(
                "GetTemperatureV", "GetTemperature", handle, pynvml.NVML_TEMPERATURE_GPU
            ),
            power=_watts(self._ask("GetPowerUsage", handle)),
            power_limit=self._power_limit,
            sm_clock=self._ask("GetClockInfo", handle, pynvml.NVML_CLOCK_SM),
            memory_clock=self._ask("GetClockInfo", handle, pynvml.NVML_CLOCK_MEM),
            throttle_reasons=tuple(reasons),
            throttled=any(reasons.values()),
            ecc_errors=self._ecc_errors,
            processes=tuple(process for part in parts for process in self._processes(part)),
            unified_memory=unified,
            mig=self._mig,
        )

    def _read_slow_fields(self) -> None:
        handle = self._handle
        self._power_limit = _watts(self._ask("GetEnforcedPowerLimit", handle))
        self._ecc_errors = self._ask(
            "GetTotalEccErrors", handle, pynvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED, pynvml.NVML_VOLATILE_ECC
        )
        modes = self._ask("GetMigMode", handle)
        self._mig = modes is not None and modes[0] == pynvml.NVML_DEVICE_MIG_ENABLE
        self._slow_fields_due = time.monotonic() + _SLOW_FIELD_SECONDS

    def _mig_instances(self) -> list[Any]:
        """A partitioned GPU gives its own memory and processes only to root; its instances give theirs."""
        slots = self._ask("GetMaxMigDeviceCount", self._handle) if self._mig else 0
        found = (self._ask("GetMigDeviceHandleByIndex", self._handle, slot) for slot in range(slots or 0))
        return [instance for instance in found if instance is not None]

    def _memory(self, parts: list[Any]) -> tuple[int | None, int | None, bool]:
        """Used, total, and whether those are the system's."""
        readings = [self._memory_of(part) for part in parts]
        if all(reading is not None for reading in readings):
            return sum(each.used for each in readings), sum(each.total for each in readings), False
        if self._has_no_memory_of_its_own():
            system = psutil.virtual_memory()
            return system.total - system.available, system.total, True
        return None, None, False

    def _memory_of(self, part: Any) -> Any:
        # The second version leaves out what the driver reserves, as nvidia-smi does.
        return self._ask("GetMemoryInfo", part, pynvml.nvmlMemory_v2) or self._ask("GetMemoryInfo", part)

    def _has_no_memory_of_its_own(self) -> bool:
        """NVML has no flag for unified memory: such a GPU reports its use, but no memory."""
        try:
            pynvml.nvmlDeviceGetMemoryInfo(self._handle)
        except pynvml.NVMLError as error:
            works = self._ask("GetUtilizationRates", self._handle) is not None
            return works and error.value == pynvml.NVML_ERROR_NOT_SUPPORTED
        return False

    def _processes(self, part: Any) -> list[GpuProcess]:
        found = self._ask_either("GetComputeRunningProcesses_v3", "GetComputeRunningProcesses_v2", part)
        return [
            _described(each.pid, each.usedGpuMemory)
            for each in found or ()
            if each.pid not in _SCRAMBLED_PIDS
        ]

    def _ask(self, function: str, *arguments: Any) -> Any:
        try:
            return getattr(pynvml, f"nvmlDevice{function}")(*arguments)
        except pynvml.NVMLError as error:
            if error.value in _LOST:
                raise _GpuLostError from error
        except (AttributeError, UnicodeDecodeError, pynvml.NVMLLibraryMismatchError):
            pass  # a binding older or newer than the function; a name that is not UTF-8
        return None

    def _ask_either(self, current: str, older: str, *arguments: Any) -> Any:
        value = self._ask(current, *arguments)
        return self._ask(older, *arguments) if value is None else value


def _watts(milliwatts: int | None) -> float | None:
    return None if milliwatts is None else milliwatts / 1000


def _described(pid: int, memory_used: int | None) -> GpuProcess:
    """In a container NVML gives the host's ids, and the same number here is some other process."""
    found = procfs.process(pid)
    if found is None or not _may_use_a_gpu(found):
        return GpuProcess(pid, None, memory_used)
    return GpuProcess(pid, found.name, memory_used, procfs.slurm_job(found))


@functools.lru_cache(maxsize=512)
def _may_use_a_gpu(process: procfs.Process) -> bool:
    return procfs.has_gpu_open(process.pid) is not False
