"""Readings of the machine and the scheduler. None means unknown, never zero."""

from msgspec import Struct


class GpuProcess(Struct, frozen=True, omit_defaults=True):
    pid: int
    name: str | None = None
    memory_used: int | None = None
    job: str | None = None  # the Slurm job that it is in, as the plain number of `Job.allocation`


class Gpu(Struct, frozen=True, omit_defaults=True):
    host: str
    index: int
    uuid: str
    name: str | None = None
    utilization: int | None = None  # percent
    memory_used: int | None = None  # bytes
    memory_total: int | None = None
    temperature: int | None = None  # °C
    power: float | None = None  # watts
    power_limit: float | None = None
    sm_clock: int | None = None  # MHz
    memory_clock: int | None = None
    throttle_reasons: tuple[str, ...] = ()  # in words; sitting at the power cap is listed but is no trouble
    throttled: bool = False  # by heat or by a hardware slowdown
    ecc_errors: int | None = None  # uncorrected, since the driver loaded
    processes: tuple[GpuProcess, ...] = ()
    history: tuple[int | None, ...] = ()  # recent utilisation, oldest first
    unified_memory: bool = False  # the memory figures are the system's
    mig: bool = False
    lost: bool = False
    stale: bool = False  # the driver has stopped answering; these are its last readings


class Host(Struct, frozen=True, omit_defaults=True):
    name: str
    gpus: tuple[Gpu, ...] = ()
    gpu_note: str = ""  # why there are no readings, in a few words
    cpu_percent: float | None = None
    memory_used: int | None = None
    memory_total: int | None = None
    disk_free: int | None = None  # on the logs' disk


class Job(Struct, frozen=True, omit_defaults=True):
    id: str
    state: str  # as Slurm spells it
    name: str = ""
    seconds_left: int | None = None
    nodes: str = ""
    outputs: tuple[str, ...] = ()  # its standard output and error files
    allocation: str = ""  # the plain number that srun wants, where the id is an array task's
